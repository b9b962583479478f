// Small components for the Reflex pages.
import { Button } from "@radix-ui/themes";
import { Download } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { apiUrl } from "./api";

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

export function DownloadButton({ path, children }: { path: string; children: ReactNode }) {
  return (
    <Button variant="soft" onClick={() => location.assign(apiUrl(path))}>
      <Download size={16} />
      {children}
    </Button>
  );
}
