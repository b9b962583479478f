import { Button, Popover, TextField } from "@radix-ui/themes";
import { ChevronLeft, ChevronRight, Pin, PinOff, Search } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { call } from "../../api";
import { Choice } from "../../form/controls";
import { ToolButton } from "../../ToolButton";
import type { Scope, Subject } from "../types";

export const PASTE = "paste";
export const PINNED = "pinned";

interface Listed {
  id: number;
  key?: string;
  title: string;
}

interface Props {
  pipeline: string;
  scopes: Scope[];
  subject: Subject;
  /** Of the job on screen. */
  title?: string;
  onChange: (change: (subject: Subject) => Subject) => void;
}

export function JobPicker({ pipeline, scopes, subject: { scope, choice }, title, onChange }: Props) {
  const [pins, setPins] = useState<Listed[]>([]);
  const [found, setFound] = useState<Listed[]>([]);
  const [text, setText] = useState("");
  const pinsPath = `/pipelines/${pipeline}/pins`;
  const pick = (job?: Listed) =>
    onChange(({ scope }) => ({ scope, choice: scope === PINNED ? { pin: job?.id } : { job: job?.id } }));

  useEffect(() => {
    call<Listed[]>("GET", pinsPath).then(setPins, () => {});
  }, [pinsPath]);

  useEffect(() => {
    if (scope === PASTE || scope === PINNED) return;
    const outdated = new AbortController();
    function show(jobs: Listed[]) {
      setFound(jobs);
      onChange((subject) => (subject.choice.job || !jobs.length ? subject : { scope, choice: { job: jobs[0].id } }));
    }
    const search = () =>
      call<Listed[]>("GET", `/jobs?${new URLSearchParams({ scope, text })}`, undefined, {
        signal: outdated.signal,
      }).then(show, () => {});
    const timer = setTimeout(search, text ? 150 : 0);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [scope, text, onChange]);

  async function togglePin() {
    try {
      const now = await (choice.pin
        ? call<Listed[]>("DELETE", `${pinsPath}/${choice.pin}`)
        : call<Listed[]>("POST", pinsPath, choice));
      setPins(now);
      if (choice.pin) pick(now[0]);
      else toast.success("Pinned. It is run again before each publish.");
    } catch (error) {
      toast.error((error as Error).message);
    }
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
              <button title={job.key} onClick={() => onPick(job)}>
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
