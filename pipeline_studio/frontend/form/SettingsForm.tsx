import { Button } from "@radix-ui/themes";
import { type ReactNode, useMemo, useState } from "react";
import { fromJson, toJson } from "../api";
import { UploadingContext } from "./controls";
import { Fields } from "./Fields";
import { simplified, type Values } from "./schema";

interface Props {
  form: string;
  submitLabel: string;
  error: string;
  busy: boolean;
  onSave: (values: string) => void;
  /** With it, the form has a second button that tries the values without saving them. */
  onTest?: (values: string) => void;
  testLabel?: string;
  /** What the last test found, if it went well. */
  success?: string;
  /** Drawn under the fields, whose values it can see and change. */
  below?: (values: Values, onChange: (values: Values) => void) => ReactNode;
  /** More buttons, beside the submit button. */
  children?: ReactNode;
}

export function SettingsForm(props: Props) {
  return props.form ? <Form key={props.form} {...props} /> : null;
}

function Form({ form, submitLabel, error, busy, onSave, onTest, testLabel, success, below, children }: Props) {
  const start = useMemo(() => fromJson(form), [form]);
  const schema = useMemo(() => simplified(start.schema), [start]);
  const [values, setValues] = useState(start.values);
  const [isUploading, setUploading] = useState(false);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSave(toJson(values));
      }}
    >
      <UploadingContext value={setUploading}>
        <Fields schema={schema} values={values} onChange={setValues} />
      </UploadingContext>
      {below?.(values, setValues)}
      {error && (
        <div className="notice" data-accent-color="red" role="alert">
          {error}
        </div>
      )}
      {success && (
        <div className="notice" data-accent-color="green" role="status">
          {success}
        </div>
      )}
      <div className="actions end">
        {children}
        {onTest && (
          <Button type="button" variant="soft" disabled={busy || isUploading} onClick={() => onTest(toJson(values))}>
            {testLabel ?? "Test connection"}
          </Button>
        )}
        <Button type="submit" loading={busy} disabled={busy || isUploading}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
