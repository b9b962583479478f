import { Button, Dialog } from "@radix-ui/themes";
import { useState } from "react";
import { Link } from "react-router";
import { call } from "../api";
import { ProblemNotice } from "./Inspector";
import type { Problem, Status } from "./types";
import type { Autosave } from "./useAutosave";

interface Props {
  pipeline: string;
  autosave: Autosave;
  problems: Problem[];
  onOpenNode: (node: string) => void;
}

export function Publish({ pipeline, autosave, problems, onOpenNode }: Props) {
  const [stage, setStage] = useState<"closed" | "asking" | "busy" | "done">("closed");
  const [error, setError] = useState("");
  const { version, feeds, hasUnpublishedChanges } = autosave.status;
  const blocking = problems.filter((problem) => problem.blocks);

  async function publish(resync: boolean) {
    setStage("busy");
    try {
      const revision = await autosave.save();
      autosave.setStatus(await call<Status>("POST", `/pipelines/${pipeline}/publish`, { revision, resync }));
      setStage("done");
    } catch (failure) {
      setError((failure as Error).message);
      setStage("asking");
    }
  }

  function setOpen(isOpen: boolean) {
    setError("");
    setStage(isOpen ? "asking" : "closed");
  }

  function openNode(node: string) {
    setOpen(false);
    onOpenNode(node);
  }

  const feedLinks = feeds.map((feed) => (
    <Link key={feed.id} className="chip" to={`/feeds/${feed.id}`}>
      {feed.name}
    </Link>
  ));
  const close = (label: string) => (
    <Dialog.Close>
      <Button variant="soft" color="gray">
        {label}
      </Button>
    </Dialog.Close>
  );

  let title, description, body, buttons;
  if (stage === "done") {
    title = `Version ${version} is live`;
    description = feeds.length
      ? "These feeds use it from now on:"
      : "No feed uses it yet. Pick it in a feed's settings, or make a feed for it.";
    body = <div className="chips">{feedLinks}</div>;
    buttons = (
      <>
        {close("Keep editing")}
        {!feeds.length && (
          <Button asChild>
            <Link to={`/feeds/new?pipeline=${pipeline}`}>Create a feed from this pipeline</Link>
          </Button>
        )}
      </>
    );
  } else if (blocking.length) {
    title = "Mend these first";
    description = "Your draft is saved, but it cannot be published with these problems.";
    body = blocking.map((problem) => (
      <ProblemNotice key={`${problem.node} ${problem.message}`} problem={problem} onOpen={openNode} />
    ));
    buttons = close("Close");
  } else {
    title = `Publish version ${(version ?? 0) + 1}`;
    description = feeds.length
      ? "It applies to new and changed jobs of these feeds. To rebuild the documents that they already have, publish and resync."
      : "A published version never changes, and can be attached to feeds. You keep editing the draft.";
    body = <div className="chips">{feedLinks}</div>;
    buttons = (
      <>
        {close("Cancel")}
        {feeds.length > 0 && (
          <Button variant="soft" disabled={stage === "busy"} onClick={() => publish(true)}>
            Publish and resync
          </Button>
        )}
        <Button disabled={stage === "busy"} onClick={() => publish(false)}>
          Publish
        </Button>
      </>
    );
  }

  return (
    <Dialog.Root open={stage !== "closed"} onOpenChange={setOpen}>
      <Dialog.Trigger>
        <Button disabled={autosave.isSaved && !hasUnpublishedChanges}>Publish</Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth="540px">
        <Dialog.Title>{title}</Dialog.Title>
        <div className="stack tight">
          <Dialog.Description size="2">{description}</Dialog.Description>
          {body}
          {error && <ProblemNotice problem={{ node: null, message: error, blocks: true }} />}
        </div>
        <div className="dialog-actions">{buttons}</div>
      </Dialog.Content>
    </Dialog.Root>
  );
}
