// Which of a record's fields each job field is read from. A choice here corrects the automatic one.
import { useId, useState } from "react";
import type { Schemas } from "../api";
import type { Values } from "../form/schema";
import { Notice } from "../page/Summary";
import { JobCards } from "./JobCards";

type Corrections = Record<string, string | null>;

// A select's values. A path has "=" before it.
const AUTOMATIC = "auto";
const EMPTY = "empty";
const SAMPLE_LENGTH = 40;

interface Props {
  mapping: Schemas["MappingPreview"];
  source: Values;
  onChange: (changed: Values) => void;
}

export function Mapping({ mapping, source, onChange }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const corrections: Corrections = typeof source.fields === "object" ? source.fields : {};
  const shown = mapping.fields.filter((field) => showsAll || field.is_main || field.name in corrections);

  function correct(name: string, choice: string) {
    const { [name]: _, ...others } = corrections;
    const changed = choice === AUTOMATIC ? others : { ...others, [name]: choice === EMPTY ? null : choice.slice(1) };
    onChange({ fields: Object.keys(changed).length ? changed : "auto" });
  }

  return (
    <>
      <JobCards cards={mapping.cards} />
      {(mapping.ambiguous_date || source.date_order) && (
        <DateOrder
          example={mapping.ambiguous_date}
          value={source.date_order}
          onChange={(date_order) => onChange({ date_order })}
        />
      )}
      <ul className="mapped-fields" aria-label="Job fields">
        <li aria-hidden>
          <span>Job field</span>
          <span>Read from</span>
          <span>Filled</span>
          <span>Values</span>
        </li>
        {shown.map((field) => (
          <FieldRow
            key={field.name}
            field={field}
            options={mapping.record_fields}
            path={corrections[field.name]}
            onChoose={(choice) => correct(field.name, choice)}
          />
        ))}
      </ul>
      {(showsAll || shown.length < mapping.fields.length) && (
        <button type="button" className="text-button small" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer fields" : "Show all fields"}
        </button>
      )}
    </>
  );
}

interface RowProps {
  field: Schemas["MappedField"];
  options: Schemas["RecordField"][];
  /** Null leaves the field empty. */
  path?: string | null;
  onChoose: (choice: string) => void;
}

function FieldRow({ field, options, path, onChoose }: RowProps) {
  const id = useId();
  const found = field.origin ? `Automatic: ${field.origin}` : field.percent ? "Automatic" : "Not found";
  const isListed = !path || options.some((each) => each.path === path);
  const samples = field.samples.join(" · ");
  return (
    <li>
      <label htmlFor={id}>{field.label}</label>
      <select
        id={id}
        data-chosen={path !== undefined}
        value={path === undefined ? AUTOMATIC : path === null ? EMPTY : `=${path}`}
        onChange={(event) => onChoose(event.target.value)}
      >
        <option value={AUTOMATIC}>{path === undefined ? found : "Automatic"}</option>
        <option value={EMPTY}>Leave empty</option>
        {!isListed && <option value={`=${path}`}>{path}</option>}
        {options.map((each) => (
          <option key={each.path} value={`=${each.path}`}>
            {each.path === path || !each.sample ? each.path : `${each.path} (${each.sample.slice(0, SAMPLE_LENGTH)})`}
          </option>
        ))}
      </select>
      <div className="fill-rate">
        <span>
          <i style={{ width: `${field.percent}%` }} />
        </span>
        {field.percent}%
      </div>
      <span className="muted small clipped" title={samples} dir="auto">
        {samples}
      </span>
    </li>
  );
}

function DateOrder(props: { example: string; value?: string; onChange: (order?: string) => void }) {
  const isOpen = props.example && !props.value;
  return (
    <Notice color={isOpen ? "amber" : "gray"}>
      {isOpen ? `Which comes first in ${props.example}? Until you say, such dates are left empty.` : "Date order"}
      <select
        aria-label="Date order"
        value={props.value ?? ""}
        onChange={(event) => props.onChange(event.target.value || undefined)}
      >
        <option value="">Not chosen</option>
        <option value="day-first">Day first: 31/12</option>
        <option value="month-first">Month first: 12/31</option>
      </select>
    </Notice>
  );
}
