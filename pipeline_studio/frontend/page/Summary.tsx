import type { ReactNode } from "react";
import type { Schemas } from "../api";

export function Figures({ figures }: { figures: Record<string, ReactNode> }) {
  return (
    <dl className="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Notice({ color, children }: { color: string; children: ReactNode }) {
  return (
    <div className="notice" data-accent-color={color} role={color === "red" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Summary({ summary: { figures, notes, examples, warnings } }: { summary: Schemas["Summary"] }) {
  return (
    <div className="stack tight summary">
      {Object.keys(figures).length > 0 && <Figures figures={figures} />}
      {notes.length > 0 && <p className="help">{notes.join(" ")}</p>}
      {examples.length > 0 && (
        <ul className="examples small" aria-label="Examples">
          {[...new Set(examples)].map((example) => (
            <li key={example}>
              <bdi>{example}</bdi>
            </li>
          ))}
        </ul>
      )}
      {warnings.map((warning) => (
        <Notice key={warning} color="amber">
          {warning}
        </Notice>
      ))}
    </div>
  );
}
