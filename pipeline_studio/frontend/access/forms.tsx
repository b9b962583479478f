// These go over HTTP, so that no password or token ever enters a page's state on the server.
import { Button, TextField } from "@radix-ui/themes";
import { BookOpen, Copy } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { toast } from "sonner";
import { apiUrl, call } from "../api";

interface FormProps {
  className: string;
  /** Its result is shown under the form. */
  send: (values: Record<string, unknown>) => Promise<ReactNode>;
  submitLabel: string;
  children: ReactNode;
}

function Form({ className, send, submitLabel, children }: FormProps) {
  const [outcome, setOutcome] = useState<{ content: ReactNode; isError?: boolean }>();
  const [isBusy, setBusy] = useState(false);
  async function submit(form: HTMLFormElement) {
    setBusy(true);
    try {
      setOutcome({ content: await send(Object.fromEntries(new FormData(form))) });
      form.reset();
    } catch (error) {
      setOutcome({ content: `${(error as Error).message}.`, isError: true });
    }
    setBusy(false);
  }
  return (
    <>
      <form
        className={className}
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        {children}
        <Button type="submit" loading={isBusy}>
          {submitLabel}
        </Button>
      </form>
      {outcome && (
        <div
          className="notice"
          data-accent-color={outcome.isError ? "red" : "green"}
          role={outcome.isError ? "alert" : "status"}
        >
          {outcome.content}
        </div>
      )}
    </>
  );
}

function Field({ label, ...input }: { label: string } & ComponentProps<typeof TextField.Root>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <TextField.Root id={id} required {...input} />
    </div>
  );
}

export function PasswordForm() {
  async function change({ again, ...passwords }: Record<string, unknown>) {
    if (again !== passwords.new) throw new Error("The two new passwords differ");
    await call("PUT", "/password", passwords);
    return "The password is changed, and every other browser is logged out.";
  }
  return (
    <Form className="fields" send={change} submitLabel="Change the password">
      <Field label="Current password" name="current" type="password" autoComplete="current-password" />
      <Field label="New password" name="new" type="password" autoComplete="new-password" />
      <Field label="New password again" name="again" type="password" autoComplete="new-password" />
    </Form>
  );
}

export function NewToken({ onCreated }: { onCreated: () => void }) {
  async function create(values: Record<string, unknown>) {
    const { token } = await call<{ token: string }>("POST", "/tokens", values);
    onCreated();
    const copy = () => navigator.clipboard.writeText(token).then(() => toast.success("Copied."));
    return (
      <>
        Copy the token now. It is never shown again.
        <code className="new-token">{token}</code>
        {isSecureContext && (
          <Button size="1" variant="surface" highContrast onClick={copy}>
            <Copy size={14} /> Copy
          </Button>
        )}
      </>
    );
  }
  return (
    <Form className="one-line-form" send={create} submitLabel="Create a token">
      <Field label="Name of a new token" name="name" placeholder="Prometheus" maxLength={100} autoComplete="off" />
    </Form>
  );
}

export function ApiDocsLink() {
  return (
    <Button variant="soft" onClick={() => open(apiUrl("/api/v1/docs"))}>
      <BookOpen size={16} /> API reference
    </Button>
  );
}
