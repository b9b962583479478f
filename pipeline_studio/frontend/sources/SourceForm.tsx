// The source form: its settings, and under them what they would read.
import { Spinner } from "@radix-ui/themes";
import { type ComponentProps, useEffect, useRef, useState } from "react";
import { call, fromJson, toJson } from "../api";
import type { Values } from "../form/schema";
import { SettingsForm } from "../form/SettingsForm";
import { type Preview, PreviewTable } from "./PreviewTable";

type Props = Omit<ComponentProps<typeof SettingsForm>, "submitLabel"> & { sourceId: number };

interface Trial {
  isBusy?: boolean;
  error?: string;
  preview?: Preview;
}

export function SourceForm({ sourceId, error, onSave, ...rest }: Props) {
  const [trial, setTrial] = useState<Trial>({});
  const [isSubmitted, setSubmitted] = useState(false); // the refusal of a save stands until the next test
  const latest = useRef(0);

  async function test(source: Values) {
    const number = ++latest.current;
    setSubmitted(false);
    setTrial((before) => ({ preview: before.preview, isBusy: true }));
    const result = await call<Preview>("POST", "/sources/preview", { source_id: sourceId, source }).then(
      (preview) => ({ preview }),
      (failure: Error) => ({ error: failure.message }),
    );
    if (number === latest.current) setTrial(result);
  }

  function forget() {
    latest.current++;
    setSubmitted(false);
    setTrial({});
  }

  function below(values: Values, onChange: (values: Values) => void) {
    const pick = (paths: string[]) => {
      const more = { ...values.source.more, id_fields: paths.length ? paths : undefined };
      const source = { ...values.source, more };
      onChange({ ...values, source });
      test(source);
    };
    return <Outcome source={values.source} trial={trial} onTest={test} onForget={forget} onPick={pick} />;
  }

  return (
    <SettingsForm
      {...rest}
      submitLabel="Save source"
      error={(isSubmitted && error) || trial.error || ""}
      below={below}
      onTest={(values) => test(fromJson(values).source)}
      onSave={(values) => {
        setSubmitted(true);
        onSave(values);
      }}
    />
  );
}

interface OutcomeProps {
  source: Values;
  trial: Trial;
  onTest: (source: Values) => void;
  onForget: () => void;
  onPick: (paths: string[]) => void;
}

function Outcome({ source, trial: { isBusy, preview }, onTest, onForget, onPick }: OutcomeProps) {
  const origin = toJson({ ...source, more: { ...source.more, id_fields: undefined } }); // a tick tests by itself
  useEffect(() => {
    onForget(); // a result must not stand beside settings that did not give it
    if (source.upload) onTest(source);
  }, [origin]);
  if (!preview) {
    return (
      isBusy && (
        <div className="actions muted">
          <Spinner /> Reading…
        </div>
      )
    );
  }
  return (
    <section className="stack tight" aria-label="Preview" aria-busy={isBusy}>
      {preview.fields.length > 0 && <PreviewTable preview={preview} isBusy={isBusy} onPick={onPick} />}
      <div className="notice" data-accent-color={preview.warnings.length ? "amber" : "green"} role="status">
        {[preview.message, ...preview.warnings.map((warning) => `${warning}.`)].join("\n")}
      </div>
    </section>
  );
}
