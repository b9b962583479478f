import { api } from "../api";
import { useReply } from "../api/useReply";
import { Combobox } from "./Combobox";
import type { ControlProps } from "./schema";

export function ModelPicker({ id, value = "", onChange }: ControlProps) {
  const { reply, error } = useReply("models", (signal) => api("get", "/editor/models", { signal }));
  const models = error ? [] : reply;
  const chosen = models?.find((each) => each.id === value) ?? models?.find((each) => each.id === value.split(":")[0]);
  const warning =
    chosen?.warning ??
    (models?.length && value ? "The service does not list this model. It is retired or mistyped; choose another." : "");
  const suggestions = models?.map((each) => ({ value: each.id, detail: `${each.name} · ${each.price}` })) ?? [];
  return (
    <>
      <Combobox id={id} value={value} suggestions={suggestions} onChange={(model) => onChange(model || undefined)} />
      {chosen && <p className="help">{chosen.price}</p>}
      {models?.length === 0 && <p className="help">The list of models cannot be reached, so type the model's id.</p>}
      {warning && <p className="small error-text">{warning}</p>}
    </>
  );
}
