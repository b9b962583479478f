import { Link, useNavigate, useParams, useSearchParams } from "react-router";
import { toast } from "sonner";
import { api, type CallOptions, type Schemas } from "../api";
import { useReply } from "../api/useReply";
import { ApiForm } from "../form/ApiForm";
import type { Values } from "../form/schema";
import { Notice } from "../page/Summary";

/** Of the feed in the page's address, or of a new one. */
export function FeedForm() {
  const feed_id = Number(useParams().feed_id) || undefined;
  const pipeline_id = Number(useSearchParams()[0].get("pipeline")) || undefined;
  const navigate = useNavigate();
  const sources = useReply(feed_id ? null : "sources", (signal) =>
    api("get", "/sources", { params: { limit: 1 }, signal }),
  );
  const name = feed_id ? `feed ${feed_id}` : `new feed ${pipeline_id}`;

  function save(values: Values, options: CallOptions) {
    const request = { body: values as Schemas["FeedSpec"], ...options };
    return feed_id
      ? api("put", "/feeds/{feed_id}", { params: { feed_id }, ...request })
      : api("post", "/feeds", request);
  }

  function onSaved({ id, message }: Schemas["Feed"]) {
    if (message) toast.info(message, { duration: 15_000 });
    else if (feed_id) toast.success("Saved. Its jobs follow at the next sync.");
    if (!feed_id) navigate(`/feeds/${id}`, { replace: true });
  }

  if (sources.reply?.items.length === 0) {
    return (
      <Notice color="indigo">
        Add a source first: a feed needs jobs to send.
        <Link to="/sources?edit=new" className="text-button">
          Add a source
        </Link>
      </Notice>
    );
  }
  return (
    <ApiForm
      key={name}
      {...{ name, save, onSaved }}
      load={(options) => api("get", "/forms/feed", { params: { feed_id, pipeline_id }, ...options })}
      test={({ name, destination }, options) =>
        api("post", "/destination-checks", {
          params: { feed_id, feed_name: name ?? "" },
          body: destination,
          ...options,
        })
      }
      submitLabel={feed_id ? "Save settings" : "Create feed"}
    />
  );
}
