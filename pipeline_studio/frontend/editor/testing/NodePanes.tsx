// A node's input beside its output.
import { SegmentedControl } from "@radix-ui/themes";
import { useState } from "react";
import { Link } from "react-router";
import { CodeEditor } from "../../CodeEditor";
import type { Detail, Opened, Report, Subject } from "../types";
import { ExchangeView } from "./ExchangeView";
import { PASTE, PINNED } from "./JobPicker";
import type { Testing } from "./useTrial";
import { Differences, Raw, Tree } from "./ValueView";

const VIEWS = ["Tree", "Raw", "Diff"];
const OPENINGS = {
  filtered: "The job is filtered out here:",
  failed: "The job fails here:",
  skipped: "Skipped, because",
};

const sizeText = (bytes: number) => (bytes < 1000 ? `${bytes} bytes` : `${Number((bytes / 1000).toFixed(1))} kB`);

interface Props {
  testing: Testing;
  subject: Subject;
  /** Given while the node on screen is Output. */
  sizeLimit?: Opened["sizeLimit"];
  onPaste: (pasted: string) => void;
}

export function NodePanes({ testing: { trial, one }, subject, sizeLimit, onPaste }: Props) {
  const [view, setView] = useState(VIEWS[0]);
  const { detail } = trial;
  const report = trial.reports[detail?.node ?? ""];
  const error = one.error || trial.jobError;
  return (
    <div className="panes">
      {subject.scope === PASTE && (
        <div className="pane">
          <strong className="small">Your job</strong>
          <CodeEditor
            language="json"
            label="Job to test with"
            placeholder='{"title": "Paste one job as JSON"}'
            value={subject.choice.pasted ?? ""}
            onChange={onPaste}
          />
        </div>
      )}
      {detail?.input && (
        <div className="pane node-input">
          <div className="spread small pane-head">
            <strong>Input of {detail.node}</strong>
            <span className="muted clipped">Drag a field into a setting</span>
          </div>
          <div className="pane-body" role="region" aria-label="Input" tabIndex={0}>
            {view === "Raw" ? <Raw json={detail.input} label="Input" /> : <Tree json={detail.input} canDrag />}
          </div>
        </div>
      )}
      <div className="pane node-output">
        {detail && (
          <div className="spread small pane-head">
            <strong className="clipped">Output of {detail.node}</strong>
            <Size bytes={detail.bytes} limit={sizeLimit} />
            <SegmentedControl.Root size="1" value={view} onValueChange={setView} aria-label="View">
              {VIEWS.map((each) => (
                <SegmentedControl.Item key={each} value={each}>
                  {each}
                </SegmentedControl.Item>
              ))}
            </SegmentedControl.Root>
          </div>
        )}
        <div className="pane-body stack tight" role="region" aria-label="Output" tabIndex={0}>
          {error && <p className="error-text">{error}</p>}
          {trial.keptOut && <Notice color="amber">In a sync, the feed keeps this job out: {trial.keptOut}</Notice>}
          {detail && report ? (
            <Result detail={detail} report={report} view={view} />
          ) : (
            !error && <Advice hasJob={Boolean(detail)} scope={subject.scope} />
          )}
        </div>
      </div>
    </div>
  );
}

function Advice({ hasJob, scope }: { hasJob: boolean; scope: string }) {
  if (hasJob)
    return <p className="muted">Not run: this node, or one before it, has a problem or is waiting for an AI answer.</p>;
  if (scope === PINNED)
    return <p className="muted">Pin awkward jobs with the pin button. They are run again before each publish.</p>;
  return (
    <p className="muted">
      Pick or paste a job to see what each node makes of it. Your own jobs come from{" "}
      <Link to="/sources" className="text-button">
        Sources
      </Link>
      .
    </p>
  );
}

function Size({ bytes, limit }: { bytes?: number; limit?: Opened["sizeLimit"] }) {
  if (bytes === undefined) return null;
  const isOver = limit && bytes > limit[1];
  const against = limit ? ` ${isOver ? "is over" : "of"} ${limit[0]}'s ${sizeText(limit[1])}` : "";
  return <span className={`document-size ${isOver ? "error-text" : "muted"}`}>{sizeText(bytes) + against}</span>;
}

function Notice({ color, children }: { color: string; children: React.ReactNode }) {
  return (
    <div className="notice" role="status" data-accent-color={color}>
      {children}
    </div>
  );
}

function Result({ detail, report, view }: { detail: Detail; report: Report; view: string }) {
  return (
    <>
      {detail.exchange && <ExchangeView exchange={detail.exchange} />}
      {report.status !== "success" ? (
        <Notice color={report.status === "failed" ? "red" : "gray"}>
          {OPENINGS[report.status]} {report.reason}
        </Notice>
      ) : view === "Diff" ? (
        <Differences differences={detail.differences!} />
      ) : view === "Raw" ? (
        <Raw json={detail.output!} label="Output" />
      ) : (
        <Tree json={detail.output!} />
      )}
    </>
  );
}
