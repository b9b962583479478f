import { Button, TextField } from "@radix-ui/themes";
import { BookOpen, Copy } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { toast } from "sonner";
import { api, serverUrl } from "../api";
import { useAction } from "../page/actions";
import { Notice } from "../page/Summary";

interface FormProps {
  className: string;
  /** Its result is shown under the form. */
  send: (values: Record<string, string>) => Promise<ReactNode>;
  submitLabel: string;
  children: ReactNode;
}

function Form({ className, send, submitLabel, children }: FormProps) {
  const [outcome, setOutcome] = useState<{ content: ReactNode; isError?: boolean }>();
  const { isBusy, run } = useAction();
  async function submit(form: HTMLFormElement) {
    try {
      const content = await run(() => send(Object.fromEntries(new FormData(form)) as Record<string, string>));
      if (!content) return;
      setOutcome({ content });
      form.reset();
    } catch (error) {
      setOutcome({ content: `${(error as Error).message}.`, isError: true });
    }
  }
  return (
    <>
      <form
        className={className}
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        {children}
        <Button type="submit" loading={isBusy} disabled={isBusy}>
          {submitLabel}
        </Button>
      </form>
      {outcome && <Notice color={outcome.isError ? "red" : "green"}>{outcome.content}</Notice>}
    </>
  );
}

function Field({ label, ...input }: { label: string } & ComponentProps<typeof TextField.Root>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <TextField.Root id={id} required {...input} />
    </div>
  );
}

export function PasswordForm() {
  async function change({ again, current, new: chosen }: Record<string, string>) {
    if (again !== chosen) throw new Error("The two new passwords differ");
    await api("put", "/password", { body: { current, new: chosen } });
    return "The password is changed, and every other browser is logged out.";
  }
  return (
    <Form className="fields" send={change} submitLabel="Change the password">
      <Field label="Current password" name="current" type="password" autoComplete="current-password" />
      <Field label="New password" name="new" type="password" autoComplete="new-password" />
      <Field label="New password again" name="again" type="password" autoComplete="new-password" />
    </Form>
  );
}

export function NewToken() {
  async function create({ name }: Record<string, string>) {
    const { token } = await api("post", "/tokens", { params: { name } });
    const copy = () => navigator.clipboard.writeText(token).then(() => toast.success("Copied."));
    return (
      <>
        Copy the token now. It is never shown again.
        <code className="new-token">{token}</code>
        {isSecureContext && (
          <Button size="1" variant="surface" highContrast onClick={copy}>
            <Copy size={14} /> Copy
          </Button>
        )}
      </>
    );
  }
  return (
    <Form className="one-line-form" send={create} submitLabel="Create a token">
      <Field label="Name of a new token" name="name" placeholder="Prometheus" maxLength={100} autoComplete="off" />
    </Form>
  );
}

export function ApiDocsLink() {
  return (
    <Button variant="soft" onClick={() => open(serverUrl("/api/v1/docs"))}>
      <BookOpen size={16} /> API reference
    </Button>
  );
}
