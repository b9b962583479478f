// A control for each kind of single setting.
import { Checkbox, Select, Spinner, TextArea, TextField } from "@radix-ui/themes";
import { ArrowUp, FileCheck, Upload } from "lucide-react";
import { type ComponentType, createContext, useContext, useRef, useState } from "react";
import { api, fromJson, toJson } from "../api";
import { CodeEditor } from "../CodeEditor";
import { takeFile } from "../page/files";
import { isRepeatClick } from "../page/QuestionDialog";
import { ToolButton } from "../ToolButton";
import { type ControlProps, optionsOf, type Value as Setting } from "./schema";

/** Lets an upload hold back its form's submit button. */
export const UploadingContext = createContext<(isUploading: boolean) => void>(() => {});

/** Text that stands for a value. What is typed stays as typed, unless the value changes from elsewhere. */
export function useText(
  { value, onChange }: Pick<ControlProps, "value" | "onChange">,
  show: (value: Setting) => string,
  read: (text: string) => unknown,
) {
  const [typed, setTyped] = useState<{ text: string; value: string }>();
  const text = typed?.value === toJson(value) ? typed.text : value === undefined ? "" : show(value);
  const setText = (text: string) => {
    const value = text === "" ? undefined : read(text);
    setTyped({ text, value: toJson(value) });
    onChange(value);
  };
  return [text, setText] as const;
}

function jsonOrText(text: string): unknown {
  try {
    return fromJson(text);
  } catch {
    return text;
  }
}

/** A number stays text if reading it would change its spelling, as with the version 3.10. */
function readValue(text: string): unknown {
  const value = jsonOrText(text);
  return typeof value === "number" && toJson(value) !== text.trim() ? text : value;
}

const showValue = (value: unknown) =>
  typeof value === "string" && value && readValue(value) === value ? value : toJson(value);

export function useValueText(props: ControlProps) {
  const isNumber = props.schema.type === "number" || props.schema.type === "integer";
  return useText(props, showValue, isNumber ? jsonOrText : readValue);
}

export function Text({ id, schema, value, onChange }: ControlProps) {
  const isSecret = schema.format === "password";
  return (
    <TextField.Root
      id={id}
      type={isSecret ? "password" : "text"}
      autoComplete={isSecret ? "new-password" : "off"}
      spellCheck={false}
      placeholder={schema.placeholder}
      value={value ?? ""}
      onFocus={(event) => isSecret && event.target.select()}
      onChange={(event) => onChange(event.target.value || undefined)}
    />
  );
}

