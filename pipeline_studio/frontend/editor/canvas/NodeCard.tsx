import { Handle, type Node, type NodeProps, Position, useViewportStore } from "@xyflow/react";
import { Check, CircleMinus, Funnel, Lightbulb, TriangleAlert, X } from "lucide-react";
import { memo } from "react";
import type { NodeType, Problem, Report } from "../types";

export type CardNode = Node<{ kind: NodeType; summary?: string; problems: Problem[]; report?: Report }>;

const SMALLEST_READABLE_ZOOM = 0.65;
const STATUS_ICONS = { success: Check, filtered: Funnel, failed: X, skipped: CircleMinus, unasked: CircleMinus };

function timeText(ms: number): string {
  if (ms < 0.1) return "<0.1 ms";
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function ReportTag({ report }: { report: Report }) {
  const Icon = STATUS_ICONS[report.status];
  return (
    <span className="report-tag" data-status={report.status}>
      <Icon size={12} aria-label={report.status === "success" ? "success" : undefined} />
      {report.status === "success" ? timeText(report.seconds * 1000) : report.status.replace("unasked", "not asked")}
    </span>
  );
}

export function TypeIcon({ kind }: { kind: NodeType }) {
  return (
    <span className="type-icon" data-node-type={kind.type}>
      {kind.icon}
    </span>
  );
}

export const NodeCard = memo(({ id, data: { kind, summary, problems, report } }: NodeProps<CardNode>) => {
  const problem = problems.find((each) => each.blocks);
  const hint = problems.find((each) => !each.blocks);
  const isFar = useViewportStore((view) => view.transform[2] < SMALLEST_READABLE_ZOOM);
  return (
    <div className="node-card" data-invalid={Boolean(problem)} data-far={isFar}>
      {kind.handles.map((handle, index) => (
        <Handle
          key={handle}
          id={handle}
          type="target"
          position={Position.Left}
          style={{ top: `${((index + 1) * 100) / (kind.handles.length + 1)}%` }}
        >
          {handle && <span className="handle-label">{handle}</span>}
        </Handle>
      ))}
      <div className="node-head">
        <TypeIcon kind={kind} />
        <div>
          <strong>{kind.label}</strong>
          <span className="muted">{id}</span>
        </div>
        {hint && <Lightbulb size={14} className="node-hint" role="img" aria-label={hint.message} />}
      </div>
      <div className="node-foot" title={(problem ?? hint)?.message ?? summary}>
        {problem ? (
          <span className="error-text">
            <TriangleAlert size={12} /> {problem.message}
          </span>
        ) : (
          <span className="muted">{summary}</span>
        )}
        {report && !problem && <ReportTag report={report} />}
      </div>
      {kind.type !== "output" && <Handle type="source" position={Position.Right} />}
    </div>
  );
});
