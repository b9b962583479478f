import { Badge, Button, Dialog } from "@radix-ui/themes";
import { useState } from "react";
import { toast } from "sonner";
import { api } from "../api";
import { useAction } from "../page/actions";
import { UploadButton } from "../page/files";
import { Notice } from "../page/Summary";
import { keepOpen, Sheet } from "../Sheet";
import { CompanyForm } from "./CompanyForm";
import { useLiveReply, useQueryChange } from "./shared";

const PAGE = 50;
const REFRESH_MS = 10_000;

export function Companies() {
  const change = useQueryChange();
  const [offset, setOffset] = useState(0);
  const [open, setOpen] = useState<string>();
  const [error, setError] = useState("");
  const { isBusy, run } = useAction();
  const { reply } = useLiveReply(
    String(offset),
    (signal) => api("get", "/companies", { params: { offset, limit: PAGE }, signal }),
    REFRESH_MS,
  );

  async function send(file: File) {
    setError("");
    const done = await run(() => api("post", "/company-imports", { body: file })).catch((refusal: Error) =>
      setError(refusal.message),
    );
    if (done) toast.success(done.message);
  }

  const importButton = (
    <UploadButton accept=".csv,.tsv,.xlsx" isBusy={isBusy} onFile={send}>
      Import a CSV
    </UploadButton>
  );
  return (
    <Dialog.Root open onOpenChange={() => change({ dialog: null })}>
      <Dialog.Content maxWidth="680px" align="start" className="job-dialog" {...keepOpen}>
        <Sheet
          title="Companies"
          description="Those that you have edited or blocked. To add one, open one of its jobs and choose Company."
          close="Close"
          buttons={importButton}
        >
          <ul className="job-copies">
            {reply?.items.map(({ name, fields, is_blocked }) => (
              <li key={name}>
                <div>
                  <bdi className="row-title">{name}</bdi>
                  <div className="muted small">{Object.keys(fields).join(", ")}</div>
                </div>
                {is_blocked && (
                  <Badge color="amber" highContrast>
                    Blocked
                  </Badge>
                )}
                <button
                  type="button"
                  className="text-button"
                  aria-expanded={open === name}
                  onClick={() => setOpen(open === name ? undefined : name)}
                >
                  Edit<span className="visually-hidden"> {name}</span>
                </button>
                {open === name && <CompanyForm name={name} />}
              </li>
            ))}
          </ul>
          {(offset > 0 || reply?.next_offset) && (
            <div className="actions end">
              <Button variant="soft" disabled={!offset} onClick={() => setOffset(offset - PAGE)}>
                Previous
              </Button>
              <Button variant="soft" disabled={!reply?.next_offset} onClick={() => setOffset(offset + PAGE)}>
                Next
              </Button>
            </div>
          )}
          <p className="help">
            A CSV names each company in the column <code>company</code>. It can have <code>new_name</code>,{" "}
            <code>website</code>, <code>logo</code>, <code>blocked</code> and any other field.
          </p>
          {error && <Notice color="red">{error}.</Notice>}
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}
