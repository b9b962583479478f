// Draws the fields of a config model from its schema.
import { Button, Switch } from "@radix-ui/themes";
import { Plus, X } from "lucide-react";
import { useId, useState } from "react";
import { ToolButton } from "../ToolButton";
import { droppable } from "./arrivals";
import { BoardList } from "./BoardList";
import { Choice, CONTROLS as SIMPLE_CONTROLS } from "./controls";
import { LiquidEditor } from "./LiquidEditor";
import { LookupTable } from "./LookupTable";
import { ModelPicker } from "./ModelPicker";
import { PathPicker } from "./PathPicker";
import { type ControlProps, isShown, optionsOf, refusalOf, type Schema, simplified, type Values } from "./schema";
import { SchemaBuilder } from "./SchemaBuilder";

const CONTROLS: typeof SIMPLE_CONTROLS = {
  ...SIMPLE_CONTROLS,
  boards: BoardList,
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
  function change(name: string, value: unknown) {
    const changed = { ...values, [name]: value };
    // What the form does not show must not stay behind, unseen.
    const isKept = ([key, each]: [string, unknown]) =>
      each !== undefined && key in fields && isShown(fields[key], changed) && !refusalOf(fields[key], changed);
    onChange(Object.fromEntries(Object.entries(changed).filter(isKept)));
  }
  return (
    <div className={compact ? "fields compact" : "fields"}>
      {Object.entries(fields)
        .filter(([, field]) => isShown(field, values))
        .map(([name, field]) => (
          <Field
            key={name}
            schema={
              refusalOf(field, values) ? { ...field, disabled: true, description: refusalOf(field, values) } : field
            }
            value={values[name]}
            siblings={values}
            onChange={(value) => change(name, value)}
            compact={compact}
          />
        ))}
    </div>
  );
}

function Field({ compact, ...rest }: Omit<ControlProps, "id"> & { compact?: boolean }) {
  const props = { ...rest, id: useId() };
  const { id, schema, value, onChange } = props;
  const help = !compact && schema.description && <p className="help">{schema.description}</p>;
  if (schema.widget === "variants") return <Variants {...props} />;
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
        values={value ?? {}}
        onChange={(values) => onChange(Object.keys(values).length ? values : undefined)}
      />
    </details>
  );
}

function Rows({ schema, value, onChange }: ControlProps) {
  const rows: Values[] = Array.isArray(value) ? value : [];
  const noun = schema.items!.title!.toLowerCase();
  const fields = schema.items!.properties!;
  const pathField = Object.keys(fields).find((name) => fields[name].widget === "path")!;
  const lastName = (path: string) => path.match(/[^.[\]"]+/g)!.findLast((name) => !/^\d+$/.test(name));
  const addRowFor = (path: string) =>
    onChange([...rows, { [pathField]: path, ...("to" in fields && { to: lastName(path) }) }]);
  return (
    <fieldset className="rows" {...droppable(addRowFor)}>
      <legend>{schema.title}</legend>
      {rows.map((row, index) => (
        <div className="row" key={index} role="group" aria-label={`${noun} ${index + 1}`}>
          <span className="row-number">{index + 1}</span>
          <Fields
            compact
            schema={schema.items!}
            values={row}
            onChange={(changed) => onChange(rows.with(index, changed))}
          />
          <ToolButton
            size="1"
            label={`Remove ${noun} ${index + 1}`}
            icon={X}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button type="button" size="1" variant="soft" onClick={() => onChange([...rows, {}])}>
        <Plus size={14} /> Add {noun}
      </Button>
    </fieldset>
  );
}

/** A choice of type, and that type's own fields beside it in the same object. */
function Variants({ id, schema, value, onChange }: ControlProps) {
  const variants = schema.variants!;
  const options = Object.entries(variants).map(([type, variant]) => ({ value: type, label: variant.title! }));
  const { type, ...settings } = value;
  const variant = simplified(variants[type] ?? {});
  return (
    <>
      {options.length > 1 && (
        <div className="field">
          <label htmlFor={id}>{schema.title}</label>
          <Choice id={id} schema={{ options }} value={type} onChange={(type) => onChange({ type })} />
          <p className="help">{variant.description}</p>
        </div>
      )}
      <Fields key={type} schema={variant} values={settings} onChange={(changed) => onChange({ type, ...changed })} />
    </>
  );
}
