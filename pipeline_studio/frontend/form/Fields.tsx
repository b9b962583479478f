// Draws the fields of a config model from its schema.
import { Button, Switch } from "@radix-ui/themes";
import { Plus, X } from "lucide-react";
import { useId, useRef, useState } from "react";
import { ToolButton } from "../ToolButton";
import { droppable } from "./arrivals";
import { BoardList } from "./BoardList";
import { ConditionValue } from "./ConditionValue";
import { Choice, CONTROLS as SIMPLE_CONTROLS } from "./controls";
import { LiquidEditor } from "./LiquidEditor";
import { LookupTable } from "./LookupTable";
import { ModelPicker } from "./ModelPicker";
import { Conditions, InputFields, OptionalNumber } from "./nodes/aiControls";
import { TagRules, Words } from "./nodes/TagRules";
import { PathPicker } from "./PathPicker";
import {
  type ControlProps,
  isObject,
  isShown,
  optionsOf,
  refusalOf,
  type Schema,
  simplified,
  type Values,
} from "./schema";
import { SchemaBuilder } from "./SchemaBuilder";

const CONTROLS: typeof SIMPLE_CONTROLS = {
  ...SIMPLE_CONTROLS,
  boards: BoardList,
  condition_value: ConditionValue,
  conditions: Conditions,
  input_fields: InputFields,
  optional_number: OptionalNumber,
  tag_rules: TagRules,
  words: Words,
  liquid: LiquidEditor,
  lookup: LookupTable,
  model: ModelPicker,
  path: PathPicker,
  schema: SchemaBuilder,
};

interface Props {
  schema: Schema;
  values: Values;
  onChange: (values: Values) => void;
  /** In a row of a list, help is a tooltip. */
  compact?: boolean;
}

export function Fields({ schema, values, onChange, compact }: Props) {
  const fields = schema.properties ?? {};
  const setAside = useRef<Values>({}); // a field that is shown again gets its value back
  const [opensAdvanced] = useState(() => Object.keys(values).some((name) => fields[name]?.advanced));

  function change(name: string, value: unknown) {
    const all = { ...setAside.current, ...values, [name]: value };
    const entries = Object.entries(all).filter(([key, each]) => each !== undefined && key in fields);
    // What the form does not show must not be saved, unseen.
    const isKept = ([key]: [string, unknown]) => isShown(fields[key], all) && !refusalOf(fields[key], all);
    setAside.current = Object.fromEntries(entries.filter((entry) => !isKept(entry)));
    onChange(Object.fromEntries(entries.filter(isKept)));
  }

  function drawn([name, field]: [string, Schema]) {
    const refusal = refusalOf(field, values);
    return (
      <Field
        key={name}
        schema={refusal ? { ...field, disabled: true, description: refusal } : field}
        value={values[name]}
        siblings={values}
        onChange={(value) => change(name, value)}
        compact={compact}
      />
    );
  }

  const shown = Object.entries(fields).filter(([, field]) => field.widget !== "hidden" && isShown(field, values));
  const advanced = shown.filter(([, field]) => field.advanced);
  return (
    <div className={compact ? "fields compact" : "fields"}>
      {shown.filter(([, field]) => !field.advanced).map(drawn)}
      {advanced.length > 0 && (
        <details className="group" open={opensAdvanced}>
          <summary>More settings</summary>
          <div className="fields">{advanced.map(drawn)}</div>
        </details>
      )}
    </div>
  );
}

function Field({ compact, ...rest }: Omit<ControlProps, "id"> & { compact?: boolean }) {
  const props = { ...rest, id: useId() };
  const { id, schema, value, onChange } = props;
  const help = !compact && schema.description && <p className="help">{schema.description}</p>;
  if (schema.widget === "variants") return <Variants {...props} />;
  if (schema.widget === "headers") return <Headers {...props} />;
  if (schema.properties && !schema.widget) return <Group {...props} />;
  if (schema.items?.properties && !schema.widget) return <Rows {...props} />;
  if (schema.type === "boolean" && !schema.nullable) {
    return (
      <div className="field">
        <label className="switch">
          <Switch
            size="1"
            checked={value ?? schema.default}
            onCheckedChange={(isOn) => onChange(isOn === schema.default ? undefined : isOn)}
          />
          {schema.title}
        </label>
        {help}
      </div>
    );
  }
  const Control =
    CONTROLS[schema.widget ?? ""] ?? (optionsOf(schema) ? Choice : (CONTROLS[schema.type ?? ""] ?? CONTROLS.json));
  return (
    <div className="field" title={compact ? schema.description : undefined}>
      <label htmlFor={id}>{schema.title}</label>
      <Control {...props} />
      {help}
    </div>
  );
}

