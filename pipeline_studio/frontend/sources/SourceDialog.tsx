// Adding and editing a source (`?edit=new`, `?edit=ID`), and how to post to a webhook (`?webhook=ID`).
import { Button, Dialog, Spinner } from "@radix-ui/themes";
import { useState } from "react";
import { toast } from "sonner";
import { api, type CallOptions, type Schemas, toJson } from "../api";
import { useReply } from "../api/useReply";
import { ApiForm, discardDraft, hasDraft } from "../form/ApiForm";
import type { Values } from "../form/schema";
import { showError, useAction } from "../page/actions";
import { Notice } from "../page/Summary";
import { useParam } from "../page/urlControls";
import { keepOpen } from "../Sheet";
import { PreviewTable } from "./PreviewTable";
import { WebhookGuide } from "./WebhookGuide";

const specOf = ({ source: { type, upload, ...settings }, ...rest }: Values): Schemas["SourceSpec"] => ({
  ...rest,
  type,
  upload,
  settings,
});

const newSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(20)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export function SourceDialog() {
  const [[edited], setEdited] = useParam("edit");
  const [[webhook], setWebhook] = useParam("webhook");
  const [created, setCreated] = useState<{ id: number; secret: string }>(); // a secret is shown only once
  const reading = useAction();
  const name = `source ${edited}`;

  async function onSaved({ source: { id, name, is_posted_to, is_billed }, secret }: Saved) {
    setEdited();
    if (is_posted_to) setCreated({ id, secret });
    if (is_posted_to || is_billed) return;
    const read = (options: CallOptions) =>
      api("post", "/sources/{source_id}/read", { params: { source_id: id }, ...options });
    const reply = await reading.run(read, `Reading ${name}`).catch(showError);
    if (reply) toast.success(reply.message, { duration: 6000 });
  }

  function close() {
    discardDraft(name);
    setEdited();
  }

  const guided = created?.id ?? Number(webhook);
  return (
    <>
      <Dialog.Root open={Boolean(edited)} onOpenChange={close}>
        <Dialog.Content
          maxWidth="680px"
          aria-describedby={undefined}
          {...keepOpen}
          onEscapeKeyDown={(event) => hasDraft(name) && event.preventDefault()}
        >
          <Dialog.Title>{Number(edited) ? "Edit source" : "Add source"}</Dialog.Title>
          {edited && <SourceForm key={name} name={name} sourceId={Number(edited) || undefined} onSaved={onSaved} />}
        </Dialog.Content>
      </Dialog.Root>
      <Dialog.Root open={Boolean(guided)} onOpenChange={() => (created ? setCreated(undefined) : setWebhook())}>
        <Dialog.Content maxWidth="680px" aria-describedby={undefined} {...keepOpen}>
          <Dialog.Title>Post jobs to this source</Dialog.Title>
          {guided > 0 && <WebhookGuide sourceId={guided} secret={created?.secret ?? ""} />}
          <div className="dialog-actions">
            <Dialog.Close>
              <Button>Done</Button>
            </Dialog.Close>
          </div>
        </Dialog.Content>
      </Dialog.Root>
    </>
  );
}

interface Saved {
  source: Schemas["Source"];
  /** One that was made for the user. */
  secret: string;
}

function SourceForm(props: { name: string; sourceId?: number; onSaved: (saved: Saved) => void }) {
  const source_id = props.sourceId;
  const [tested, setTested] = useState<{ origin: string; at: number }>();
  const [generated, setGenerated] = useState<string[]>([]); // the types whose secret can be made up

  async function load(options: CallOptions) {
    const form = await api("get", "/forms/source", { params: { source_id }, ...options });
    const variants: Values = (form.layout as Values).properties.source.variants;
    setGenerated(Object.keys(variants).filter((type) => variants[type].generates_secret));
    return form;
  }

  function withSecret(values: Values) {
    const secret = generated.includes(values.source.type) && !values.source.secret ? newSecret() : "";
    return { secret, body: specOf(secret ? { ...values, source: { ...values.source, secret } } : values) };
  }

  async function save(values: Values, options: CallOptions): Promise<Saved> {
    const { secret, body } = withSecret(values);
    const source = await (source_id
      ? api("put", "/sources/{source_id}", { params: { source_id }, body, ...options })
      : api("post", "/sources", { body, ...options }));
    return { source, secret };
  }

  // A result must not stand beside settings that did not give it. Ticking an id field tests again by itself.
  const originOf = ({ source }: Values) => toJson({ ...source, id_fields: undefined });
  const below = (values: Values, onChange: (values: Values) => void) =>
    (values.source.upload || tested?.origin === originOf(values)) && (
      <Preview
        requestKey={toJson([values.source, tested?.at])}
        send={(signal) =>
          api("post", "/source-previews", { params: { source_id }, body: withSecret(values).body, signal })
        }
        onPick={(paths) =>
          onChange({ ...values, source: { ...values.source, id_fields: paths.length ? paths : undefined } })
        }
      />
    );

  return (
    <ApiForm
      {...{ load, save, below }}
      name={props.name}
      onSaved={props.onSaved}
      submitLabel="Save source"
      test={async (values) => void setTested({ origin: originOf(values), at: Date.now() })}
    >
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
  onPick: (paths: string[]) => void;
}

function Preview({ requestKey, send, onPick }: PreviewProps) {
  const { reply: preview, error, isCurrent } = useReply(requestKey, send, 150);
  if (error) return <Notice color="red">{error.message}</Notice>;
  if (!preview) {
    return (
      <div className="actions muted">
        <Spinner /> Reading…
      </div>
    );
  }
  const { message, warnings = [] } = preview;
  return (
    <section className="stack tight" aria-label="Preview" aria-busy={!isCurrent}>
      {Boolean(preview.fields?.length) && <PreviewTable preview={preview} isBusy={!isCurrent} onPick={onPick} />}
      <Notice color={warnings.length ? "amber" : "green"}>
        {[message, ...warnings.map((each) => `${each}.`)].join("\n")}
      </Notice>
    </section>
  );
}
