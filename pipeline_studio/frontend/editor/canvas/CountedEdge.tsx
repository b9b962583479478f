import { BaseEdge, type Edge, EdgeLabelRenderer, type EdgeProps, getBezierPath } from "@xyflow/react";
import type { Counts } from "../types";

export type CountedEdgeType = Edge<{ counts?: Counts }>;

const WORDS = { success: "passed", filtered: "filtered", failed: "failed", unasked: "not asked" };

/** An edge that can show what became of the sampled jobs at its source. */
export function CountedEdge(props: EdgeProps<CountedEdgeType>) {
  const [path, x, y] = getBezierPath(props);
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
