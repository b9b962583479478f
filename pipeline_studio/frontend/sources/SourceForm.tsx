// A source's settings, with a preview of what they read. For a file or URL, that is the mapping step.
import { Button, Dialog, Spinner, Switch } from "@radix-ui/themes";
import { useState } from "react";
import { api, type CallOptions, type Schemas, toJson } from "../api";
import { useReply } from "../api/useReply";
import { ApiForm } from "../form/ApiForm";
import type { Values } from "../form/schema";
import { Notice } from "../page/Summary";
import { Mapping } from "./Mapping";
import { PreviewTable } from "./PreviewTable";

const specOf = ({ source: { type, upload, ...settings }, ...rest }: Values): Schemas["SourceSpec"] => ({
  ...rest,
  type,
  upload,
  settings,
});

const newSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(20)), (byte) => byte.toString(16).padStart(2, "0")).join("");

// A result must not stand beside settings that did not give it. Those that the preview sets are tried by themselves.
const originOf = ({ source: { id_fields, fields, date_order, ...origin } }: Values) => toJson(origin);

export interface Saved {
  source: Schemas["Source"];
  /** One that was made for the user. */
  secret: string;
}

interface Props {
  name: string;
  sourceId?: number;
  /** Turns the mapping on for a source that has none. */
  proposesMapping: boolean;
  onSaved: (saved: Saved) => void;
}

export function SourceForm({ name, sourceId: source_id, proposesMapping, onSaved }: Props) {
  const [tested, setTested] = useState<{ origin: string; at: number }>();
  const [{ types, stored }, setLoaded] = useState<{ types: Values; stored: Values }>({ types: {}, stored: {} });

  async function load(options: CallOptions) {
    const form = await api("get", "/forms/source", { params: { source_id }, ...options });
    const types: Values = (form.layout as Values).properties.source.variants;
    const { source } = form.values as Values;
    setLoaded({ types, stored: source_id ? source : {} });
    if (proposesMapping) setTested((before) => before ?? { origin: originOf(form.values), at: 0 });
    return proposesMapping && source.fields === "raw"
      ? { ...form, values: { ...form.values, source: { ...source, fields: "auto" } } }
      : form;
  }

  const hasMapping = (source: Values) => Boolean(types[source.type]?.properties.fields);
  const isPostedTo = (source: Values) => Boolean(types[source.type]?.generates_secret);
  // A source from before there was a mapping stays as it is, and so does one that has no jobs to preview.
  const staysUnmapped = (source: Values) =>
    isPostedTo(source) || (source.type === stored.type && !stored.fields && !proposesMapping);
  const withMapping = (source: Values) =>
    hasMapping(source) && !staysUnmapped(source) ? { ...source, fields: source.fields ?? "auto" } : source;

  function completed(values: Values) {
    const source = withMapping(values.source);
    const secret = isPostedTo(source) && !source.secret ? newSecret() : "";
    return { secret, body: specOf({ ...values, source: secret ? { ...source, secret } : source }) };
  }

  async function save(values: Values, options: CallOptions): Promise<Saved> {
    const { secret, body } = completed(values);
    const source = await (source_id
      ? api("put", "/sources/{source_id}", { params: { source_id }, body, ...options })
      : api("post", "/sources", { body, ...options }));
    return { source, secret };
  }

  const test = async (values: Values) => void setTested({ origin: originOf(values), at: Date.now() });

  function below(values: Values, onChange: (values: Values) => void) {
    const source = withMapping(values.source);
    const change = (changed: Values) => onChange({ ...values, source: { ...values.source, ...changed } });
    const takesUpload = Boolean(types[source.type]?.properties.upload);
    const hasFile = source.upload || (takesUpload && source.type === stored.type);
    const preview = (hasFile || tested?.origin === originOf(values)) && (
      <Preview
        requestKey={toJson([source, tested?.at])}
        send={(signal) =>
          api("post", "/source-previews", { params: { source_id }, body: completed(values).body, signal })
        }
        source={source}
        onChange={change}
      />
    );
    if (!hasMapping(source)) return preview;
    const isOn = Boolean(source.fields) && source.fields !== "raw";
    const lastOn = stored.fields && stored.fields !== "raw" ? stored.fields : "auto";
    const off = staysUnmapped(source) ? undefined : "raw";
    return (
      <div className="stack tight mapping-step">
        <label className="switch">
          <Switch size="1" checked={isOn} onCheckedChange={(checked) => change({ fields: checked ? lastOn : off })} />
          Map the fields to the job shape
        </label>
        <p className="help">
          {isOn
            ? "Finds each job’s title, company, link, place, dates and pay, and cleans them. The rest is kept under extra."
            : "Records keep their own field names, which filters, the age limit and the starter pipelines may not know."}
        </p>
        {preview ||
          (isOn && !takesUpload && !isPostedTo(source) && (
            <Button type="button" size="1" variant="soft" onClick={() => test(values)}>
              Show the mapping
            </Button>
          ))}
      </div>
    );
  }

  return (
    <ApiForm {...{ name, load, save, below, onSaved, test }} submitLabel="Save source">
      <Dialog.Close>
        <Button type="button" variant="soft" color="gray">
          Cancel
        </Button>
      </Dialog.Close>
    </ApiForm>
  );
}

interface PreviewProps {
  requestKey: string;
  send: (signal: AbortSignal) => Promise<Schemas["Preview"]>;
  source: Values;
  onChange: (changed: Values) => void;
}

function Preview({ requestKey, send, source, onChange }: PreviewProps) {
  const { reply: preview, error, isCurrent } = useReply(requestKey, send, 150);
  if (error) return <Notice color="red">{error.message}</Notice>;
  if (!preview) {
    return (
      <div className="actions muted">
        <Spinner /> Reading…
      </div>
    );
  }
  const { message, mapping, warnings = [] } = preview;
  const pickIds = (paths: string[]) => onChange({ id_fields: paths.length ? paths : undefined });
  const producer = mapping?.producer ? ` Known format: ${mapping.producer}.` : "";
  return (
    <section className="stack tight" aria-label="Preview" aria-busy={!isCurrent}>
      <Notice color={warnings.length ? "amber" : "green"}>
        {[message + producer, ...warnings.map((each) => `${each}.`)].join("\n")}
      </Notice>
      {mapping && <Mapping {...{ mapping, source, onChange }} />}
      {Boolean(preview.fields?.length) && <PreviewTable preview={preview} isBusy={!isCurrent} onPick={pickIds} />}
    </section>
  );
}
