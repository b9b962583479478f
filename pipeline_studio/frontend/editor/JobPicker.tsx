import { IconButton, TextField } from "@radix-ui/themes";
import { ChevronLeft, ChevronRight, Search } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { call } from "../api";
import { CodeEditor } from "../CodeEditor";
import { Choice } from "../form/controls";
import type { Scope, TestJob } from "./types";

const PASTE = "paste";

interface StoredJob {
  id: number;
  key: string;
  title: string;
}

interface Props {
  scopes: Scope[];
  startsWithPaste: boolean;
  job: TestJob;
  onPick: (job: TestJob) => void;
}

export function JobPicker({ scopes, startsWithPaste, job, onPick }: Props) {
  const [scopeKey, setScopeKey] = useState(startsWithPaste || !scopes.length ? PASTE : scopes[0].key);
  const scope = scopes.find((each) => each.key === scopeKey);
  const options = [
    ...scopes.map((each) => ({ value: each.key, label: each.name })),
    { value: PASTE, label: "Paste a job" },
  ];
  function changeScope(key: string) {
    setScopeKey(key);
    onPick({});
  }
  return (
    <div className="job-picker">
      <label htmlFor="job-scope" className="visually-hidden">
        Test with
      </label>
      <Choice id="job-scope" schema={{ options }} value={scopeKey} onChange={changeScope} />
      {scope ? (
        <StoredJobs key={scope.key} scope={scope} chosen={job.job} onPick={onPick} />
      ) : (
        <CodeEditor
          language="json"
          label="Job to test with"
          placeholder='{"title": "Paste one job as JSON"}'
          value={job.pasted ?? ""}
          onChange={(pasted) => onPick({ pasted })}
        />
      )}
    </div>
  );
}

function StoredJobs({ scope, chosen, onPick }: { scope: Scope; chosen?: number; onPick: (job: TestJob) => void }) {
  const [text, setText] = useState("");
  const [jobs, setJobs] = useState<StoredJob[]>();

  useEffect(() => {
    const outdated = new AbortController();
    const query = new URLSearchParams([["text", text], ...scope.source_ids.map((id) => ["source", String(id)])]);
    const show = (found: StoredJob[]) => {
      setJobs(found);
      if (found.length) onPick({ job: found[0].id });
    };
    const search = () =>
      call<StoredJob[]>("GET", `/jobs?${query}`, undefined, { signal: outdated.signal }).then(show, () => {});
    const timer = setTimeout(search, text ? 150 : 0);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [scope, text, onPick]);

  const at = jobs?.findIndex((job) => job.id === chosen) ?? -1;
  const stepper = (by: number, label: string, Icon: typeof Search) => (
    <IconButton
      variant="soft"
      color="gray"
      aria-label={label}
      disabled={!jobs?.[at + by]}
      onClick={() => onPick({ job: jobs![at + by].id })}
    >
      <Icon size={16} />
    </IconButton>
  );
  return (
    <>
      <div className="job-search">
        <TextField.Root
          aria-label="Find a job"
          placeholder="Title or id"
          value={text}
          onChange={(event) => setText(event.target.value)}
        >
          <TextField.Slot>
            <Search size={14} />
          </TextField.Slot>
        </TextField.Root>
        {stepper(-1, "Previous job", ChevronLeft)}
        {stepper(1, "Next job", ChevronRight)}
      </div>
      <div className="pick-list" role="group" aria-label="Jobs">
        {jobs?.map((job) => (
          <button
            key={job.id}
            dir="auto"
            title={job.key}
            aria-pressed={job.id === chosen}
            onClick={() => onPick({ job: job.id })}
          >
            <span className="clipped">{job.title || job.key}</span>
          </button>
        ))}
        {jobs?.length === 0 && (
          <p className="muted small">
            {text ? (
              "No job has that in its title or id."
            ) : (
              <>
                No jobs are stored yet. Read the source on the <Link to="/sources">Sources</Link> page.
              </>
            )}
          </p>
        )}
      </div>
    </>
  );
}
