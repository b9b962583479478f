// What publishing would do.
import { Badge } from "@radix-ui/themes";
import type { Schemas } from "../../api";
import { Summary } from "../../page/Summary";
import { counted, digits } from "../../wording";
import { Differences } from "../testing/ValueView";

const KINDS = {
  changed: "Changed",
  added: "Added",
  removed: "Removed",
  failing: "Newly failing",
  unchanged: "Unchanged",
};
type Kind = keyof typeof KINDS;

export function Preview({
  preview,
  onOpenPin,
}: {
  preview: Schemas["PublishPreview"];
  onOpenPin: (id: number) => void;
}) {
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
              <button type="button" className="text-button" dir="auto" onClick={() => onOpenPin(pin.id)}>
                {pin.title}
              </button>{" "}
              {pin.status === "unasked"
                ? "needs an AI answer"
                : `${pin.status === "failed" ? "fails" : "is filtered out"} at ${pin.reason}`}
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

function Feed({
  feed,
  stored,
  compared,
  is_sample: isSample,
  counts,
  examples,
  warnings,
  estimate,
}: Schemas["FeedPreview"]) {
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
              {KINDS[kind as Kind]}
            </Badge>{" "}
            <bdi>{title}</bdi>
          </summary>
          {kind === "changed" ? <Differences differences={differences} /> : <p className="muted">{reason}</p>}
        </details>
      ))}
      {estimate && <strong className="small">AI, if every job is run again</strong>}
      {estimate && <Summary summary={estimate} />}
    </section>
  );
}
