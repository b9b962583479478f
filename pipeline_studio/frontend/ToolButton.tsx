import { IconButton } from "@radix-ui/themes";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = { label: string; icon: LucideIcon } & ComponentProps<typeof IconButton>;

/** An icon, with its label as a tooltip and for screen readers. */
export function ToolButton({ label, icon: Icon, ...rest }: Props) {
  return (
    <IconButton type="button" variant="ghost" color="gray" aria-label={label} title={label} {...rest}>
      <Icon size={rest.size === "1" ? 14 : 16} />
    </IconButton>
  );
}
