import { Button } from "@radix-ui/themes";
import { counted } from "../../wording";
import type { Graph } from "../types";
import { type Testing, useQuote } from "./useTrial";

interface Props {
  graph: Graph;
  testing: Testing;
  onOpen: (job: number, node: string) => void;
}

export function SurveyResults({ graph, testing: { request, survey, many }, onOpen }: Props) {
  const total = (status: "filtered" | "unasked") =>
    Object.values(survey.statuses).reduce((sum, counts) => sum + (counts[status] ?? 0), 0);
  const quote = useQuote(request, true, total("unasked") > 0 && survey);
  const output = graph.nodes.find((node) => node.type === "output");
  const figures = {
    "Reach Output": survey.statuses[output?.id ?? ""]?.success ?? 0,
    Filtered: total("filtered"),
    Failed: new Set(survey.failures.flatMap((group) => group.jobs.map(([id]) => id))).size,
  };
  return (
    <div className="pane survey" role="region" aria-label="Results on the sample" tabIndex={0}>
      <p className="muted small">
        {survey.jobs
          ? `${counted(survey.jobs, "job")} from all over the feed or source. The counts follow your edits.`
          : "Choose a feed or a source that has jobs."}
      </p>
      <dl className="figures">
        {Object.entries(figures).map(([name, count]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{count}</dd>
          </div>
        ))}
      </dl>
      {total("unasked") > 0 && (
        <div className="notice banner" data-accent-color="violet">
          <span>
            No answer is saved for {counted(total("unasked"), "prompt")}. A job with none stops at the AI node.{" "}
            {quote && <strong>Cost: {quote.price}.</strong>}
          </span>
          <Button
            size="1"
            loading={many.isPaying}
            disabled={many.isPaying || !quote}
            onClick={() => many.ask(quote?.ceiling)}
          >
            Make the paid calls
          </Button>
        </div>
      )}
      {survey.failures.map(({ node, reason, jobs }, index) => (
        <details key={node + reason} className="notice" data-accent-color="red" open={index === 0}>
          <summary>
            <strong>
              {jobs.length} at {node}:
            </strong>{" "}
            {reason}
          </summary>
          <div className="chips">
            {jobs.map(([id, title]) => (
              <button key={id} className="chip" dir="auto" onClick={() => onOpen(id, node)}>
                {title}
              </button>
            ))}
          </div>
        </details>
      ))}
    </div>
  );
}
