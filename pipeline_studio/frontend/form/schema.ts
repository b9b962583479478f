// The JSON Schema that pydantic makes of a config model, with the hints of `common.settings.widget`.
import { toJson } from "../api";

// biome-ignore lint/suspicious/noExplicitAny: only the schema, as the page runs, knows a setting's type
export type Value = any;
export type Values = Record<string, Value>;

export interface Option {
  value: unknown;
  label: string;
  disabled?: boolean;
}

export interface Schema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  format?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  $ref?: string;
  $defs?: Record<string, Schema>;
  nullable?: boolean;
  widget?: string;
  placeholder?: string;
  options?: Option[];
  /** For checkboxes whose order matters: what it decides. */
  order_help?: string;
  variants?: Record<string, Schema>;
  hidden_when?: Record<string, unknown[]>;
  /** By the type of the form's destination, why this choice cannot be made. */
  refusals?: Record<string, string>;
  disabled?: boolean;
  advanced?: boolean;
  shown_with?: string;
  shown_without?: string;
}

export interface ControlProps {
  id: string;
  schema: Schema;
  value: Value;
  /** The values of all the fields around this one. */
  siblings?: Values;
  /** `undefined` leaves the setting out, so that its default applies. */
  onChange: (value: Value) => void;
}

/** The schema with references followed, and "this or null" turned into `nullable`. */
export function simplified(schema: Schema, definitions = schema.$defs ?? {}): Schema {
  const { $ref, anyOf, ...own } = schema;
  const inner = $ref ? definitions[$ref.slice($ref.lastIndexOf("/") + 1)] : anyOf?.find((each) => each.type !== "null");
  const whole = { ...(inner && simplified(inner, definitions)), ...own };
  if (anyOf?.some((each) => each.type === "null")) whole.nullable = true;
  if (own.items) whole.items = simplified(own.items, definitions);
  if (own.properties) {
    const fields = Object.entries(own.properties).map(([name, field]) => [name, simplified(field, definitions)]);
    whole.properties = Object.fromEntries(fields);
  }
  return whole;
}

export function isShown(field: Schema, values: Values): boolean {
  if (field.shown_with) return Boolean(values[field.shown_with]);
  if (field.shown_without) return !values[field.shown_without];
  return !Object.entries(field.hidden_when ?? {}).some(([name, hiding]) => hiding.includes(values[name]));
}

export const refusalOf = (field: Schema, values: Values): string | undefined =>
  field.refusals?.[values.destination?.type];

export function optionsOf(schema: Schema): Option[] | undefined {
  const unset = schema.nullable ? [{ value: undefined, label: schema.placeholder ?? "Any" }] : [];
  if (schema.options) return schema.options;
  if (schema.enum) return [...unset, ...schema.enum.map((value) => ({ value, label: value.replaceAll("_", " ") }))];
  if (schema.type === "boolean" && schema.nullable) {
    return [...unset, { value: true, label: "Yes" }, { value: false, label: "No" }];
  }
}

export const isObject = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** `theirs`, with what the user changed between `base` and `mine`. */
export function rebased(base: Value, mine: Value, theirs: Value): Value {
  if (toJson(base) === toJson(mine)) return theirs;
  if (![base, mine, theirs].every((each) => isObject(each) && each.type === mine?.type)) return mine;
  const names = Object.keys({ ...theirs, ...mine });
  const entries = names.map((name) => [name, rebased(base[name], mine[name], theirs[name])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
