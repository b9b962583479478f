// Edits an output schema as a list of fields, or as JSON. Keywords that the list has no control for are kept.
import { Button, Checkbox, SegmentedControl, TextField } from "@radix-ui/themes";
import { Plus, X } from "lucide-react";
import { useId, useState } from "react";
import { ToolButton } from "../ToolButton";
import { Choice, Json, useText } from "./controls";
import type { ControlProps, Values } from "./schema";

const KINDS: Record<string, Values> = {
  Text: { type: "string" },
  Number: { type: "number" },
  "Whole number": { type: "integer" },
  "Yes or no": { type: "boolean" },
  "One of": { type: "string", enum: [] },
  "List of texts": { type: "array", items: { type: "string" } },
  Object: { type: "object", properties: {} },
  "List of objects": { type: "array", items: { type: "object", properties: {} } },
};
const KIND_OPTIONS = { options: Object.keys(KINDS).map((kind) => ({ value: kind, label: kind })) };

function kindOf(field: Values): string {
  const isLike = ([, like]: [string, Values]) =>
    like.type === field?.type && like.items?.type === field.items?.type && "enum" in like === "enum" in field;
  return Object.entries(KINDS).find(isLike)?.[0] ?? "See JSON";
}

export function SchemaBuilder(props: ControlProps) {
  const { value, onChange } = props;
  const [view, setView] = useState("Fields");
  const isListable = value == null || value.type === "object";
  return (
    <>
      <SegmentedControl.Root
        size="1"
        value={isListable ? view : "JSON"}
        onValueChange={setView}
        aria-label="View of the schema"
        className="view-switch"
      >
        <SegmentedControl.Item value="Fields">Fields</SegmentedControl.Item>
        <SegmentedControl.Item value="JSON">JSON</SegmentedControl.Item>
      </SegmentedControl.Root>
      {isListable && view === "Fields" ? (
        <ObjectFields
          object={value ?? KINDS.Object}
          onChange={(object) => onChange(Object.keys(object.properties).length ? object : undefined)}
        />
      ) : (
        <Json
          {...props}
          onChange={(schema) => {
            setView("JSON");
            onChange(schema);
          }}
        />
      )}
    </>
  );
}

interface Entry {
  name: string;
  field: Values;
  isRequired: boolean;
}

function ObjectFields({ object, onChange }: { object: Values; onChange: (object: Values) => void }) {
  const required = Array.isArray(object.required) ? object.required : [];
  const entries = Object.entries<Values>(object.properties ?? {}).map(([name, field]) => ({
    name,
    field,
    isRequired: required.includes(name),
  }));
  const isTaken = (name: string) => entries.some((entry) => entry.name === name);
  const change = (entries: Entry[]) =>
    onChange({
      ...object,
      properties: Object.fromEntries(entries.map((entry) => [entry.name, entry.field])),
      required: entries.filter((entry) => entry.isRequired).map((entry) => entry.name),
    });

  function add() {
    let number = entries.length + 1;
    while (isTaken(`field_${number}`)) number++;
    change([...entries, { name: `field_${number}`, field: KINDS.Text, isRequired: true }]);
  }

  return (
    <div className="rows">
      {entries.map((entry, index) => (
        <FieldRow
          key={index}
          entry={entry}
          isTaken={isTaken}
          onChange={(changed) => change(changed ? entries.with(index, changed) : entries.toSpliced(index, 1))}
        />
      ))}
      <Button type="button" size="1" variant="soft" onClick={add}>
        <Plus size={14} /> Add field
      </Button>
    </div>
  );
}

function FieldRow({
  entry,
  isTaken,
  onChange,
}: {
  entry: Entry;
  isTaken: (name: string) => boolean;
  onChange: (entry?: Entry) => void;
}) {
  const { name, field, isRequired } = entry;
  const id = useId();
  const [typedName, setTypedName] = useState<string>(); // while it is not a name that can be kept
  const setField = (field: Values) => onChange({ ...entry, field });
  const kind = kindOf(field);
  const [choices, setChoices] = useText(
    { value: field?.enum, onChange: (choices = []) => setField({ ...field, enum: choices }) },
    (choices) => [choices].flat().join(", "),
    (text) =>
      text
        .split(",")
        .map((choice) => choice.trim())
        .filter(Boolean),
  );

  function rename(text: string) {
    // An object keeps keys of only digits in front, which would move this row while its name is being typed.
    const isFree = /\D/.test(text) && (text === name || !isTaken(text));
    setTypedName(isFree ? undefined : text);
    if (isFree) onChange({ ...entry, name: text });
  }

  return (
    <div className="row schema-row" role="group" aria-label={`Field ${name}`}>
      <TextField.Root
        aria-label="Name"
        value={typedName ?? name}
        onChange={(event) => rename(event.target.value)}
        onBlur={() => setTypedName(undefined)}
      />
      <label htmlFor={id} className="visually-hidden">
        Type
      </label>
      <Choice
        id={id}
        schema={KIND_OPTIONS}
        value={kind}
        onChange={(kind) => setField({ ...KINDS[kind], ...(field?.description && { description: field.description }) })}
      />
      <label className="switch small">
        <Checkbox checked={isRequired} onCheckedChange={(isOn) => onChange({ ...entry, isRequired: Boolean(isOn) })} />
        Required
      </label>
      <ToolButton size="1" label={`Remove ${name}`} icon={X} onClick={() => onChange()} />
      {kind === "One of" && (
        <TextField.Root
          className="wide"
          aria-label="Choices"
          placeholder="junior, mid, senior"
          value={choices}
          onChange={(event) => setChoices(event.target.value)}
        />
      )}
      {kind === "Object" && <ObjectFields object={field} onChange={setField} />}
      {kind === "List of objects" && (
        <ObjectFields object={field.items} onChange={(items) => setField({ ...field, items })} />
      )}
    </div>
  );
}
