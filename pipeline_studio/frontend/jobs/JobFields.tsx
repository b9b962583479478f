// A job's fields, each with its edit and the source's value.
import { Button, TextArea, TextField } from "@radix-ui/themes";
import { type FormEvent, useState } from "react";
import { api, fromJson, type Schemas, toJson } from "../api";
import { ActionButton } from "../page/ActionButton";
import { useAction } from "../page/actions";
import { Notice } from "../page/Summary";
import { useFeedId } from "./shared";

type Fields = Record<string, unknown>;

const LABELS: Record<string, string> = {
  title: "Title",
  "company.name": "Company",
  locations: "Places",
  apply_url: "Link to apply",
  employment_type: "Employment type",
  published_at: "Published",
  expires_at: "Expires",
  description: "Description",
};
const LONG_TEXT = 120;

const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function placeText(place: unknown) {
  return isObject(place) ? [place.city, place.state, place.country].filter(Boolean).join(", ") : String(place);
}

function asText(field: string, value: unknown) {
  if (field === "locations" && Array.isArray(value)) return value.map(placeText).join("; ");
  return typeof value === "string" ? value : value === null || value === undefined ? "" : toJson(value);
}

/** A field that holds text stays text. Any other is read as JSON if it is that. */
function asValue(field: string, text: string, before: unknown) {
  if (field === "locations") return text;
  if (!text) return null;
  if (field in LABELS || typeof before === "string") return text;
  try {
    return fromJson(text);
  } catch {
    return text;
  }
}

/** By path, two levels deep. */
function flattened(job: Fields): Fields {
  const path = (key: string, prefix = "") =>
    /^[\p{L}_][\p{L}\d_-]*$/u.test(key) ? (prefix ? `${prefix}.${key}` : key) : `${prefix}[${toJson(key)}]`;
  const entries = Object.entries(job).flatMap(([key, value]) =>
    isObject(value)
      ? Object.entries(value).map(([inner, each]) => [path(inner, path(key)), each])
      : [[path(key), value]],
  );
  return Object.fromEntries(entries);
}

export function JobFields({ story, job }: { story: Schemas["Story"]; job: Fields }) {
  const params = { feed_id: useFeedId(), key: story.status.key, source_id: story.status.source_id ?? undefined };
  const [open, setOpen] = useState<string>(); // the field being edited; empty for a new one
  const edits = new Map(story.edits.map((edit) => [edit.field, edit]));
  if (edits.has("locations")) edits.delete("location"); // it is the first of them
  const values = { ...flattened(job), ...Object.fromEntries([...edits].map(([field, edit]) => [field, edit.value])) };
  const main = [...new Set([...Object.keys(LABELS).filter((field) => field in values), ...edits.keys()])];
  const others = Object.keys(values).filter((field) => !main.includes(field) && field !== "id");

  const row = (field: string) => {
    const edit = edits.get(field);
    const label = LABELS[field] ?? field;
    const text = asText(field, values[field]);
    return (
      <li key={field} data-edited={Boolean(edit)}>
        <span className="muted">{label}</span>
        {open === field ? (
          <FieldForm params={params} field={field} before={values[field]} onDone={() => setOpen(undefined)} />
        ) : (
          <>
            <div>
              <bdi className="job-value">{text || <span className="muted">Empty</span>}</bdi>
              {edit && (
                <bdi className="job-value help">
                  Edited. The source has: {asText(field, edit.source_value) || "nothing"}
                </bdi>
              )}
              {!edit && story.company_edits.some((each) => each.field === field) && (
                <span className="help">Set for the company</span>
              )}
            </div>
            <div className="job-actions small">
              {edit && (
                <ActionButton method="DELETE" route="/feeds/{feed_id}/edits" params={{ ...params, field }} look="link">
                  Undo<span className="visually-hidden"> {label}</span>
                </ActionButton>
              )}
              <button
                type="button"
                className="text-button"
                disabled={open !== undefined}
                onClick={() => setOpen(field)}
              >
                Edit<span className="visually-hidden"> {label}</span>
              </button>
            </div>
          </>
        )}
      </li>
    );
  };

  return (
    <div className="stack tight">
      <ul className="job-fields">{main.map(row)}</ul>
      {others.length > 0 && (
        <details className="group" open={main.length < 3 || undefined}>
          <summary>Other fields ({others.length})</summary>
          <ul className="job-fields">{others.map(row)}</ul>
        </details>
      )}
      {open === "" ? (
        <FieldForm params={params} field="" before={undefined} onDone={() => setOpen(undefined)} />
      ) : (
        <div className="spread">
          <span className="help">An edit holds in every feed, even when the source changes the job.</span>
          <Button variant="soft" disabled={open !== undefined} onClick={() => setOpen("")}>
            Add a field
          </Button>
        </div>
      )}
    </div>
  );
}

interface FormProps {
  params: { feed_id: number; key: string; source_id?: number };
  field: string;
  before: unknown;
  onDone: () => void;
}

function FieldForm({ params, field, before, onDone }: FormProps) {
  const [name, setName] = useState(field);
  const [start] = useState(asText(field, before));
  const [text, setText] = useState(start);
  const [error, setError] = useState("");
  const { isBusy, run } = useAction();

  async function save(event: FormEvent) {
    event.preventDefault();
    if (field && text === start) return onDone();
    const body = { fields: { [name]: asValue(name, text, before) } };
    try {
      if ((await run(() => api("put", "/feeds/{feed_id}/edits", { params, body }))) !== undefined) onDone();
    } catch (refusal) {
      setError((refusal as Error).message);
    }
  }

  const input = { "aria-label": LABELS[field] ?? (field || "Value"), value: text, autoFocus: Boolean(field) };
  return (
    <form className="stack tight job-edit" onSubmit={save}>
      {!field && (
        <TextField.Root
          aria-label="Field"
          placeholder="Field, such as compensation.min"
          autoFocus
          required
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      )}
      {field === "description" || start.length > LONG_TEXT || start.includes("\n") ? (
        <TextArea {...input} rows={10} resize="vertical" onChange={(event) => setText(event.target.value)} />
      ) : (
        <TextField.Root
          {...input}
          placeholder={field ? "" : "Value"}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      {error && <Notice color="red">{error}.</Notice>}
      <div className="actions">
        <Button loading={isBusy}>Save</Button>
        <Button type="button" variant="soft" color="gray" onClick={onDone}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
