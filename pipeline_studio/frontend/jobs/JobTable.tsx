import { Button } from "@radix-ui/themes";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { useSearchParams } from "react-router";
import { api } from "../api";
import type { operations } from "../api/schema";
import { isRepeatClick } from "../page/QuestionDialog";
import { counted, digits } from "../wording";
import { JobActions } from "./JobActions";
import { dayText, type Job, Marks, StateBadge, titleOf, useFeedId, useLiveReply, useQueryChange } from "./shared";

type Filters = NonNullable<operations["find_jobs"]["parameters"]["query"]>;

const PAGE = 50;
const REFRESH_MS = 3000;
const SORTED = { title: "Title", company: "Company", place: "Place", date: "Published" };

const rowId = (job: Job) => `${job.source_id} ${job.key}`;

export function JobTable({ lists }: { lists: string[] }) {
  const feed_id = useFeedId();
  const [query] = useSearchParams();
  const change = useQueryChange();
  const page = Math.min(Math.max(Math.trunc(Number(query.get("page"))) || 0, 0), 1_000_000);
  const sort = (query.get("sort") ?? "").replace("-", "") in SORTED ? query.get("sort") : null;
  const filters = {
    text: query.get("q") ?? "",
    state: lists.find((each) => each === query.get("state")),
    source_id: Number(query.get("source")) || undefined,
    sort: sort ?? undefined,
    offset: page * PAGE,
    limit: PAGE,
  } as Filters;
  const key = JSON.stringify(filters);
  const { reply, isForKey } = useLiveReply(
    key,
    (signal) => api("get", "/feeds/{feed_id}/jobs", { params: { feed_id, ...filters }, signal }),
    REFRESH_MS,
  );
  // A selection belongs to the list that it was made in, so that no action reaches a job that is out of sight.
  const [selection, setSelection] = useState({ key, ids: new Set<string>() });
  if (!reply) return null;
  const jobs = reply.items;
  const selected = selection.key === key ? jobs.filter((job) => selection.ids.has(rowId(job))) : [];
  const select = (some: Job[]) => setSelection({ key, ids: new Set(some.map(rowId)) });

  if (!jobs.length) {
    const isNarrowed = filters.text || filters.state || filters.source_id || page;
    return (
      <div className="card empty" role="status">
        <h2>{isNarrowed ? "No job found" : "No jobs yet"}</h2>
        {isNarrowed ? (
          <Button variant="soft" onClick={() => change({ q: null, state: null, source: null, page: null })}>
            Show all jobs
          </Button>
        ) : (
          <p className="muted">They appear here once the feed’s sources have been read.</p>
        )}
      </div>
    );
  }

  const heading = (name: keyof typeof SORTED) => {
    const order = sort === name ? "ascending" : sort === `-${name}` ? "descending" : undefined;
    const isDown = order ? order === "ascending" : name === "date";
    return (
      <th aria-sort={order}>
        <button type="button" onClick={() => change({ sort: isDown ? `-${name}` : name, page: null })}>
          {SORTED[name]}
          {order && (order === "ascending" ? <ArrowUp size={12} /> : <ArrowDown size={12} />)}
        </button>
      </th>
    );
  };

  return (
    <>
      <div className="card job-table" aria-busy={!isForKey}>
        <table aria-label="Jobs">
          <thead>
            <tr>
              <th>
                <input
                  type="checkbox"
                  aria-label="Select all on this page"
                  checked={selected.length === jobs.length}
                  onChange={(event) => select(event.target.checked ? jobs : [])}
                />
              </th>
              {heading("title")}
              {heading("company")}
              {heading("place")}
              <th>Source</th>
              {heading("date")}
              <th>State</th>
            </tr>
          </thead>
          <tbody>
            {jobs.map((job) => (
              <tr key={rowId(job)} data-selected={selected.includes(job)} onClick={(event) => openRow(event, job)}>
                <td>
                  <input
                    type="checkbox"
                    aria-label={`Select ${titleOf(job)}`}
                    checked={selected.includes(job)}
                    onChange={(event) =>
                      select(event.target.checked ? [...selected, job] : selected.filter((each) => each !== job))
                    }
                  />
                </td>
                <td>
                  <button type="button" className="row-title">
                    <bdi>{titleOf(job)}</bdi>
                  </button>
                  <Marks job={job} />
                </td>
                <td title={job.company}>{job.company}</td>
                <td title={job.place}>{job.place}</td>
                <td title={job.source}>{job.source}</td>
                <td>{dayText(job.published_at)}</td>
                <td>
                  <StateBadge job={job} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {(page > 0 || reply.next_offset !== null) && (
        <nav className="spread" aria-label="Pages">
          <span className="muted small">
            Jobs {digits(page * PAGE + 1)} to {digits(page * PAGE + jobs.length)}
          </span>
          <div className="actions">
            <Button variant="soft" disabled={!page} onClick={() => turn(page - 1)}>
              Previous
            </Button>
            <Button variant="soft" disabled={reply.next_offset === null} onClick={() => turn(page + 1)}>
              Next
            </Button>
          </div>
        </nav>
      )}
      {selected.length > 0 && (
        <section className="card actions job-selection" aria-label="Selected jobs">
          <strong>{counted(selected.length, "job")} selected</strong>
          <JobActions jobs={selected} onDone={() => select([])} />
        </section>
      )}
    </>
  );

  function openRow(event: MouseEvent, job: Job) {
    if ((event.target as Element).closest("td:first-child") || isRepeatClick(event)) return;
    change({ job: job.key, of: job.source_id }, false);
  }

  function turn(to: number) {
    change({ page: to }, false);
    scrollTo(0, 0);
  }
}
