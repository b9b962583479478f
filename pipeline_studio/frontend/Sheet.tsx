import { Button, Dialog } from "@radix-ui/themes";
import type { ReactNode } from "react";

interface SheetProps {
  title: string;
  description: string;
  close: string;
  buttons?: ReactNode;
  children: ReactNode;
}

/** For the content of a dialog that holds typing, which a stray click must not discard. */
export const keepOpen = { onInteractOutside: (event: Event) => event.preventDefault() };

/** The inside of a dialog. */
export function Sheet({ title, description, close, buttons, children }: SheetProps) {
  return (
    <>
      <Dialog.Title>{title}</Dialog.Title>
      <div className="stack tight">
        <Dialog.Description size="2">{description}</Dialog.Description>
        {children}
      </div>
      <div className="dialog-actions">
        <Dialog.Close>
          <Button variant="soft" color="gray">
            {close}
          </Button>
        </Dialog.Close>
        {buttons}
      </div>
    </>
  );
}
