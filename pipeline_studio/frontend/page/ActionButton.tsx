import { Button, IconButton } from "@radix-ui/themes";
import type { MouseEvent, ReactNode } from "react";
import { useNavigate } from "react-router";
import { toast } from "sonner";
import { call } from "../api";
import { showError, useAction } from "./actions";
import { isRepeatClick } from "./QuestionDialog";

const BUTTONS = {
  main: {},
  soft: { variant: "soft" },
  gray: { variant: "soft", color: "gray" },
  quiet: { variant: "ghost", color: "gray" },
  danger: { color: "red" },
} as const;
const PLAIN = { link: "text-button", card: "card template" };

interface Props {
  method: string;
  route: string;
  params?: object;
  body?: object;
  /** With it, the button is only an icon. */
  label?: string;
  look?: keyof typeof BUTTONS | keyof typeof PLAIN;
  /** The page to open afterwards. `{id}` is the reply's. */
  goTo?: string;
  working?: string;
  disabled?: boolean;
  children: ReactNode;
}

/** Calls the API, and shows the reply's message if it has one. */
export function ActionButton(props: Props) {
  const { method, route, params, body, label, look = "soft", goTo, working, disabled, children } = props;
  const { isBusy, run } = useAction();
  const navigate = useNavigate();

  async function onClick(event: MouseEvent) {
    if (isRepeatClick(event)) return;
    const page = location.pathname;
    const done = await run((options) => call(method, route, { params, body, ...options }), working).catch(showError);
    const reply = done as { id?: number; message?: string } | null | undefined;
    if (reply?.message) toast.success(reply.message, { duration: 6000 });
    if (reply !== undefined && goTo && location.pathname === page) navigate(goTo.replace("{id}", String(reply?.id)));
  }

  if (look === "link" || look === "card") {
    return (
      <button type="button" className={PLAIN[look]} aria-busy={isBusy} disabled={disabled} onClick={onClick}>
        {children}
      </button>
    );
  }
  const shared = { onClick, loading: isBusy, disabled: disabled || isBusy, children };
  if (label) return <IconButton {...BUTTONS.quiet} {...shared} aria-label={label} title={label} />;
  return <Button {...BUTTONS[look]} {...shared} />;
}
