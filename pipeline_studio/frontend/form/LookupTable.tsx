// A mapping's lookup table, with a row for each value that really arrives.
import { Button, Dialog, Spinner, Table, TextField } from "@radix-ui/themes";
import { Table2 } from "lucide-react";
import { useContext, useId, useState } from "react";
import { api, type Schemas } from "../api";
import { useReply } from "../api/useReply";
import { Sheet } from "../Sheet";
import { counted, digits } from "../wording";
import { ArrivalsContext } from "./arrivals";
import { Value } from "./controls";
import type { ControlProps, Values } from "./schema";

const keyOf = (text: string) => text.trim().toLowerCase();

export function LookupTable({ id, value, siblings = {}, onChange }: ControlProps) {
  const size = Object.keys(value ?? {}).length;
  const others = siblings.default === undefined ? "stays as it is" : "becomes the mapping’s default";
  return (
    <Dialog.Root>
      <Dialog.Trigger>
        <Button
          id={id}
          type="button"
          className="lookup-button"
          variant={size ? "soft" : "surface"}
          color={size ? undefined : "gray"}
        >
          <Table2 size={14} /> {size ? counted(size, "value") : "Add"}
        </Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth="600px">
        <Sheet
          title={`Lookup table for ${siblings.from}`}
          description={`Write what each value becomes, or null to drop it. A value left blank ${others}.`}
          close="Done"
        >
          <Rows table={value ?? {}} mapping={siblings} onChange={onChange} />
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}

function Rows({ table, mapping, onChange }: { table: Values; mapping: Values; onChange: (table?: Values) => void }) {
  const { request } = useContext(ArrivalsContext);
  const params = { field: mapping.from, is_list: mapping.type === "list" };
  const counting = useReply(mapping.from, (signal) =>
    api("post", "/editor/field-values", { params, body: request, signal }),
  );
  const [found, error] = [counting.reply, counting.error?.message];
  const [listed, setListed] = useState(Object.keys(table)); // a row stays while its result is retyped
  const [added, setAdded] = useState("");
  if (!found && !error) {
    return (
      <div className="actions muted">
        <Spinner /> Counting…
      </div>
    );
  }

  const rows = new Map<string, [string, number]>(found?.values.map((row) => [keyOf(row[0]), row]));
  for (const text of listed) rows.set(keyOf(text), [text, rows.get(keyOf(text))?.[1] ?? 0]);
  const results = new Map(Object.entries(table));
  function set(text: string, result: unknown) {
    if (result === undefined) results.delete(text);
    else results.set(text, result);
    onChange(results.size ? Object.fromEntries(results) : undefined);
  }
  function add() {
    if (added.trim() && !rows.has(keyOf(added))) setListed([...listed, added.trim()]);
    setAdded("");
  }

  return (
    <>
      <p className={error ? "error-text" : "help"} role="status">
        {error || (found && provenance(found))}
      </p>
      {rows.size > 0 && (
        <Table.Root size="1" variant="surface" layout="fixed" style={{ height: rows.size > 8 ? 370 : undefined }}>
          <Table.Header>
            <Table.Row>
              <Table.ColumnHeaderCell>Value</Table.ColumnHeaderCell>
              <Table.ColumnHeaderCell width="70px" justify="end">
                Jobs
              </Table.ColumnHeaderCell>
              <Table.ColumnHeaderCell>Becomes</Table.ColumnHeaderCell>
            </Table.Row>
          </Table.Header>
          <Table.Body>
            {[...rows].map(([key, [text, jobs]]) => (
              <Row key={key} text={text} jobs={jobs} result={results.get(text)} onChange={(to) => set(text, to)} />
            ))}
          </Table.Body>
        </Table.Root>
      )}
      <div className="actions">
        <TextField.Root
          aria-label="Another value"
          placeholder="Another value"
          value={added}
          onChange={(event) => setAdded(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && add()}
        />
        <Button type="button" variant="soft" onClick={add}>
          Add row
        </Button>
      </div>
    </>
  );
}

function Row(props: { text: string; jobs: number; result: unknown; onChange: (result: unknown) => void }) {
  const id = useId();
  return (
    <Table.Row align="center">
      <Table.RowHeaderCell className="clipped" title={props.text}>
        <label htmlFor={id} dir="auto">
          {props.text}
        </label>
      </Table.RowHeaderCell>
      <Table.Cell justify="end">{digits(props.jobs)}</Table.Cell>
      <Table.Cell>
        <Value id={id} schema={{}} value={props.result} onChange={props.onChange} />
      </Table.Cell>
    </Table.Row>
  );
}

function provenance({ values, distinct, arrived, read, stored }: Schemas["FieldValues"]): string {
  if (!stored) return "No jobs are stored to count values in. Pick a feed or source in the test panel.";
  const jobs = read < stored ? `a sample of ${digits(read)} of the` : "all";
  const reach = arrived < read ? `, of which ${digits(arrived)} reach this node` : "";
  const shown = values.length < distinct ? ` The ${values.length} most common are shown.` : "";
  return `${counted(distinct, "value")} in ${jobs} ${counted(stored, "stored job")}${reach}.${shown}`;
}
