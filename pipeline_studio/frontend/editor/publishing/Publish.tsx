import { Button, Dialog, Spinner } from "@radix-ui/themes";
import { useState } from "react";
import { api, type CallOptions } from "../../api";
import { useReply } from "../../api/useReply";
import { useAction } from "../../page/actions";
import { Notice } from "../../page/Summary";
import { keepOpen, Sheet } from "../../Sheet";
import type { Autosave, SaveStatus } from "../autosave";
import { ProblemNotice } from "../Inspector";
import type { Problem } from "../types";
import { Preview } from "./Preview";
import { Published } from "./Published";

interface Props {
  autosave: Autosave;
  status: SaveStatus;
  /** The test panel's jobs, on which a pipeline with no feed is checked. */
  scope: string;
  problems: Problem[];
  onOpenNode: (node: string) => void;
  onOpenPin: (id: number) => void;
}

export function Publish(props: Props) {
  const [isOpen, setOpen] = useState(false);
  const { isSaved, pipeline } = props.status;
  const closing =
    <T,>(open: (what: T) => void) =>
    (what: T) => {
      setOpen(false);
      open(what);
    };
  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      <Dialog.Trigger>
        <Button disabled={isSaved && !pipeline.has_unpublished_changes}>Publish</Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth={pipeline.feeds.length ? "760px" : "540px"} {...keepOpen}>
        <Steps {...props} onOpenNode={closing(props.onOpenNode)} onOpenPin={closing(props.onOpenPin)} />
      </Dialog.Content>
    </Dialog.Root>
  );
}

function Steps({ autosave, status: { pipeline }, scope, problems, onOpenNode, onOpenPin }: Props) {
  const [published, setPublished] = useState<{ lastRuns?: Record<number, number> }>();
  const [failure, setFailure] = useState("");
  const { isBusy, run } = useAction();
  const { feeds } = pipeline;
  const params = { pipeline_id: pipeline.id };
  const blocking = problems.filter((problem) => problem.blocks);
  const { reply, error } = useReply(blocking.length ? null : "preview", async (signal) => {
    const revision = await autosave.save();
    const request = { params: { ...params, scope }, signal };
    return { revision, ...(await api("get", "/editor/pipelines/{pipeline_id}/preview", request)) };
  });

  async function send(rerun: boolean, options: CallOptions) {
    const before = rerun
      ? await Promise.all(feeds.map(({ id }) => api("get", "/feeds/{feed_id}", { params: { feed_id: id } })))
      : undefined;
    const body = { revision: reply?.revision, rerun, scope };
    autosave.setPipeline(await api("post", "/pipelines/{pipeline_id}/publish", { params, body, ...options }));
    setPublished({ lastRuns: before && Object.fromEntries(before.map((feed) => [feed.id, feed.last_run?.id ?? 0])) });
  }

  const publish = (rerun: boolean) => () =>
    run((options) => send(rerun, options)).catch((error: Error) => setFailure(error.message));
  const listed = (problems: Problem[]) =>
    problems.map((problem) => (
      <ProblemNotice key={`${problem.node} ${problem.message}`} problem={problem} onOpen={onOpenNode} />
    ));

  if (published) return <Published pipeline={pipeline} lastRuns={published.lastRuns} />;
  if (blocking.length || reply?.refusal) {
    return (
      <Sheet
        title="Fix these errors first"
        description="Your draft is saved, but it cannot be published yet."
        close="Close"
      >
        {reply?.refusal && <Notice color="red">{reply.refusal}</Notice>}
        {listed([...blocking, ...(reply?.hints ?? [])])}
      </Sheet>
    );
  }

  const disabled = isBusy || !reply;
  const isRerunMain = feeds.length > 0 && (reply?.feeds.every((feed) => feed.is_free) ?? true);
  const buttons = [false, ...(feeds.length ? [true] : [])]
    .sort((a, b) => Number(a === isRerunMain) - Number(b === isRerunMain))
    .map((rerun) => (
      <Button
        key={String(rerun)}
        variant={rerun === isRerunMain ? "solid" : "soft"}
        disabled={disabled}
        onClick={publish(rerun)}
      >
        {rerun ? "Publish and rerun" : "Publish"}
      </Button>
    ));
  const description = feeds.length
    ? "Publish applies it to new and changed jobs. A rerun applies it to every job now, and sends only the documents that change."
    : "A published version never changes, and can be attached to feeds. You keep editing the draft.";
  return (
    <Sheet
      title={`Publish version ${(pipeline.version ?? 0) + 1}`}
      description={description}
      close="Cancel"
      buttons={buttons}
    >
      {(failure || error) && <Notice color="red">{failure || error?.message}</Notice>}
      {reply ? listed(reply.hints) : !error && <Spinner />}
      {reply && <Preview preview={reply} onOpenPin={onOpenPin} />}
    </Sheet>
  );
}
