// The dialog in which a feed's searchable, filterable and sortable fields are ticked.
import { Button, Dialog, Spinner } from "@radix-ui/themes";
import { SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";
import { toast } from "sonner";
import { api, type Schemas } from "../api";
import { useReply } from "../api/useReply";
import { showError, useAction } from "../page/actions";
import { Notice } from "../page/Summary";
import { useParam } from "../page/urlControls";
import { keepOpen, Sheet } from "../Sheet";
import { counted } from "../wording";

const titled = (role: string) => role[0].toUpperCase() + role.slice(1);

export function SearchFields() {
  const [[dialog], setDialog] = useParam("dialog");
  return (
    <Dialog.Root open={dialog === "search-fields"} onOpenChange={(isOpen) => setDialog(isOpen ? "search-fields" : "")}>
      <Dialog.Trigger>
        <Button variant="soft" color="gray">
          <SlidersHorizontal size={15} /> Search fields
        </Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth="900px" {...keepOpen}>
        <Choices onSaved={() => setDialog()} />
      </Dialog.Content>
    </Dialog.Root>
  );
}

function Choices({ onSaved }: { onSaved: () => void }) {
  const params = { feed_id: Number(useParams().feed_id) };
  const route = "/feeds/{feed_id}/search-fields";
  const { reply, error } = useReply(String(params.feed_id), (signal) => api("get", route, { params, signal }));
  const [changed, setChanged] = useState<Record<string, string[]>>({});
  const { isBusy, run } = useAction();

  async function save() {
    const saved = await run(() => api("put", route, { params, body: changed })).catch(showError);
    if (!saved) return;
    toast.info(saved.message, { duration: 10_000 });
    onSaved();
  }

  const description = !reply
    ? "Reading the index and a sample of the feed's documents."
    : reply.documents
      ? `The fields of ${counted(reply.documents, "document")}, as this feed makes them.`
      : "This feed makes no document yet. Sync it first, to pick from its fields.";
  const button = (
    <Button loading={isBusy} disabled={!reply || isBusy} onClick={save}>
      Save and apply
    </Button>
  );
  return (
    <Sheet title="Search fields" description={description} close="Cancel" buttons={button}>
      {error && <Notice color="red">{error.message}.</Notice>}
      {reply ? (
        <Table
          choices={reply}
          chosen={{ ...reply.chosen, ...changed }}
          onChange={(role, paths) => setChanged({ ...changed, [role]: paths })}
        />
      ) : (
        !error && <Spinner />
      )}
    </Sheet>
  );
}

interface TableProps {
  choices: Schemas["Choices"];
  chosen: Record<string, string[]>;
  onChange: (role: string, paths: string[]) => void;
}

function Table({ choices: { fields, documents, meanings }, chosen, onChange }: TableProps) {
  const roles = Object.keys(meanings);
  const tick = (role: string, path: string, isOn: boolean) =>
    onChange(role, isOn ? [...chosen[role], path] : chosen[role].filter((each) => each !== path));
  return (
    <>
      <div className="card table field-table">
        <table>
          <thead>
            <tr>
              <th>Field</th>
              <th>Example</th>
              <th className="number">Filled</th>
              {roles.map((role) => (
                <th key={role}>{titled(role)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {fields.map(({ path, sample, filled }) => (
              <tr key={path}>
                <td>
                  <code>{path}</code>
                </td>
                <td>
                  <div dir="auto" className="clipped muted small">
                    {sample}
                  </div>
                </td>
                <td className="number">{Math.round((100 * filled) / Math.max(documents, 1))}%</td>
                {roles.map((role) => (
                  <td key={role}>
                    <input
                      type="checkbox"
                      aria-label={`${path} is ${role}`}
                      checked={chosen[role].includes(path)}
                      onChange={(event) => tick(role, path, event.target.checked)}
                    />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="muted small">
        {roles.map((role) => (
          <p key={role}>
            <strong>{titled(role)}: </strong>
            {meanings[role]}
          </p>
        ))}
        {chosen.searchable.length > 1 && <p>Searched in the order ticked: {chosen.searchable.join(", ")}</p>}
      </div>
    </>
  );
}
