// A node's input beside its output.
import { SegmentedControl } from "@radix-ui/themes";
import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "../../api";
import { CodeEditor } from "../../CodeEditor";
import { Notice } from "../../page/Summary";
import { ScrollRegion } from "../../ScrollRegion";
import { sizeText } from "../../wording";
import type { Report, Subject } from "../types";
import { ExchangeView } from "./ExchangeView";
import { PASTE, PINNED } from "./JobPicker";
import type { Testing } from "./useTrial";
import { Differences, Raw, Tree } from "./ValueView";

const VIEWS = ["Tree", "Raw", "Diff"];
const OPENINGS = {
  filtered: "The job is filtered out here:",
  failed: "The job fails here:",
  skipped: "Skipped, because",
  unasked: "Skipped, because",
};

interface Props {
  testing: Testing;
  subject: Subject;
  /** Given while the node on screen is Output. */
  sizeLimit?: Schemas["SizeLimit"] | null;
  onPaste: (pasted: string) => void;
}

export function NodePanes({ testing: { trial, one }, subject, sizeLimit, onPaste }: Props) {
  const [view, setView] = useState(VIEWS[0]);
  const { detail } = trial;
  const report = trial.reports[detail?.node ?? ""];
  const error = one.error || trial.job_error;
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
          <ScrollRegion className="pane-body" label="Input">
            {view === "Raw" ? <Raw json={detail.input} label="Input" /> : <Tree json={detail.input} canDrag />}
          </ScrollRegion>
        </div>
      )}
      <div className="pane node-output">
        {detail && (
          <div className="spread small pane-head">
            <strong className="clipped">Output of {detail.node}</strong>
            <Size bytes={detail.size} limit={sizeLimit} />
            <SegmentedControl.Root size="1" value={view} onValueChange={setView} aria-label="View">
              {VIEWS.map((each) => (
                <SegmentedControl.Item key={each} value={each}>
                  {each}
                </SegmentedControl.Item>
              ))}
            </SegmentedControl.Root>
          </div>
        )}
        <ScrollRegion className="pane-body stack tight" label="Output">
          {error && <p className="error-text">{error}</p>}
          {trial.kept_out && <Notice color="amber">In a sync, the feed keeps this job out: {trial.kept_out}</Notice>}
          {detail && report ? (
            <Result detail={detail} report={report} view={view} />
          ) : (
            !error && <Advice hasJob={Boolean(detail)} scope={subject.scope} />
          )}
        </ScrollRegion>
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

function Size({ bytes, limit }: { bytes: number | null; limit?: Schemas["SizeLimit"] | null }) {
  if (bytes === null) return null;
  const isOver = limit && bytes > limit.max_bytes;
  const against = limit ? ` ${isOver ? "is over" : "of"} ${limit.destination}'s ${sizeText(limit.max_bytes)}` : "";
  return <span className={`document-size ${isOver ? "error-text" : "muted"}`}>{sizeText(bytes) + against}</span>;
}

function Result({ detail, report, view }: { detail: Schemas["NodeDetail"]; report: Report; view: string }) {
  return (
    <>
      {detail.note && (
        <Notice color="indigo">
          <p dir="auto">{detail.note}</p>
        </Notice>
      )}
      {detail.call && <ExchangeView exchange={detail.call} />}
      {report.status !== "success" ? (
        <Notice color={report.status === "failed" ? "red" : "gray"}>
          {OPENINGS[report.status]} {report.reason}
        </Notice>
      ) : view === "Diff" ? (
        <Differences differences={detail.differences} />
      ) : view === "Raw" ? (
        <Raw json={detail.output ?? "null"} label="Output" />
      ) : (
        <Tree json={detail.output ?? "null"} />
      )}
    </>
  );
}
