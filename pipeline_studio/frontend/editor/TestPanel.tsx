import { Button } from "@radix-ui/themes";
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { CodeEditor } from "../CodeEditor";
import { ReportTag } from "./NodeCard";
import type { Graph, Report, Trial } from "./types";

interface Props {
  graph: Graph;
  trial: Trial;
  selected?: string;
  onSelect: (node: string) => void;
  onRun: () => void;
  jobPicker: ReactNode;
}

const sizeText = (bytes: number) => (bytes < 1000 ? `${bytes} bytes` : `${(bytes / 1000).toFixed(1)} kB`);

export function TestPanel({ graph, trial, selected, onSelect, onRun, jobPicker }: Props) {
  const ran = Object.keys(trial.reports);
  const order = [...new Set([...ran, ...graph.nodes.map((node) => node.id)])];
  const stoppedAt = ran.find((id) => trial.reports[id].status !== "success");
  const shown = selected ?? stoppedAt ?? ran.at(-1);
  const report = trial.reports[shown ?? ""];
  return (
    <section className="test-panel nokey" aria-label="Test panel">
      {jobPicker}
      <div className="steps">
        <Button variant="soft" onClick={onRun}>
          <Play size={14} /> Run test
        </Button>
        <div className="pick-list" role="group" aria-label="Results by node">
          {order.map((id) => (
            <button key={id} aria-pressed={id === shown} onClick={() => onSelect(id)}>
              <span className="clipped">{id}</span>
              {trial.reports[id] ? (
                <ReportTag report={trial.reports[id]} />
              ) : (
                <span className="report-tag">not run</span>
              )}
            </button>
          ))}
        </div>
      </div>
      <div className="node-output">
        {report ? (
          <Output node={shown!} report={report} />
        ) : (
          <p className={trial.jobError ? "error-text" : "muted"}>
            {trial.jobError ??
              (ran.length
                ? "This node runs once it is connected, and it and the nodes before it have no problems."
                : "Pick or paste a job to see what each node makes of it.")}
          </p>
        )}
      </div>
    </section>
  );
}

function Output({ node, report }: { node: string; report: Report }) {
  const openings = {
    filtered: "The job is filtered out here:",
    failed: "The job fails here:",
    skipped: "Skipped, because",
  };
  if (report.status !== "success") {
    return (
      <div className="notice" role="status" data-accent-color={report.status === "failed" ? "red" : "gray"}>
        {openings[report.status]} {report.reason}
      </div>
    );
  }
  return (
    <>
      <div className="spread small">
        <strong>Output of {node}</strong>
        <span className="muted">{sizeText(report.bytes!)}</span>
      </div>
      <CodeEditor language="json" label="Output" value={report.output!} />
    </>
  );
}
