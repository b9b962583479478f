// A Tagger's rules, each with the number of real jobs that it labels.
import { Button, TextField } from "@radix-ui/themes";
import { ArrowUp, Plus, X } from "lucide-react";
import { useContext } from "react";
import { api, type Schemas, toJson } from "../../api";
import { useReply } from "../../api/useReply";
import { ToolButton } from "../../ToolButton";
import { counted, digits } from "../../wording";
import { ArrivalsContext } from "../arrivals";
import { useText } from "../controls";
import { Fields } from "../Fields";
import { type ControlProps, isObject, type Values } from "../schema";

const PAUSE_MS = 300;
const LABELS_SHOWN = 30;

export function TagRules({ id, schema, value, siblings, onChange }: ControlProps) {
  const rules: Values[] = Array.isArray(value) ? value.map((rule) => (isObject(rule) ? rule : {})) : [];
  const { request } = useContext(ArrivalsContext);
  const { reply: counts, isCurrent } = useReply(
    request ? toJson([siblings, request.scope, request.graph.edges]) : null,
    (signal) => api("post", "/editor/rule-counts", { body: request, signal }),
    PAUSE_MS,
  );
  const change = (changed: Values[]) => onChange(changed.length ? changed : undefined);
  const own = counts?.rules.length === rules.length ? counts.rules : [];
  return (
    <fieldset id={id} className="rows tag-rules" aria-label={schema.title} aria-busy={!isCurrent}>
      {rules.map((rule, at) => (
        <fieldset className="row" key={`${at} of ${rules.length}`} aria-label={`rule ${at + 1}`}>
          <span className="row-number">{at + 1}</span>
          <Fields
            compact
            schema={schema.items ?? {}}
            values={rule}
            onChange={(changed) => change(rules.with(at, changed))}
          />
          <div className="rule-actions">
            <ToolButton
              size="1"
              label={`Remove rule ${at + 1}`}
              icon={X}
              onClick={() => change(rules.toSpliced(at, 1))}
            />
            {at > 0 && (
              <ToolButton
                size="1"
                label={`Move rule ${at + 1} up`}
                icon={ArrowUp}
                onClick={() => change(rules.toSpliced(at - 1, 2, rule, rules[at - 1]))}
              />
            )}
          </div>
          {own[at] != null && counts?.jobs ? <span className="rule-count small">{counted(own[at], "job")}</span> : null}
        </fieldset>
      ))}
      <Button type="button" size="1" variant="soft" onClick={() => change([...rules, {}])}>
        <Plus size={14} /> Add rule
      </Button>
      {counts && counts.jobs > 0 && (
        <Counts counts={counts} onAdd={(title) => change([...rules, { words: [title] }])} />
      )}
    </fieldset>
  );
}

function Counts({ counts, onAdd }: { counts: Schemas["RuleCounts"]; onAdd: (title: string) => void }) {
  const { jobs, labels, uncaught, uncaught_titles } = counts;
  return (
    <div className="stack tight small tag-counts">
      <strong>
        {digits(jobs - uncaught)} of {counted(jobs, "sampled job")} get a label
      </strong>
      <ul className="chips" aria-label="Jobs for each label">
        {labels.slice(0, LABELS_SHOWN).map(([label, count]) => (
          <li key={label} className="chip">
            <bdi>{label}</bdi> <span className="muted">{digits(count)}</span>
          </li>
        ))}
        {labels.length > LABELS_SHOWN && <li className="muted">and {labels.length - LABELS_SHOWN} more</li>}
      </ul>
      {uncaught_titles.length > 0 && (
        <>
          <p>
            <strong>Most common titles that no rule caught.</strong> Click one to start a rule.
          </p>
          <fieldset className="value-counts" aria-label="Titles that no rule caught">
            {uncaught_titles.map(([title, count]) => (
              <button key={title} type="button" onClick={() => onAdd(title.split(/[,(]/)[0].trim() || title)}>
                <bdi className="clipped">{title}</bdi> <span className="muted">{digits(count)}</span>
              </button>
            ))}
          </fieldset>
        </>
      )}
    </div>
  );
}

/** A list of words, typed with commas. */
export function Words(props: ControlProps) {
  const [text, setText] = useText(
    props,
    (words) => [words].flat().join(", "),
    (typed) => typed.split(",").flatMap((word) => word.trim() || []),
  );
  return (
    <TextField.Root
      id={props.id}
      spellCheck={false}
      placeholder={props.schema.placeholder}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}
