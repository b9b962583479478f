import { Button, Dialog } from "@radix-ui/themes";
import { History as HistoryIcon } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { api, type Schemas } from "../../api";
import { showError } from "../../page/actions";
import { Sheet } from "../../Sheet";
import { drawable, type Graph } from "../types";

type Version = Schemas["PastVersion"];

export function History({ pipeline, onRestore }: { pipeline: number; onRestore: (graph: Graph) => void }) {
  const [versions, setVersions] = useState<Version[]>();
  const load = () =>
    api("get", "/pipelines/{pipeline_id}/versions", { params: { pipeline_id: pipeline } }).then(setVersions, showError);

  function restore({ number, graph }: Version) {
    onRestore(drawable(graph));
    setVersions(undefined);
    toast.success(`Version ${number} is now the draft. Publish it to make it live.`);
  }

  const description = versions?.length
    ? "Each version, with what it changed. Restoring one makes it the draft; Undo takes that back."
    : "Nothing has been published yet.";
  return (
    <Dialog.Root open={Boolean(versions)} onOpenChange={(isOpen) => (isOpen ? load() : setVersions(undefined))}>
      <Dialog.Trigger>
        <Button variant="soft" color="gray">
          <HistoryIcon size={15} /> History
        </Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth="760px">
        <Sheet title="Version history" description={description} close="Close">
          {versions?.map((version, index) => (
            <div key={version.number} className="version">
              <details open={index === 0}>
                <summary>
                  <strong>Version {version.number}</strong>{" "}
                  <span className="muted">{`${new Date(version.published_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}${index ? "" : ", live"}`}</span>
                </summary>
                {version.changes.map(({ title, lines }) => (
                  <div key={title} className="diff">
                    <strong>{title}</strong>
                    {lines.map((line, at) => (
                      <div key={at} data-sign={line[0]}>
                        {line}
                      </div>
                    ))}
                  </div>
                ))}
              </details>
              <Button
                size="1"
                variant="soft"
                aria-label={`Restore version ${version.number}`}
                onClick={() => restore(version)}
              >
                Restore
              </Button>
            </div>
          ))}
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}
