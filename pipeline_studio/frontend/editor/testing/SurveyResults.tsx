import { Button } from "@radix-ui/themes";
import { Download } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { api } from "../../api";
import { useReply } from "../../api/useReply";
import { showError, useAction } from "../../page/actions";
import { Figures } from "../../page/Summary";
import { ScrollRegion } from "../../ScrollRegion";
import { counted } from "../../wording";
import { ResultsTable } from "./ResultsTable";
import { type Testing, useQuote } from "./useTrial";

interface Props {
  testing: Testing;
  onOpen: (job: number, node: string) => void;
  /** More buttons. */
  children: ReactNode;
}

export function SurveyResults({ testing: { request, survey, many }, onOpen, children }: Props) {
  const quote = useQuote(request, true, survey.calls_needed > 0 && survey);
  const surveyKey = useMemo(() => (survey.jobs ? String(Math.random()) : null), [survey]); // the table follows it
  const results = useReply(surveyKey, (signal) => api("post", "/editor/results", { body: request, signal }));
  const table = survey.jobs ? results.reply : undefined;
  const error = many.error ?? results.error?.message;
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
      <div className="survey-head">
        <p className="muted small">
          {survey.jobs
            ? `${table?.node ? `Output of ${table.node} for ` : ""}${counted(survey.jobs, "sampled job")}`
            : "Choose a feed or a source that has jobs."}
        </p>
        <Figures figures={figures} />
        {children}
        {table?.node && <CsvButton request={request} />}
      </div>
      {error && <p className="error-text">{error}</p>}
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
      {table?.node && <ResultsTable key={table.node} table={table} onOpen={(job) => onOpen(job, table.node)} />}
    </ScrollRegion>
  );
}

function CsvButton({ request }: Pick<Testing, "request">) {
  const { isBusy, run } = useAction();
  async function download() {
    const file = await run(() => api("post", "/editor/results/csv", { body: request })).catch(showError);
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: file.name }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <Button size="1" variant="soft" loading={isBusy} onClick={(event) => event.detail < 2 && download()}>
      <Download size={13} /> Download CSV
    </Button>
  );
}
