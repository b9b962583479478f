// What publishing would do, as web/api/pipeline_routes.py tells it.
import { Badge } from "@radix-ui/themes";
import { type Estimate, EstimateCard } from "../../EstimateCard";
import { counted, digits } from "../../wording";
import { Differences } from "../testing/ValueView";
import type { Difference } from "../types";

const KINDS = {
  changed: "Changed",
  added: "Added",
  removed: "Removed",
  failing: "Newly failing",
  unchanged: "Unchanged",
};
type Kind = keyof typeof KINDS;

interface FeedPreview {
  feed: string;
  stored: number;
  compared: number;
  isSample: boolean;
  counts: Partial<Record<Kind | "unasked", number>>;
  examples: { kind: Kind; title: string; reason: string; differences: Difference[] }[];
  warnings: string[];
  estimate: Estimate | null;
}

export interface PreviewData {
  feeds: FeedPreview[];
  pins: { id: number; title: string; status: string; reason: string }[];
}

export function Preview({ preview, onOpenPin }: { preview: PreviewData; onOpenPin: (id: number) => void }) {
  const notPassing = preview.pins.filter((pin) => pin.status !== "success");
  const isFailing = notPassing.some((pin) => pin.status === "failed");
  return (
    <div className="stack">
      {preview.pins.length > 0 && (
        <section
          className="notice"
          aria-label="Pinned jobs"
          data-accent-color={isFailing ? "red" : notPassing.length ? "gray" : "green"}
        >
          <strong>
            {preview.pins.length - notPassing.length} of {preview.pins.length} pinned jobs reach Output
          </strong>
          {notPassing.map((pin) => (
            <p key={pin.id}>
              <button className="text-button" dir="auto" onClick={() => onOpenPin(pin.id)}>
                {pin.title}
              </button>{" "}
              {pin.status === "unasked" ? "needs an AI answer" : `is ${pin.status} at ${pin.reason}`}
            </p>
          ))}
        </section>
      )}
      {preview.feeds.map((feed) => (
        <Feed key={feed.feed} {...feed} />
      ))}
    </div>
  );
}

function Feed({ feed, stored, compared, isSample, counts, examples, warnings, estimate }: FeedPreview) {
  return (
    <section className="stack tight" aria-label={`Feed ${feed}`}>
      <div className="spread">
        <h2>{feed}</h2>
        <span className="muted small">
          {isSample ? `In a sample of ${digits(compared)} of its ` : "In its "}
          {counted(isSample ? stored : compared, "job")}, once they are run again
        </span>
      </div>
      {warnings.length > 0 && (
        <div className="notice" data-accent-color="amber" role="alert">
          <strong>Searches, filters or sorting on your site may break</strong>
          <ul>
            {warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        </div>
      )}
      <dl className="figures">
        {(Object.keys(KINDS) as Kind[]).map((kind) => (
          <div key={kind} data-kind={kind}>
            <dt>{KINDS[kind]}</dt>
            <dd className={counts[kind] && (kind === "failing" || kind === "removed") ? "error-text" : ""}>
              {counts[kind] ?? 0}
            </dd>
          </div>
        ))}
      </dl>
      {counts.unasked && (
        <p className="help">{counts.unasked} more cannot be compared until the model has been asked.</p>
      )}
      {examples.map(({ kind, title, reason, differences }, index) => (
        <details
          key={index}
          className="small example"
          open={examples.findIndex((each) => each.kind === kind) === index}
        >
          <summary>
            <Badge highContrast color={kind === "failing" || kind === "removed" ? "red" : "gray"}>
              {KINDS[kind]}
            </Badge>{" "}
            <bdi>{title}</bdi>
          </summary>
          {kind === "changed" ? <Differences differences={differences} /> : <p className="muted">{reason}</p>}
        </details>
      ))}
      {estimate && <strong className="small">AI, if every job is run again</strong>}
      {estimate && <EstimateCard estimate={estimate} />}
    </section>
  );
}