function Group({ schema, value, onChange }: ControlProps) {
  const [startsOpen] = useState(Object.keys(value ?? {}).length > 0);
  return (
    <details className="group" open={startsOpen}>
      <summary>{schema.title}</summary>
      <p className="help">{schema.description}</p>
      <Fields
        schema={schema}
        values={isObject(value) ? value : {}}
        onChange={(values) => onChange(Object.keys(values).length ? values : undefined)}
      />
    </details>
  );
}

function Rows({ schema, value, onChange }: ControlProps) {
  const rows: Values[] = Array.isArray(value) ? value.map((row) => (isObject(row) ? row : {})) : [];
  const item = schema.items ?? {};
  const noun = item.title?.toLowerCase();
  const fields = item.properties ?? {};
  const pathField = Object.keys(fields).find((name) => fields[name].widget === "path") ?? "";
  const lastName = (path: string) => path.match(/[^.[\]"*]+/g)?.findLast((name) => !/^\d+$/.test(name));
  const addRowFor = (path: string) =>
    onChange([...rows, { [pathField]: path, ...("to" in fields && { to: lastName(path) }) }]);
  return (
    <fieldset className="rows" {...droppable(addRowFor)}>
      <legend>{schema.title}</legend>
      {rows.map((row, index) => (
        <fieldset className="row" key={`${index} of ${rows.length}`} aria-label={`${noun} ${index + 1}`}>
          <span className="row-number">{index + 1}</span>
          <Fields compact schema={item} values={row} onChange={(changed) => onChange(rows.with(index, changed))} />
          <ToolButton
            size="1"
            label={`Remove ${noun} ${index + 1}`}
            icon={X}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </fieldset>
      ))}
      <Button type="button" size="1" variant="soft" onClick={() => onChange([...rows, {}])}>
        <Plus size={14} /> Add {noun}
      </Button>
    </fieldset>
  );
}

const HEADER: Schema = {
  title: "Header",
  properties: {
    name: { type: "string", title: "Header name", placeholder: "Authorization" },
    value: { type: "string", title: "Secret value", format: "password" },
  },
};

/** An object of secrets, as rows. They are kept here too, as a row that has no name yet is not in the object. */
function Headers({ id, schema, value, onChange }: ControlProps) {
  const [rows, setRows] = useState<Values[]>(() =>
    Object.entries(value ?? {}).map(([name, value]) => ({ name, value })),
  );
  function change(changed: Values[]) {
    setRows(changed);
    const filled = changed.filter((row) => row.name || row.value);
    onChange(
      filled.length ? Object.fromEntries(filled.map((row) => [row.name?.trim() ?? "", row.value ?? ""])) : undefined,
    );
  }
  return <Rows id={id} schema={{ ...schema, items: HEADER }} value={rows} onChange={change} />;
}

/** A choice of type, and that type's own fields beside it in the same object. */
function Variants({ id, schema, value, onChange }: ControlProps) {
  const variants = schema.variants ?? {};
  const options = Object.entries(variants).map(([type, variant]) => ({ value: type, label: variant.title ?? type }));
  const { type, ...settings } = value;
  const variant = simplified(variants[type] ?? {});
  const typed = useRef<Record<string, Values>>({}); // by type, for switching back
  function switchTo(other: string) {
    typed.current[type] = value;
    onChange(typed.current[other] ?? { type: other });
  }
  return (
    <>
      {options.length > 1 && (
        <div className="field">
          <label htmlFor={id}>{schema.title}</label>
          <Choice id={id} schema={{ options }} value={type} onChange={switchTo} />
          <p className="help">{variant.description}</p>
        </div>
      )}
      <Fields key={type} schema={variant} values={settings} onChange={(changed) => onChange({ type, ...changed })} />
    </>
  );
}
