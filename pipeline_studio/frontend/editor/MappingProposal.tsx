import { Button, Dialog } from "@radix-ui/themes";
import { WandSparkles } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { api, type Schemas } from "../api";
import { CodeEditor } from "../CodeEditor";
import type { Values } from "../form/schema";
import { keepOpen, Sheet } from "../Sheet";

const HOW =
  "Paste a document as you want it, such as one from your index. Its fields are matched with those that arrive " +
  "here, by name and by value. The proposal replaces the mappings; Undo brings them back.";

/** `request` is the trial's: the graph, the jobs and this node. */
export function MappingProposal({
  request,
  onPropose,
}: {
  request: Schemas["DraftTest"];
  onPropose: (mappings: Values[]) => void;
}) {
  const [isOpen, setOpen] = useState(false);
  const [example, setExample] = useState("");
  const [error, setError] = useState("");

  async function propose() {
    try {
      const { mappings, unmatched } = await api("post", "/editor/mappings", { body: { ...request, example } });
      onPropose(mappings);
      setOpen(false);
      if (unmatched.length)
        toast.warning(`No field fits ${unmatched.join(", ")}. Pick one, or give a constant.`, { duration: 8000 });
    } catch (failure) {
      setError((failure as Error).message);
    }
  }

  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <Dialog.Trigger>
        <Button size="1" variant="soft" className="view-switch">
          <WandSparkles size={14} /> Propose from an example
        </Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth="560px" {...keepOpen}>
        <Sheet
          title="Propose mappings"
          description={HOW}
          close="Cancel"
          buttons={<Button onClick={propose}>Propose</Button>}
        >
          <CodeEditor
            language="json"
            label="Example document"
            placeholder='{"jobTitle": "Welder", "employer": "Oakum & Tar", "posted": 1767225600}'
            value={example}
            onChange={(text) => {
              setExample(text);
              setError("");
            }}
          />
          {error && <p className="error-text">{error}</p>}
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}
