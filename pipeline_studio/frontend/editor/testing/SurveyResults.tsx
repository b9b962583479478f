import { Button } from "@radix-ui/themes";
import { Figures } from "../../page/Summary";
import { ScrollRegion } from "../../ScrollRegion";
import { counted } from "../../wording";
import { type Testing, useQuote } from "./useTrial";

interface Props {
  testing: Testing;
  onOpen: (job: number, node: string) => void;
}

export function SurveyResults({ testing: { request, survey, many }, onOpen }: Props) {
  const quote = useQuote(request, true, survey.calls_needed > 0 && survey);
  const { success = 0, filtered = 0, failed = 0, unasked, skipped } = survey.outcomes;
  const figures = {
    "Reach Output": success,
    Filtered: filtered,
    Failed: failed,
    ...(unasked && { "Need an AI call": unasked }),
    ...(skipped && { "Not run": skipped }),
  };
  return (
    <ScrollRegion className="pane survey" label="Results on the sample">
      <p className="muted small">
        {survey.jobs
          ? `${counted(survey.jobs, "job")} from all over the feed or source. The counts follow your edits.`
          : "Choose a feed or a source that has jobs."}
      </p>
      <Figures figures={figures} />
      {survey.calls_needed > 0 && (
        <div className="notice banner" data-accent-color="violet">
          <span>
            No answer is saved for {counted(survey.calls_needed, "job")}. A job with none stops at the AI node.{" "}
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
            {jobs.map(({ key, title }) => (
              <button key={key} type="button" className="chip" dir="auto" onClick={() => onOpen(Number(key), node)}>
                {title}
              </button>
            ))}
          </div>
        </details>
      ))}
    </ScrollRegion>
  );
}
