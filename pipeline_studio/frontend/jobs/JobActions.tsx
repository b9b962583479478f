import { Button, Popover, TextField } from "@radix-ui/themes";
import { type MouseEvent, useState } from "react";
import { toast } from "sonner";
import { api, type Schemas } from "../api";
import { showError, useAction } from "../page/actions";
import { isRepeatClick } from "../page/QuestionDialog";
import { counted } from "../wording";
import { dayText, type Job, today, useFeedId } from "./shared";

const DEFAULT_DAYS = 30;

/** Hiding and featuring, for one job or for several. */
export function JobActions({ jobs, onDone }: { jobs: Job[]; onDone?: () => void }) {
  const feed_id = useFeedId();
  const { isBusy, run } = useAction();
  const [isChoosing, setChoosing] = useState(false);
  const hidden = jobs.filter((job) => job.state === "hidden" && !job.is_blocked);
  // These actions go by id, so they would reach the job that has taken it.
  const shown = jobs.filter((job) => job.state !== "hidden" && job.state !== "removed" && !job.has_taken_id);
  const stored = shown.filter((job) => job.source_id);
  const featured = jobs.filter((job) => job.featured_until);

  async function act(action: Schemas["JobAction"]["action"], some: Job[], done: string, until?: string) {
    const body = { action, keys: some.map((job) => job.key), until };
    const reply = await run(() => api("post", "/feeds/{feed_id}/job-actions", { params: { feed_id }, body })).catch(
      showError,
    );
    if (reply === undefined) return;
    toast.success(`${counted(some.length, "job")} ${done}.`);
    setChoosing(false);
    onDone?.();
  }

  const button = (label: string, action: Schemas["JobAction"]["action"], some: Job[], done: string) =>
    some.length > 0 && (
      <Button
        variant="soft"
        disabled={isBusy}
        onClick={(event: MouseEvent) => isRepeatClick(event) || act(action, some, done)}
      >
        {label}
      </Button>
    );

  function feature(form: FormData) {
    const until = String(form.get("until"));
    act("feature", stored, `featured until ${dayText(until)}`, until);
  }

  const proposed = featured[0]?.featured_until ?? new Date(Date.now() + DEFAULT_DAYS * 86_400_000).toISOString();
  return (
    <>
      {stored.length > 0 && (
        <Popover.Root open={isChoosing} onOpenChange={setChoosing}>
          <Popover.Trigger>
            <Button variant="soft">Feature until…</Button>
          </Popover.Trigger>
          <Popover.Content aria-label="Feature until">
            <form className="actions" action={feature}>
              <TextField.Root
                type="date"
                name="until"
                aria-label="Last day"
                required
                min={today()}
                defaultValue={proposed.slice(0, 10)}
              />
              <Button loading={isBusy}>Feature</Button>
            </form>
          </Popover.Content>
        </Popover.Root>
      )}
      {button("Stop featuring", "unfeature", featured, "no longer featured")}
      {button("Hide", "hide", shown, "hidden in this feed")}
      {button("Hide in all feeds", "hide_in_all_feeds", stored, "hidden in all feeds")}
      {button("Unhide", "unhide", hidden, "no longer hidden")}
    </>
  );
}
