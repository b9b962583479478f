import { useContext } from "react";
import { ArrivalsContext, droppable } from "./arrivals";
import { Combobox } from "./Combobox";
import type { ControlProps } from "./schema";

export function PathPicker({ id, schema, value, onChange }: ControlProps) {
  const { fields } = useContext(ArrivalsContext);
  const suggestions = fields.map(({ path, sample, percent }) => ({
    value: path,
    aside: `${percent}% filled`,
    detail: sample,
  }));
  return (
    <div {...droppable(onChange)}>
      <Combobox
        id={id}
        value={String(value ?? "")}
        placeholder={String(schema.default ?? "")}
        suggestions={suggestions}
        onChange={(path) => onChange(path || undefined)}
      />
    </div>
  );
}
