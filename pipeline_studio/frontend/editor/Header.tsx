import { Badge, Button } from "@radix-ui/themes";
import { ChevronLeft } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { SessionNotice } from "../access/session";
import { call } from "../api";
import type { Autosave } from "./useAutosave";

export function Header({
  pipeline,
  autosave,
  children,
}: {
  pipeline: string;
  autosave: Autosave;
  children: ReactNode;
}) {
  const { status, setStatus, isSaved, failure } = autosave;
  const [renameError, setRenameError] = useState("");

  async function rename(name: string) {
    setRenameError("");
    if (name === status.name) return;
    try {
      const renamed = await call<{ name: string }>("PUT", `/pipelines/${pipeline}/name`, { name });
      setStatus((status) => ({ ...status, ...renamed }));
    } catch (error) {
      setRenameError((error as Error).message);
    }
  }

  const isLive = status.version && !status.hasUnpublishedChanges;
  return (
    <header className="editor-header">
      <div className="editor-bar">
        <Link to="/pipelines" className="crumb">
          <ChevronLeft size={14} /> Pipelines
        </Link>
        <h1 className="visually-hidden">{status.name}</h1>
        <input
          className="pipeline-name"
          aria-label="Pipeline name"
          defaultValue={status.name}
          onBlur={(event) => rename(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        />
        <Badge highContrast color={isLive ? "green" : status.version ? "amber" : "gray"}>
          {isLive
            ? `Version ${status.version} is live`
            : status.version
              ? `Changed since version ${status.version}`
              : "Draft"}
        </Badge>
        <span className="muted small save-state" role="status">
          {isSaved ? "Saved" : failure ? "Not saved" : "Saving…"}
        </span>
        {children}
      </div>
      <SessionNotice>Your edits are kept here, and are saved once you have logged in.</SessionNotice>
      {renameError && <Banner>{renameError}</Banner>}
      {failure?.status === 409 ? (
        <Banner>
          {failure.message}. Your edits are still on screen, but not saved.
          <Button size="1" variant="surface" onClick={autosave.reload}>
            Load the newer draft
          </Button>
          <Button size="1" variant="surface" onClick={autosave.overwrite}>
            Replace it with mine
          </Button>
        </Banner>
      ) : (
        failure &&
        failure.status !== 401 && (
          <Banner>{failure.message}. Your edits are kept here, and are saved as soon as that is possible.</Banner>
        )
      )}
    </header>
  );
}

function Banner({ children }: { children: ReactNode }) {
  return (
    <div className="notice banner" data-accent-color="amber" role="alert">
      {children}
    </div>
  );
}
