// After a publish: what has come of it in each feed.
import { Button, Spinner } from "@radix-ui/themes";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "../../api";
import { useReply } from "../../api/useReply";
import { Notice } from "../../page/Summary";
import { Sheet } from "../../Sheet";
import { digits } from "../../wording";
import type { Pipeline } from "../types";

const POLL_MS = 500;
const ENDINGS: Record<string, [string, string]> = {
  succeeded: ["Done", "green"],
  partial: ["Done, but some jobs failed", "amber"],
  held: ["Held", "amber"],
  cancelled: ["Cancelled", "gray"],
  failed: ["Failed", "red"],
};

/** `lastRuns` has each feed's last run before the rerun, if one was asked for. */
export function Published({
  pipeline: { id, version, feeds },
  lastRuns,
}: {
  pipeline: Pipeline;
  lastRuns?: Record<number, number>;
}) {
  const description = feeds.length
    ? "These feeds use it from now on:"
    : "No feed uses it yet. Pick it in a feed's settings, or make a feed for it.";
  const create = (
    <Button asChild>
      <Link to={`/feeds/new?pipeline=${id}`}>Create a feed from this pipeline</Link>
    </Button>
  );
  return (
    <Sheet
      title={`Version ${version} is live`}
      description={description}
      close="Keep editing"
      buttons={!feeds.length && create}
    >
      {feeds.map((feed) => (
        <Rerun key={feed.id} feed={feed} after={lastRuns?.[feed.id]} />
      ))}
    </Sheet>
  );
}

function Rerun({ feed: { id, name }, after }: { feed: Schemas["AttachedFeed"]; after?: number }) {
  const [poll, setPoll] = useState(0);
  const { reply } = useReply(after === undefined ? null : String(poll), (signal) =>
    api("get", "/feeds/{feed_id}", { params: { feed_id: id }, signal }),
  );
  const run = reply?.last_run && reply.last_run.id > (after ?? 0) ? reply.last_run : undefined;
  const ending = run && ENDINGS[run.status];
  useEffect(() => {
    if (!reply || ending) return;
    const timer = setTimeout(() => setPoll((poll) => poll + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [reply, ending]);

  function status() {
    if (after === undefined) return "Its documents change as their jobs do, or on Rerun.";
    if (reply?.is_paused && !ending) return "Paused. Its jobs run again once you resume it.";
    if (!run || !ending)
      return (
        <span className="actions">
          <Spinner /> {run?.to_run ? `${digits(run.done)} of ${digits(run.to_run)} jobs` : "Starting"}
        </span>
      );
    return `${ending[0]}: ${digits(run.written)} written, ${digits(run.removed)} removed. ${run.message}`;
  }

  return (
    <Notice color={ending?.[1] ?? (reply?.is_paused ? "amber" : "gray")}>
      <Link className="text-button" to={`/feeds/${id}`}>
        {name}
      </Link>
      {status()}
    </Notice>
  );
}
