// A form that the API describes and saves. What is typed stays in the browser until then.
import { Button, Spinner } from "@radix-ui/themes";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { type ApiError, type CallOptions, type Schemas, toJson } from "../api";
import { useReply } from "../api/useReply";
import { type Send, useAction, useAfterActions } from "../page/actions";
import { isRepeatClick } from "../page/QuestionDialog";
import { Notice } from "../page/Summary";
import { UploadingContext } from "./controls";
import { Fields } from "./Fields";
import { rebased, type Schema, simplified, type Values } from "./schema";

interface Draft {
  /** As the server had them when the typing began. */
  base: Values;
  values: Values;
}

/** By form, for coming back after Back or a link. They may hold secrets, so they are never stored. */
const drafts = new Map<string, Draft>();

export const hasDraft = (name: string) => drafts.has(name);
export const discardDraft = (name: string) => drafts.delete(name);

interface Props<Saved> {
  /** Tells this form from every other. */
  name: string;
  load: Send<Schemas["Form"]>;
  save: (values: Values, options: CallOptions) => Promise<Saved>;
  onSaved: (saved: Saved) => void;
  submitLabel: string;
  /** With it, a second button tries the values without saving them. */
  test?: (values: Values, options: CallOptions) => Promise<{ message: string } | undefined>;
  testLabel?: string;
  /** Drawn under the fields, whose values it can see and change. */
  below?: (values: Values, onChange: (values: Values) => void) => ReactNode;
  /** More buttons. */
  children?: ReactNode;
}

export function ApiForm<Saved>(props: Props<Saved>) {
  const { reply, error } = useReply(props.name, (signal) => props.load({ signal }));
  if (reply) return <Loaded {...props} start={reply} />;
  return error ? <Notice color="red">{error.message}.</Notice> : <Spinner />;
}

function Loaded<Saved>(props: Props<Saved> & { start: Schemas["Form"] }) {
  const { name, start, load, save, onSaved, submitLabel, test, testLabel, below, children } = props;
  const [layout, setLayout] = useState(start.layout);
  const schema = useMemo(() => simplified(layout as Schema), [layout]);
  const [draft, setDraft] = useState(() => drafts.get(name) ?? { base: start.values, values: start.values });
  const [outcome, setOutcome] = useState<{ message: string; error?: ApiError }>();
  const [isUploading, setUploading] = useState(false);
  const [saving, testing] = [useAction(), useAction()];
  const { values } = draft;

  useEffect(() => {
    drafts.delete(name);
    if (toJson(draft.values) === toJson(draft.base)) return;
    drafts.set(name, draft);
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [name, draft]);

  /** Takes the server's settings, and keeps the user's changes on top of them. */
  async function refresh() {
    const form = await load({}).catch(() => undefined);
    if (!form) return;
    setLayout((before) => (toJson(before) === toJson(form.layout) ? before : form.layout));
    setDraft(({ base, values }) => ({ base: form.values, values: rebased(base, values, form.values) }));
  }

  // Another button of this page may have changed the same settings.
  useAfterActions(() => saving.isBusy || testing.isBusy || outcome?.error?.status === 409 || refresh());

  function change(values: Values) {
    setDraft((draft) => ({ ...draft, values }));
    setOutcome((outcome) => (outcome?.error?.status === 409 ? outcome : undefined));
  }

  const showFailure = (error: ApiError) => void setOutcome({ message: `${error.message}.`, error });

  async function submit() {
    setOutcome(undefined);
    const saved = await saving.run((options) => save(values, options), "Saving").catch(showFailure);
    if (saved === undefined) return;
    drafts.delete(name);
    setDraft((draft) => ({ ...draft, base: values }));
    onSaved(saved);
    refresh();
  }

  async function tryValues(send: NonNullable<typeof test>) {
    setOutcome(undefined);
    const result = await testing.run((options) => send(values, options), "Testing").catch(showFailure);
    if (result) setOutcome(result);
  }

  const isBusy = saving.isBusy || testing.isBusy || isUploading;
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <UploadingContext value={setUploading}>
        <Fields schema={schema} values={values} onChange={change} />
      </UploadingContext>
      {below?.(values, change)}
      {outcome && (
        <Notice color={outcome.error ? "red" : "green"}>
          {outcome.message}
          {outcome.error?.status === 409 && (
            <Button
              type="button"
              size="1"
              variant="surface"
              highContrast
              onClick={() => refresh().then(() => setOutcome(undefined))}
            >
              Load the newer settings, keeping my changes
            </Button>
          )}
        </Notice>
      )}
      <div className="actions end">
        {children}
        {test && (
          <Button
            type="button"
            variant="soft"
            loading={testing.isBusy}
            disabled={isBusy}
            onClick={() => tryValues(test)}
          >
            {testLabel ?? "Test connection"}
          </Button>
        )}
        <Button
          type="submit"
          loading={saving.isBusy}
          disabled={isBusy}
          onClick={(event) => isRepeatClick(event) && event.preventDefault()}
        >
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
