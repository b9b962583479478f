// The AI node's own controls.
import { Button } from "@radix-ui/themes";
import { Plus } from "lucide-react";
import { useContext } from "react";
import { api, toJson } from "../../api";
import { useReply } from "../../api/useReply";
import { sizeText } from "../../wording";
import { ArrivalsContext, droppable } from "../arrivals";
import { Lines, Value } from "../controls";
import { Fields } from "../Fields";
import { type ControlProps, isObject, type Values } from "../schema";

const PAUSE_MS = 400;

/** The fields to send. While the node sends whole jobs, it offers a short list in one click. */
export function InputFields(props: ControlProps) {
  const { value, siblings, onChange } = props;
  const fields: string[] = Array.isArray(value) ? value : [];
  const { request } = useContext(ArrivalsContext);
  const { reply: lean } = useReply(
    request && !fields.length ? toJson([siblings, request.scope, request.graph.edges]) : null,
    (signal) => api("post", "/editor/lean-prompt", { body: request, signal }),
    PAUSE_MS,
  );
  return (
    <div className="stack tight" {...droppable((path) => onChange([...new Set([...fields, path])]))}>
      {!fields.length && lean && lean.fields.length > 0 && (
        <div className="notice" data-accent-color="violet">
          <p>
            Each call sends the whole job, {sizeText(lean.bytes_now)} on average. With only {lean.fields.join(", ")} it
            is {sizeText(lean.bytes_then)}, and changes to other fields cost nothing. Answers that are saved for whole
            jobs would not be reused.
          </p>
          <Button type="button" size="1" onClick={() => onChange(lean.fields)}>
            Send only these fields
          </Button>
        </div>
      )}
      <Lines {...props} schema={{ ...props.schema, placeholder: "All of them, or one per line" }} />
    </div>
  );
}

/** A Filter's settings. A file may give only the list of conditions. */
export function Conditions({ id, schema, value, onChange }: ControlProps) {
  const values: Values = Array.isArray(value) ? { conditions: value } : isObject(value) ? value : {};
  if (!values.conditions?.length) {
    return (
      <Button
        id={id}
        type="button"
        size="1"
        variant="soft"
        className="add-condition"
        onClick={() => onChange({ conditions: [{}] })}
      >
        <Plus size={14} /> Add condition
      </Button>
    );
  }
  return (
    <Fields
      schema={schema}
      values={values}
      onChange={(changed) => onChange(changed.conditions?.length ? changed : undefined)}
    />
  );
}

/** A number that has a default, and is null when the box is emptied. */
export function OptionalNumber(props: ControlProps) {
  const { schema, value, onChange } = props;
  const shown = value === undefined ? schema.default : (value ?? undefined);
  return (
    <Value
      {...props}
      value={shown}
      onChange={(typed) => onChange(typed === schema.default ? undefined : (typed ?? null))}
    />
  );
}
