import { Badge, Button } from "@radix-ui/themes";
import { ChevronLeft } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "react-router";
import { SessionNotice } from "../access/session";
import { api } from "../api";
import { showError, useAction } from "../page/actions";
import { type Autosave, abandonedEdits, type SaveStatus } from "./autosave";

export function Header({
  autosave,
  status,
  children,
}: {
  autosave: Autosave;
  status: SaveStatus;
  children: ReactNode;
}) {
  const { pipeline, isSaved, failure } = status;
  const isLive = pipeline.version && !pipeline.has_unpublished_changes;
  const [hasOtherEdits, setHasOtherEdits] = useState(false);
  useEffect(() => {
    const look = () => setHasOtherEdits(isSaved && Boolean(abandonedEdits(pipeline)));
    look();
    addEventListener("storage", look);
    return () => removeEventListener("storage", look);
  }, [pipeline, isSaved]);

  return (
    <header className="editor-header">
      <div className="editor-bar">
        <Link to="/pipelines" className="crumb">
          <ChevronLeft size={14} /> Pipelines
        </Link>
        <h1 className="visually-hidden">{pipeline.name}</h1>
        <input
          className="pipeline-name"
          aria-label="Pipeline name"
          defaultValue={autosave.name}
          onBlur={(event) => autosave.rename(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        />
        <Badge highContrast color={isLive ? "green" : pipeline.version ? "amber" : "gray"}>
          {isLive
            ? `Version ${pipeline.version} is live`
            : pipeline.version
              ? `Changed since version ${pipeline.version}`
              : "Draft"}
        </Badge>
        <span className="muted small save-state" role="status">
          {isSaved ? "Saved" : failure ? "Not saved" : "Saving…"}
        </span>
        {children}
      </div>
      <SessionNotice>Your edits are kept here, and are saved once you have logged in.</SessionNotice>
      {failure && failure.status !== 401 && <SaveFailure autosave={autosave} failure={failure} />}
      {hasOtherEdits && (
        <Banner>
          A tab that is now closed has edits that were never saved.
          <Choice onClick={() => location.reload()}>Show them</Choice>
        </Banner>
      )}
    </header>
  );
}

function SaveFailure({ autosave, failure }: { autosave: Autosave; failure: NonNullable<SaveStatus["failure"]> }) {
  const { run } = useAction();

  function leaveFor(path: string) {
    autosave.discard();
    location.assign(path);
  }

  async function keepCopy() {
    const body = { name: autosave.name, ...autosave.graph };
    const copy = await run(() => api("post", "/pipelines", { body })).catch(showError);
    if (copy) leaveFor(`/pipelines/${copy.id}`);
  }

  const isConflict = failure.status === 409;
  if (!isConflict && failure.status !== 404) {
    const kept = " Your edits are kept here, and are saved as soon as that is possible.";
    return <Banner>{`${failure.message}.${failure.isPassing ? kept : ""}`}</Banner>;
  }
  return (
    <Banner>
      {failure.message}. Your edits are still on screen, but not saved.
      {isConflict && <Choice onClick={() => leaveFor(location.pathname)}>Load the newer draft</Choice>}
      {isConflict && <Choice onClick={() => autosave.overwrite().catch(showError)}>Replace it with mine</Choice>}
      <Choice onClick={keepCopy}>Keep mine as a new pipeline</Choice>
    </Banner>
  );
}

const Choice = (props: { onClick: () => void; children: ReactNode }) => (
  <Button size="1" variant="surface" highContrast {...props} />
);

function Banner({ children }: { children: ReactNode }) {
  return (
    <div className="notice banner" data-accent-color="amber" role="alert">
      {children}
    </div>
  );
}
