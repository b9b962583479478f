import { Button, Dialog, Spinner } from "@radix-ui/themes";
import { useState } from "react";
import { Link } from "react-router";
import { call } from "../../api";
import { Sheet } from "../../Sheet";
import { ProblemNotice } from "../Inspector";
import type { Problem, Status } from "../types";
import type { Autosave } from "../useAutosave";
import { Preview, type PreviewData } from "./Preview";

interface Props {
  pipeline: string;
  autosave: Autosave;
  problems: Problem[];
  onOpenNode: (node: string) => void;
  onOpenPin: (id: number) => void;
}

export function Publish({ pipeline, autosave, problems, onOpenNode, onOpenPin }: Props) {
  const [stage, setStage] = useState<"closed" | "asking" | "busy" | "done">("closed");
  const [preview, setPreview] = useState<PreviewData>();
  const [error, setError] = useState("");
  const { version, feeds, hasUnpublishedChanges } = autosave.status;
  const blocking = problems.filter((problem) => problem.blocks);

  async function attempt(work: (revision: number) => Promise<void>) {
    try {
      await work(await autosave.save());
    } catch (failure) {
      setError((failure as Error).message);
      setStage((stage) => (stage === "busy" ? "asking" : stage));
    }
  }

  function setOpen(isOpen: boolean) {
    setStage(isOpen ? "asking" : "closed");
    if (!isOpen) return;
    setError("");
    setPreview(undefined);
    attempt(async () => setPreview(await call<PreviewData>("GET", `/pipelines/${pipeline}/preview`)));
  }

  function publish(resync: boolean) {
    setStage("busy");
    attempt(async (revision) => {
      autosave.setStatus(await call<Status>("POST", `/pipelines/${pipeline}/publish`, { revision, resync }));
      setStage("done");
    });
  }

  const closing =
    <T,>(open: (what: T) => void) =>
    (what: T) => (setOpen(false), open(what));

  function content() {
    if (stage === "done") return <Published pipeline={pipeline} status={autosave.status} />;
    if (blocking.length) {
      return (
        <Sheet
          title="Mend these first"
          description="Your draft is saved, but it cannot be published with these problems."
          close="Close"
        >
          {blocking.map((problem) => (
            <ProblemNotice key={`${problem.node} ${problem.message}`} problem={problem} onOpen={closing(onOpenNode)} />
          ))}
        </Sheet>
      );
    }
    const isReady = stage === "asking" && Boolean(preview);
    const description = feeds.length
      ? "It applies to new and changed jobs. To rebuild the documents that are there already, publish and resync."
      : "A published version never changes, and can be attached to feeds. You keep editing the draft.";
    const buttons = (
      <>
        {feeds.length > 0 && (
          <Button variant="soft" disabled={!isReady} onClick={() => publish(true)}>
            Publish and resync
          </Button>
        )}
        <Button disabled={!isReady} onClick={() => publish(false)}>
          Publish
        </Button>
      </>
    );
    return (
      <Sheet title={`Publish version ${(version ?? 0) + 1}`} description={description} close="Cancel" buttons={buttons}>
        {error && <ProblemNotice problem={{ node: null, message: error, blocks: true }} />}
        {preview ? <Preview preview={preview} onOpenPin={closing(onOpenPin)} /> : !error && <Spinner />}
      </Sheet>
    );
  }

  return (
    <Dialog.Root open={stage !== "closed"} onOpenChange={setOpen}>
      <Dialog.Trigger>
        <Button disabled={autosave.isSaved && !hasUnpublishedChanges}>Publish</Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth={feeds.length && stage !== "done" ? "760px" : "540px"}>{content()}</Dialog.Content>
    </Dialog.Root>
  );
}

function Published({ pipeline, status: { version, feeds } }: { pipeline: string; status: Status }) {
  const description = feeds.length
    ? "These feeds use it from now on:"
    : "No feed uses it yet. Pick it in a feed's settings, or make a feed for it.";
  const create = (
    <Button asChild>
      <Link to={`/feeds/new?pipeline=${pipeline}`}>Create a feed from this pipeline</Link>
    </Button>
  );
  return (
    <Sheet
      title={`Version ${version} is live`}
      description={description}
      close="Keep editing"
      buttons={!feeds.length && create}
    >
      <div className="chips">
        {feeds.map((feed) => (
          <Link key={feed.id} className="chip" to={`/feeds/${feed.id}`}>
            {feed.name}
          </Link>
        ))}
      </div>
    </Sheet>
  );
}
