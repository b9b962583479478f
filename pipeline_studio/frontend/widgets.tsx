// Small components for the Reflex pages.
import { Button } from "@radix-ui/themes";
import { Download, Upload } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { toast } from "sonner";
import { apiUrl, call } from "./api";
import { ToolButton } from "./ToolButton";

/** Calls `onTick` at intervals while the tab is visible. */
export function Ticker({ milliseconds, onTick }: { milliseconds: number; onTick: () => void }) {
  const latest = useRef(onTick);
  latest.current = onTick;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || latest.current(), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
  return null;
}

export function DownloadButton({
  path,
  iconLabel,
  children,
}: {
  path: string;
  iconLabel?: string;
  children: ReactNode;
}) {
  const download = () => location.assign(apiUrl(path));
  return iconLabel ? (
    <ToolButton label={iconLabel} icon={Download} onClick={download} />
  ) : (
    <Button variant="soft" onClick={download}>
      <Download size={16} />
      {children}
    </Button>
  );
}

/** Adds a file's pipelines as drafts. */
export function ImportButton({ onImported }: { onImported: () => void }) {
  const chooser = useRef<HTMLInputElement>(null);
  async function send(file?: File) {
    if (!file) return;
    try {
      const ids = await call<number[]>("POST", `/pipelines/import?name=${encodeURIComponent(file.name)}`, file);
      toast.success(ids.length === 1 ? "Imported as a draft." : `Imported ${ids.length} drafts.`);
      onImported();
    } catch (error) {
      toast.error((error as Error).message, { duration: 12000 });
    }
    chooser.current!.value = "";
  }
  return (
    <>
      <Button variant="soft" onClick={() => chooser.current!.click()}>
        <Upload size={16} /> Import
      </Button>
      <input
        ref={chooser}
        hidden
        type="file"
        accept=".yaml,.yml,.json"
        onChange={(event) => send(event.target.files?.[0])}
      />
    </>
  );
}
