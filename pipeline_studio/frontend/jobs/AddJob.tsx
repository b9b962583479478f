import { Button, Dialog, TextArea, TextField } from "@radix-ui/themes";
import { type ComponentProps, type FormEvent, useId, useState } from "react";
import { api, type Schemas } from "../api";
import { useAction } from "../page/actions";
import { Notice } from "../page/Summary";
import { keepOpen, Sheet } from "../Sheet";
import { today, useFeedId, useQueryChange } from "./shared";

export function AddJob() {
  const id = useId();
  const feed_id = useFeedId();
  const change = useQueryChange();
  const [error, setError] = useState("");
  const { isBusy, run } = useAction();

  async function add(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const body = Object.fromEntries(
      [...new FormData(event.currentTarget)].filter(([, value]) => value),
    ) as Schemas["NewJob"];
    const added = await run(() => api("post", "/feeds/{feed_id}/jobs", { params: { feed_id }, body })).catch(
      (refusal: Error) => setError(refusal.message),
    );
    if (added) change({ dialog: null, job: added.key, of: null });
  }

  const field = (name: keyof Schemas["NewJob"], label: string, props: ComponentProps<typeof TextField.Root> = {}) => (
    <div className="field">
      <label htmlFor={`${id}-${name}`}>{label}</label>
      <TextField.Root id={`${id}-${name}`} name={name} {...props} />
    </div>
  );
  const submit = (
    <Button form={id} loading={isBusy}>
      Add job
    </Button>
  );
  return (
    <Dialog.Root open onOpenChange={() => change({ dialog: null })}>
      <Dialog.Content maxWidth="620px" {...keepOpen}>
        <Sheet
          title="Add a job"
          description="It goes through this feed’s filters and pipeline like any other."
          close="Cancel"
          buttons={submit}
        >
          <form id={id} className="fields" onSubmit={add}>
            {field("title", "Title", { required: true, maxLength: 300 })}
            {field("company", "Company", { required: true, maxLength: 200 })}
            {field("location", "Places", { placeholder: "Lyon, France; Berlin; Remote" })}
            {field("apply_url", "Link to apply", { type: "url", placeholder: "https://" })}
            <div className="two-columns">
              {field("employment_type", "Employment type", { placeholder: "Full-time" })}
              {field("expires_at", "Last day", { type: "date", min: today() })}
            </div>
            <div className="field">
              <label htmlFor={`${id}-description`}>Description</label>
              <TextArea
                id={`${id}-description`}
                name="description"
                rows={7}
                resize="vertical"
                placeholder="Text or HTML"
              />
            </div>
          </form>
          {error && <Notice color="red">{error}.</Notice>}
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}
