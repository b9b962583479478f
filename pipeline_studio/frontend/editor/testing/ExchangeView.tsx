import type { Schemas } from "../../api";
import { CodeEditor } from "../../CodeEditor";

/** What an AI node sent and got. */
export function ExchangeView({ exchange }: { exchange: Schemas["AiCall"] }) {
  const texts = { "Rendered prompt": exchange.prompt, "Raw answer": exchange.raw };
  return (
    <div className="exchange small">
      {exchange.facts && <p className="muted">{exchange.facts}</p>}
      {Object.entries(texts).map(
        ([label, text]) =>
          text && (
            <details key={label}>
              <summary>{label}</summary>
              <CodeEditor language="text" label={label} value={text} />
            </details>
          ),
      )}
    </div>
  );
}
