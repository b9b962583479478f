import { Button, Popover, TextField } from "@radix-ui/themes";
import { ChevronLeft, ChevronRight, Pin, PinOff, Search } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { api, type Schemas } from "../../api";
import { useReply } from "../../api/useReply";
import { showError, useAction } from "../../page/actions";
import { Choice } from "../../form/controls";
import { ToolButton } from "../../ToolButton";
import type { Subject } from "../types";

export const PASTE = "paste";
export const PINNED = "pinned";
const PINS = "/editor/pipelines/{pipeline_id}/pins";

type Listed = Schemas["ListedJob"];

interface Props {
  pipeline: number;
  scopes: Schemas["Scope"][];
  subject: Subject;
  /** Of the job on screen. */
  title?: string;
  onChange: (change: (subject: Subject) => Subject) => void;
}

export function JobPicker({ pipeline, scopes, subject: { scope, choice }, title, onChange }: Props) {
  const [text, setText] = useState("");
  const pinning = useAction();
  const params = { pipeline_id: pipeline };
  const pick = (job?: Listed) =>
    onChange(({ scope }) => ({ scope, choice: scope === PINNED ? { pin: job?.id } : { job: job?.id } }));

  const { reply: pins = [], setReply: setPins } = useReply("pins", (signal) => api("get", PINS, { params, signal }));
  const { reply: found = [] } = useReply(
    scope === PASTE || scope === PINNED ? null : `${scope} ${text}`,
    async (signal) => {
      const jobs = await api("get", "/editor/jobs", { params: { scope, text }, signal });
      onChange((subject) => (subject.choice.job || !jobs.length ? subject : { scope, choice: { job: jobs[0].id } }));
      return jobs;
    },
    text ? 150 : 0,
  );

  async function togglePin() {
    const send = () =>
      choice.pin
        ? api("delete", `${PINS}/{pin_id}`, { params: { ...params, pin_id: choice.pin } })
        : api("post", PINS, { params, body: choice });
    const now = await pinning.run(send).catch(showError);
    if (!now) return;
    setPins(now);
    if (choice.pin) pick(now[0]);
    else toast.success("Pinned. It is run again before each publish.");
  }

  function changeScope(scope: string) {
    setText("");
    onChange(() => ({ scope, choice: scope === PINNED ? { pin: pins[0]?.id } : {} }));
  }

  const jobs = scope === PINNED ? pins.filter((pin) => pin.title.toLowerCase().includes(text.toLowerCase())) : found;
  const at = jobs.findIndex((job) => job.id === (choice.pin ?? choice.job));
  const options = [
    ...scopes.map((each) => ({ value: each.key, label: each.name })),
    { value: PINNED, label: `Pinned jobs (${pins.length})` },
    { value: PASTE, label: "Paste a job" },
  ];
  const button = (label: string, Icon: typeof Pin, isEnabled: boolean, onClick: () => void) => (
    <ToolButton variant="soft" label={label} icon={Icon} disabled={!isEnabled} onClick={onClick} />
  );
  return (
    <div className="job-picker">
      <label htmlFor="job-scope" className="visually-hidden">
        Test with
      </label>
      <Choice id="job-scope" schema={{ options }} value={scope} onChange={changeScope} />
      {scope !== PASTE && (
        <>
          <JobList jobs={jobs} title={title} text={text} onSearch={setText} onPick={pick} />
          {button("Previous job", ChevronLeft, at > 0, () => pick(jobs[at - 1]))}
          {button("Next job", ChevronRight, at + 1 < jobs.length, () => pick(jobs[at + 1]))}
        </>
      )}
      {choice.pin
        ? button("Unpin this job", PinOff, true, togglePin)
        : button("Pin this job", Pin, title !== undefined, togglePin)}
    </div>
  );
}

interface ListProps {
  jobs: Listed[];
  title?: string;
  text: string;
  onSearch: (text: string) => void;
  onPick: (job: Listed) => void;
}

function JobList({ jobs, title, text, onSearch, onPick }: ListProps) {
  return (
    <Popover.Root>
      <Popover.Trigger>
        <Button variant="surface" color="gray" className="job-title" title="Find a job">
          <Search size={14} />
          <bdi className="clipped">{title || "Find a job"}</bdi>
        </Button>
      </Popover.Trigger>
      <Popover.Content size="1" width="380px" side="top" className="stack tight" aria-label="Find a job">
        <TextField.Root
          aria-label="Title or id"
          placeholder="Title or id"
          value={text}
          onChange={(event) => onSearch(event.target.value)}
        />
        <div className="pick-list">
          {jobs.map((job) => (
            <Popover.Close key={job.id}>
              <button type="button" title={job.key} onClick={() => onPick(job)}>
                <bdi className="clipped">{job.title || job.key}</bdi>
              </button>
            </Popover.Close>
          ))}
          {!jobs.length && <p className="muted small">No job found.</p>}
        </div>
      </Popover.Content>
    </Popover.Root>
  );
}
