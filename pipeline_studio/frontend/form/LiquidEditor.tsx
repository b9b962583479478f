import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { EditorView, Text } from "@uiw/react-codemirror";
import { useContext, useEffect, useMemo, useRef, useState } from "react";
import { CodeEditor } from "../CodeEditor";
import { type Arrivals, ArrivalsContext, liquidPath, type Mark } from "./arrivals";
import type { ControlProps } from "./schema";

const TAGS =
  "assign break capture case continue else elsif endcapture endcase endfor endif endunless for if unless when";

function complete(context: CompletionContext, { fields, liquidFilters }: Arrivals): CompletionResult | null {
  const before = context.state.sliceDoc(Math.max(0, context.pos - 500), context.pos);
  const markup = /\{[{%](?:(?!\}\}|%\}|\{[{%]).)*$/s.exec(before)?.[0];
  const word = context.matchBefore(/[\w.[\]-]*/);
  if (!markup || !word) return null;
  const lead = markup.slice(0, markup.length - word.text.length).trimEnd();
  const words = (list: string[], type: string) => ({
    from: word.from,
    options: list.map((label) => ({ label, type })),
  });
  if (lead.endsWith("|")) return words(liquidFilters, "function");
  if (!word.text && !context.explicit) return null;
  if (/^\{%-?$/.test(lead)) return words(TAGS.split(" "), "keyword");
  const options = fields
    .filter(({ path }) => !path.includes("[*]"))
    .map(({ path, sample, percent }) => ({
      label: liquidPath(path),
      detail: `${percent}% · ${sample}`,
    }));
  return { from: word.from, options };
}

function underline(text: Text, { line: number, token, message, blocks }: Mark): Diagnostic {
  const line = text.line(Math.min(number, text.lines));
  const at = token ? line.text.indexOf(token) : -1;
  const from = line.from + (at < 0 ? line.text.length - line.text.trimStart().length : at);
  return {
    from,
    to: token && at >= 0 ? from + token.length : line.to,
    message,
    severity: blocks ? "error" : "warning",
  };
}

export function LiquidEditor({ schema, value, onChange }: ControlProps) {
  const arrivals = useContext(ArrivalsContext);
  const latest = useRef(arrivals);
  latest.current = arrivals;
  const [view, setView] = useState<EditorView>();
  const completion = useMemo(
    () => autocompletion({ icons: false, override: [(context) => complete(context, latest.current)] }),
    [],
  );

  useEffect(() => {
    view?.dispatch(
      setDiagnostics(
        view.state,
        arrivals.marks.map((mark) => underline(view.state.doc, mark)),
      ),
    );
  }, [view, arrivals.marks]);

  return (
    <CodeEditor
      language="liquid"
      label={schema.title ?? ""}
      value={String(value ?? "")}
      onChange={onChange}
      extensions={completion}
      onReady={setView}
    />
  );
}