/** Any JSON value: `42` is a number, `true` a boolean, and what is not JSON is text. */
export function Value(props: ControlProps) {
  const [text, setText] = useValueText(props);
  const placeholder = props.schema.placeholder ?? (props.schema.default == null ? "" : toJson(props.schema.default));
  return (
    <TextField.Root
      id={props.id}
      placeholder={placeholder}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}

export function Lines(props: ControlProps) {
  const show = (lines: unknown) =>
    [lines]
      .flat()
      .map((line) => (typeof line === "string" ? line : toJson(line)))
      .join("\n");
  const read = (text: string) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const [text, setText] = useText(props, show, read);
  const placeholder = props.schema.placeholder ?? (show(props.schema.default ?? []) || "One per line");
  return (
    <TextArea
      id={props.id}
      rows={2}
      placeholder={placeholder}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}

/** Text that is not JSON is kept as text, so the draft holds it and validation points at it. */
export function Json(props: ControlProps) {
  const [text, setText] = useText(props, (value) => (typeof value === "string" ? value : toJson(value, 2)), jsonOrText);
  return (
    <CodeEditor language="json" label={props.schema.title ?? ""} placeholder="{}" value={text} onChange={setText} />
  );
}

function Prompt({ schema, value, onChange }: ControlProps) {
  return <CodeEditor language="text" label={schema.title ?? ""} value={String(value ?? "")} onChange={onChange} />;
}

export function Choice({ id, schema, value, onChange }: ControlProps) {
  const options = optionsOf(schema) ?? [];
  const current = value === undefined ? schema.default : value; // null is a choice of its own
  const chosen = options.findIndex((option) => (option.value ?? null) === (current ?? null));
  return (
    <Select.Root
      disabled={schema.disabled}
      value={chosen < 0 ? "" : String(chosen)}
      onValueChange={(index) => index && onChange(options[Number(index)].value)}
    >
      <Select.Trigger id={id} placeholder={String(value ?? "Choose")} />
      <Select.Content position="popper">
        {options.map((option, index) => (
          <Select.Item key={option.label} value={String(index)} disabled={option.disabled}>
            {option.label}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  );
}

const LONG_LIST = 8;

function Checkboxes({ id, schema, value = [], onChange }: ControlProps) {
  const [query, setQuery] = useState("");
  const [first] = useState<unknown[]>(value); // a long list starts with those that were ticked
  const options = schema.options ?? [];
  const isLong = options.length > LONG_LIST;
  const shown = options
    .filter((option) => option.label.toLowerCase().includes(query.toLowerCase()))
    .sort((a, b) => (isLong ? Number(first.includes(b.value)) - Number(first.includes(a.value)) : 0));
  const toggle = (item: unknown, isOn: unknown) =>
    onChange(isOn ? [...value, item] : value.filter((each: unknown) => each !== item));
  return (
    <>
      {isLong && (
        <TextField.Root
          aria-label={`Find in ${schema.title}`}
          placeholder={`${value.length} of ${options.length} chosen. Type to find one`}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <fieldset id={id} aria-label={schema.title} className="checkboxes" data-long={isLong}>
        {shown.map((option) => (
          <label key={option.label}>
            <Checkbox checked={value.includes(option.value)} onCheckedChange={(isOn) => toggle(option.value, isOn)} />
            {option.label}
          </label>
        ))}
      </fieldset>
      {!options.length && <p className="help">There are none yet.</p>}
      {schema.order_help && value.length > 1 && <Order {...{ id, schema, value, onChange }} />}
    </>
  );
}

function Order({ schema, value, onChange }: ControlProps) {
  const names: string[] = value;
  const moveUp = (at: number) =>
    onChange([...names.slice(0, at - 1), names[at], names[at - 1], ...names.slice(at + 1)]);
  return (
    <>
      <p className="help">{schema.order_help}</p>
      <ol aria-label={`Order of ${schema.title}`} className="checkboxes order" data-long={names.length > LONG_LIST}>
        {names.map((name, at) => (
          <li key={name}>
            {at + 1}. {name}
            {at > 0 && (
              <ToolButton
                label={`Move ${name} up`}
                icon={ArrowUp}
                size="1"
                onClick={(event) => isRepeatClick(event) || moveUp(at)}
              />
            )}
          </li>
        ))}
      </ol>
    </>
  );
}

/** Sends the file at once. The value is the token that the server gives for it. */
function FileUpload({ id, value, onChange }: ControlProps) {
  const [state, setState] = useState({ name: "", error: "", isBusy: false });
  const setUploading = useContext(UploadingContext);
  const latestOnChange = useRef(onChange); // other fields may be edited while the file is on its way
  latestOnChange.current = onChange;

  async function send(file?: File) {
    if (!file) return;
    setState({ name: file.name, error: "", isBusy: true });
    setUploading(true);
    let token: string | undefined,
      error = "";
    try {
      token = (await api("put", "/uploads", { params: { name: file.name }, body: file })).upload;
    } catch (failure) {
      error = (failure as Error).message;
    }
    latestOnChange.current(token);
    setState({ name: file.name, error, isBusy: false });
    setUploading(false);
  }

  return (
    <div className="dropzone" data-filled={Boolean(value)}>
      {state.isBusy ? <Spinner /> : value ? <FileCheck size={20} /> : <Upload size={20} />}
      <span className={state.error && "error-text"}>
        {state.error || state.name || (value && "A file is chosen") || "Drop a file here, or click to choose one"}
      </span>
      <input id={id} type="file" disabled={state.isBusy} onChange={(event) => send(takeFile(event.target))} />
    </div>
  );
}

export const CONTROLS: Record<string, ComponentType<ControlProps>> = {
  text: Text,
  value: Value,
  lines: Lines,
  json: Json,
  prompt: Prompt,
  checkboxes: Checkboxes,
  upload: FileUpload,
  string: Text,
  number: Value,
  integer: Value,
};
