import { useContext, useState } from "react";
import { api } from "../api";
import { useReply } from "../api/useReply";
import { counted } from "../wording";
import { ArrivalsContext } from "./arrivals";
import { Combobox } from "./Combobox";
import { useValueText } from "./controls";
import type { ControlProps } from "./schema";

/** What a condition compares with. It suggests the values that the condition's field really has. */
export function ConditionValue(props: ControlProps) {
  const { request } = useContext(ArrivalsContext);
  const [text, setText] = useValueText(props);
  const [wasFocused, setFocused] = useState(false);
  const field: string | undefined = props.siblings?.field;
  const { reply, isCurrent } = useReply(wasFocused && request && field ? `${request.scope} ${field}` : null, (signal) =>
    api("post", "/editor/field-values", { params: { field: field ?? "" }, body: request, signal }),
  );
  const values = isCurrent ? (reply?.values ?? []) : [];
  return (
    <Combobox
      id={props.id}
      value={text}
      isList={/^(not_)?in$/.test(props.siblings?.operator)}
      suggestions={values.map(([value, jobs]) => ({ value, aside: counted(jobs, "job") }))}
      onFocus={() => setFocused(true)}
      onChange={setText}
    />
  );
}
