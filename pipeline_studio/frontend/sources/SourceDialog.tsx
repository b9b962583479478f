// Adding and editing a source (`?edit=new`, `?edit=ID`), and how to post to a webhook (`?webhook=ID`).
// With `&map=1`, the form opens with the mapping turned on.
import { Button, Dialog } from "@radix-ui/themes";
import { useState } from "react";
import { toast } from "sonner";
import { api, type CallOptions } from "../api";
import { discardDraft, hasDraft } from "../form/ApiForm";
import { useQueryChange } from "../jobs/shared";
import { showError, useAction } from "../page/actions";
import { useParam } from "../page/urlControls";
import { keepOpen } from "../Sheet";
import { type Saved, SourceForm } from "./SourceForm";
import { WebhookGuide } from "./WebhookGuide";

export function SourceDialog() {
  const [[edited]] = useParam("edit");
  const [[map]] = useParam("map");
  const changeQuery = useQueryChange();
  const leave = () => changeQuery({ edit: null, map: null });
  const [[webhook], setWebhook] = useParam("webhook");
  const [created, setCreated] = useState<{ id: number; secret: string }>(); // a secret is shown only once
  const reading = useAction();
  const name = `source ${edited}`;

  async function onSaved({ source: { id, name, is_posted_to, is_billed }, secret }: Saved) {
    leave();
    if (is_posted_to) setCreated({ id, secret });
    if (is_posted_to || is_billed) return;
    const read = (options: CallOptions) =>
      api("post", "/sources/{source_id}/read", { params: { source_id: id }, ...options });
    const reply = await reading.run(read, `Reading ${name}`).catch(showError);
    if (reply) toast.success(reply.message, { duration: 6000 });
  }

  function close() {
    discardDraft(name);
    leave();
  }

  const guided = created?.id ?? Number(webhook);
  return (
    <>
      <Dialog.Root open={Boolean(edited)} onOpenChange={close}>
        <Dialog.Content
          maxWidth="780px"
          aria-describedby={undefined}
          {...keepOpen}
          onEscapeKeyDown={(event) => hasDraft(name) && event.preventDefault()}
        >
          <Dialog.Title>{Number(edited) ? "Edit source" : "Add source"}</Dialog.Title>
          {edited && (
            <SourceForm
              key={name}
              name={name}
              sourceId={Number(edited) || undefined}
              proposesMapping={Boolean(map)}
              onSaved={onSaved}
            />
          )}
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
