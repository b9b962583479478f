import { Button, TextField } from "@radix-ui/themes";
import { type FormEvent, useId, useState } from "react";
import { toast } from "sonner";
import { api, toJson } from "../api";
import { ActionButton } from "../page/ActionButton";
import { showError, useAction } from "../page/actions";
import { Notice } from "../page/Summary";
import { useLiveReply } from "./shared";

const LABELS: Record<string, string> = { name: "Name", url: "Website", logo: "Logo address" };
const REFRESH_MS = 10_000;

const asText = (value: unknown) => (typeof value === "string" ? value : value == null ? "" : toJson(value));

/** `inSource` is the `company` of one of its jobs, if one is at hand. */
export function CompanyForm({ name, inSource }: { name: string; inSource?: unknown }) {
  const id = useId();
  const { reply } = useLiveReply(name, (signal) => api("get", "/companies", { params: { name }, signal }), REFRESH_MS);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [added, setAdded] = useState({ field: "", value: "" });
  const { isBusy, run } = useAction();
  if (!reply) return null;
  const saved = reply.items[0];
  const given: Record<string, unknown> = typeof inSource === "object" && inSource ? { ...inSource } : { name };
  const values: Record<string, unknown> = { ...saved?.fields, ...typed };

  async function save(event: FormEvent) {
    event.preventDefault();
    const all = added.field.trim() ? { ...values, [added.field.trim()]: added.value } : values;
    const body = { fields: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== "")) };
    if ((await run(() => api("put", "/companies", { params: { name }, body })).catch(showError)) === undefined) return;
    setTyped(Object.fromEntries(Object.entries(all).filter(([, value]) => typeof value === "string")) as typeof typed);
    setAdded({ field: "", value: "" });
    toast.success("Saved for all of the company’s jobs.");
  }

  return (
    <div className="stack tight">
      {saved?.is_blocked && <Notice color="amber">This company is blocked, so its jobs are in no feed.</Notice>}
      <form id={id} className="fields" onSubmit={save}>
        <p className="help">
          For every job of <bdi>{name}</bdi> in all feeds, now and later. An empty field keeps the source’s value.
        </p>
        {[...new Set([...Object.keys(LABELS), ...Object.keys(values)])].map((field) => (
          <div className="field" key={field}>
            <label htmlFor={`${id}-${field}`}>{LABELS[field] ?? field}</label>
            <TextField.Root
              id={`${id}-${field}`}
              placeholder={asText(given[field])}
              value={asText(values[field])}
              onChange={(event) => setTyped({ ...typed, [field]: event.target.value })}
            />
          </div>
        ))}
        <div className="two-columns company-field">
          <TextField.Root
            aria-label="Other field"
            placeholder="Other field, such as industry"
            value={added.field}
            required={Boolean(added.value)}
            onChange={(event) => setAdded({ ...added, field: event.target.value })}
          />
          <TextField.Root
            aria-label="Its value"
            placeholder="Its value"
            value={added.value}
            onChange={(event) => setAdded({ ...added, value: event.target.value })}
          />
        </div>
      </form>
      <div className="actions">
        <Button form={id} loading={isBusy}>
          Save company
        </Button>
        <ActionButton
          method="PUT"
          route="/companies"
          params={{ name }}
          body={{ is_blocked: !saved?.is_blocked }}
          look="gray"
        >
          {saved?.is_blocked ? "Unblock company" : "Block company"}
        </ActionButton>
      </div>
    </div>
  );
}
