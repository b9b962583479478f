import { Dialog, Kbd } from "@radix-ui/themes";
import { Sheet } from "../../Sheet";

const SHORTCUTS = {
  "Undo, redo": ["Ctrl Z", "Ctrl Shift Z"],
  "Copy, cut, paste (also between pipelines)": ["Ctrl C", "Ctrl X", "Ctrl V"],
  Duplicate: ["Ctrl D"],
  "Delete, and close the gap": ["Delete"],
  Rename: ["F2"],
  "Select all, select none": ["Ctrl A", "Esc"],
  "Select several": ["Ctrl click", "Shift drag"],
  "Go to a node, select it, move it": ["Tab", "Enter", "Arrows"],
  "Tidy the layout, fit to view": ["L", "F"],
  "Suggestions in a template": ["Ctrl Space"],
  "This sheet": ["?"],
};

export function ShortcutSheet({ isOpen, setOpen }: { isOpen: boolean; setOpen: (isOpen: boolean) => void }) {
  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <Dialog.Content maxWidth="560px">
        <Sheet
          title="Shortcuts"
          close="Close"
          description="On a Mac, use ⌘ for Ctrl. To connect nodes without a mouse, choose a node's input in its settings."
        >
          <dl className="stack tight">
            {Object.entries(SHORTCUTS).map(([action, keys]) => (
              <div key={action} className="spread">
                <dt>{action}</dt>
                <dd className="chips">
                  {keys.map((key) => (
                    <Kbd key={key}>{key}</Kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}
