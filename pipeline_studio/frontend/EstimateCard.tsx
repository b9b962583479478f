import { fromJson } from "./api";

export interface Estimate {
  figures: Record<string, string>;
  note: string;
  warning: string;
}

/** What web/estimate_wording.py makes of an estimate, as an object or as its JSON. */
export function EstimateCard({ estimate }: { estimate: Estimate | string }) {
  if (!estimate) return null;
  const { figures, note, warning }: Estimate = typeof estimate === "string" ? fromJson(estimate) : estimate;
  return (
    <section className="stack tight estimate" aria-label="AI estimate">
      <dl className="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <p className="help">{note}</p>
      {warning && (
        <div className="notice" data-accent-color="amber">
          {warning}
        </div>
      )}
    </section>
  );
}
