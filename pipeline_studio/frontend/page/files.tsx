import { Button } from "@radix-ui/themes";
import { Download, Upload } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { toast } from "sonner";
import { api, serverUrl } from "../api";
import { ToolButton } from "../ToolButton";
import { showError, useAction } from "./actions";
import { isRepeatClick } from "./QuestionDialog";

/** `path` is the API's. With a label, the button is only an icon. */
export function DownloadButton({ path, label, children }: { path: string; label?: string; children: ReactNode }) {
  function download(event: React.MouseEvent) {
    // Unlike a visit to the address, this leaves the page's connection alone.
    const link = Object.assign(document.createElement("a"), { href: serverUrl(`/api/v1${path}`), download: "" });
    if (!isRepeatClick(event)) link.click();
  }
  return label ? (
    <ToolButton label={label} icon={Download} onClick={download} />
  ) : (
    <Button variant="soft" onClick={download}>
      <Download size={16} />
      {children}
    </Button>
  );
}

/** Takes the chosen file out of its input, so that choosing a file of the same name again is noticed. */
export function takeFile(input: HTMLInputElement): File | undefined {
  const file = input.files?.[0];
  input.value = "";
  return file;
}

interface UploadProps {
  accept: string;
  isBusy: boolean;
  variant?: "soft";
  onFile: (file: File) => void;
  children: ReactNode;
}

export function UploadButton({ accept, isBusy, variant, onFile, children }: UploadProps) {
  const chooser = useRef<HTMLInputElement>(null);
  function choose(input: HTMLInputElement) {
    const file = takeFile(input);
    if (file) onFile(file);
  }
  return (
    <>
      <Button variant={variant} loading={isBusy} onClick={() => chooser.current?.click()}>
        <Upload size={16} /> {children}
      </Button>
      <input ref={chooser} hidden type="file" accept={accept} onChange={(event) => choose(event.target)} />
    </>
  );
}

/** Adds a file's pipelines as drafts. */
export function ImportButton() {
  const { isBusy, run } = useAction();
  async function send(file: File) {
    const request = { params: { name: file.name }, body: file };
    const ids = await run(() => api("post", "/pipeline-imports", request)).catch(showError);
    if (ids) toast.success(ids.length === 1 ? "Imported as a draft." : `Imported ${ids.length} drafts.`);
  }
  return (
    <UploadButton variant="soft" accept=".yaml,.yml,.json" isBusy={isBusy} onFile={send}>
      Import
    </UploadButton>
  );
}
