import { Button } from "@radix-ui/themes";
import { Building2, ChevronLeft, Plus } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { api, type Schemas } from "../api";
import { Notice } from "../page/Summary";
import { UrlChoice, UrlSearchBox } from "../page/urlControls";
import { counted, digits } from "../wording";
import { AddJob } from "./AddJob";
import { Companies } from "./Companies";
import { JobDialog } from "./JobDialog";
import { JobTable } from "./JobTable";
import { useFeedId, useLiveReply, useQueryChange } from "./shared";

const REFRESH_MS = 4000;
const LISTS = {
  written: "Written",
  waiting: "Waiting",
  filtered: "Filtered",
  failed: "Failed",
  merged: "Duplicates",
  hidden: "Hidden",
  edited: "Edited",
  featured: "Featured",
  removed: "Removed lately",
};

export function JobsPage() {
  const feed_id = useFeedId();
  return <Jobs key={feed_id} feed_id={feed_id} />;
}

function Jobs({ feed_id }: { feed_id: number }) {
  const [query] = useSearchParams();
  const change = useQueryChange();
  const { reply: feed, error } = useLiveReply(
    "overview",
    (signal) => api("get", "/feeds/{feed_id}/jobs-overview", { params: { feed_id }, signal }),
    REFRESH_MS,
  );
  if (error && !error.isPassing) {
    return (
      <div className="card empty">
        <h2>This feed no longer exists</h2>
        <Link className="text-button" to="/feeds">
          Go to the feeds
        </Link>
      </div>
    );
  }
  const totals = feed?.totals ?? {};
  const lists = Object.entries(LISTS).map(([name, label]) => [
    name,
    name in totals ? `${label} (${digits(totals[name])})` : label,
  ]);
  const job = query.get("job");
  return (
    <>
      <header className="page-header">
        <div>
          <Link className="crumb" to={`/feeds/${feed_id}`}>
            <ChevronLeft size={14} />
            <bdi>{feed?.name ?? "Feed"}</bdi>
          </Link>
          <h1>Jobs</h1>
          <p className="muted">{feed ? totalsText(totals) : "\u00a0"}</p>
        </div>
        <div className="actions">
          <Button variant="soft" onClick={() => change({ dialog: "companies" }, false)}>
            <Building2 size={16} /> Companies
          </Button>
          <Button onClick={() => change({ dialog: "add" }, false)}>
            <Plus size={16} /> Add a job
          </Button>
        </div>
      </header>
      {error && <Notice color="amber">{error.message}. This page goes on when it is back.</Notice>}
      {feed && remark(feed) && <Notice color="indigo">{remark(feed)}</Notice>}
      <div className="actions job-filters">
        <UrlSearchBox param="q" label="Search jobs" placeholder="Title, company, place or id" />
        <UrlChoice param="state" label="State" options={{ "": "All jobs", ...Object.fromEntries(lists) }} />
        {feed && Object.keys(feed.sources).length > 1 && <SourceChoice sources={feed.sources} />}
      </div>
      <JobTable lists={Object.keys(LISTS)} />
      {job && (
        <JobDialog key={`${query.get("of")} ${job}`} jobKey={job} sourceId={Number(query.get("of")) || undefined} />
      )}
      {query.get("dialog") === "add" && <AddJob />}
      {query.get("dialog") === "companies" && <Companies />}
    </>
  );
}

function SourceChoice({ sources }: { sources: Record<string, string> }) {
  const [query] = useSearchParams();
  const change = useQueryChange();
  return (
    <select
      aria-label="Source"
      value={query.get("source") ?? ""}
      onChange={(event) => change({ source: event.target.value, page: null })}
    >
      <option value="">All sources</option>
      {Object.entries(sources).map(([id, name]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

function totalsText(totals: Record<string, number>) {
  const counts = Object.entries(totals).filter(([, count]) => count);
  const all = counted(
    counts.reduce((sum, [, count]) => sum + count, 0),
    "job",
  );
  return counts.length ? `${all}: ${counts.map(([name, count]) => `${digits(count)} ${name}`).join(", ")}` : all;
}

function remark(feed: Schemas["JobsOverview"]) {
  if (feed.is_catching_up) return "New jobs are being added to this list, so some are still missing.";
  if (feed.is_paused) return "This feed is paused. Edits reach the destination when you resume it.";
  return feed.is_live ? "" : "This feed has not synced yet. Edits reach the destination with its first sync.";
}
