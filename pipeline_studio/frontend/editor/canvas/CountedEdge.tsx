import {
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  getSmoothStepPath,
} from "@xyflow/react";
import { ROW } from "../edits";
import type { Counts } from "../types";

export type CountedEdgeType = Edge<{ counts?: Counts }>;

const WORDS = { success: "passed", filtered: "filtered", failed: "failed", unasked: "not asked" };

/** An edge that can show what became of the sampled jobs at its source. */
export function CountedEdge(props: EdgeProps<CountedEdgeType>) {
  // An edge back to the start of the next row runs through the gap above that row.
  const isWrapping = props.targetX < props.sourceX && props.targetY > props.sourceY + ROW / 2;
  const [path, x, y] = isWrapping
    ? getSmoothStepPath({ ...props, centerY: props.targetY - ROW / 2, borderRadius: 14 })
    : getBezierPath(props);
  const counts = props.data?.counts;
  const shown = (Object.keys(WORDS) as (keyof typeof WORDS)[]).filter(
    (status) => status === "success" || counts?.[status],
  );
  return (
    <>
      <BaseEdge path={path} interactionWidth={40} />
      {counts && (
        <EdgeLabelRenderer>
          <div
            className="edge-counts"
            data-source={props.source}
            style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
          >
            {shown.map((status) => (
              <span key={status} data-status={status}>
                {counts[status] ?? 0} {WORDS[status]}
              </span>
            ))}
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
