// One job's whole story.
import { Button, Dialog, Tabs } from "@radix-ui/themes";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, toJson } from "../api";
import { ActionButton } from "../page/ActionButton";
import { showError, useAction } from "../page/actions";
import { Notice } from "../page/Summary";
import { ScrollRegion } from "../ScrollRegion";
import { keepOpen } from "../Sheet";
import { CompanyForm } from "./CompanyForm";
import { JobActions } from "./JobActions";
import { JobFields } from "./JobFields";
import {
  capitalized,
  dayText,
  type Job,
  Marks,
  StateBadge,
  titleOf,
  useFeedId,
  useLiveReply,
  useQueryChange,
} from "./shared";

type Story = Schemas["Story"];

const REFRESH_MS = 2000;
const MAX_JSON_LENGTH = 100_000;

export function JobDialog({ jobKey, sourceId }: { jobKey: string; sourceId?: number }) {
  const params = { feed_id: useFeedId(), key: jobKey, source_id: sourceId };
  const change = useQueryChange();
  const close = () => change({ job: null, of: null });
  const { reply: story, error } = useLiveReply(
    "story",
    (signal) => api("get", "/feeds/{feed_id}/job", { params, signal }),
    REFRESH_MS,
  );
  if (!story && !error) return null;
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Content maxWidth="820px" align="start" className="job-dialog" {...keepOpen}>
        <div className="spread">
          <Dialog.Title mb="0">
            <bdi>{story ? titleOf(story.status) : "Job"}</bdi>
          </Dialog.Title>
          <Button variant="soft" color="gray" onClick={close}>
            Close
          </Button>
        </div>
        <Dialog.Description size="2" className="muted">
          {story ? facts(story) : jobKey}
        </Dialog.Description>
        {error && <Notice color="amber">{error.message}.</Notice>}
        {story && <Details story={story} onDeleted={close} />}
      </Dialog.Content>
    </Dialog.Root>
  );
}

function Details({ story, onDeleted }: { story: Story; onDeleted: () => void }) {
  const feed_id = useFeedId();
  const job = story.status;
  const [tab, setTab] = useState(job.state === "merged" ? "duplicates" : "fields");
  const { run } = useAction();
  const params = { feed_id, key: job.key };
  async function remove() {
    const reply = await run((options) => api("delete", "/feeds/{feed_id}/job", { params, ...options })).catch(
      showError,
    );
    if (reply !== undefined) onDeleted();
  }
  const shown =
    (tab === "duplicates" && !story.duplicates.length) || (tab === "company" && !story.company_name) ? "fields" : tab;
  return (
    <>
      <p className="job-state" role="status">
        <StateBadge job={job} />
        <Marks job={job} />
        <span>{explanation(story)}</span>
      </p>
      <div className="actions">
        <JobActions jobs={[job]} />
        {story.editor_link && (
          <Button variant="soft" asChild>
            <Link to={story.editor_link}>Open in the editor</Link>
          </Button>
        )}
        {story.is_added_by_hand && (
          <Button variant="soft" color="red" onClick={remove}>
            Delete
          </Button>
        )}
      </div>
      {story.stored && story.job && (
        <Tabs.Root value={shown} onValueChange={setTab}>
          <Tabs.List wrap="wrap">
            <Tabs.Trigger value="fields">Fields</Tabs.Trigger>
            {story.company_name && <Tabs.Trigger value="company">Company</Tabs.Trigger>}
            {story.duplicates.length > 0 && (
              <Tabs.Trigger value="duplicates">Duplicates ({story.duplicates.length})</Tabs.Trigger>
            )}
            <Tabs.Trigger value="stored">Stored job</Tabs.Trigger>
            <Tabs.Trigger value="document">Document</Tabs.Trigger>
          </Tabs.List>
          {/* These two stay mounted, so that another tab does not discard what was typed. */}
          <Tabs.Content value="fields" forceMount hidden={shown !== "fields"}>
            <JobFields story={story} job={story.job} />
          </Tabs.Content>
          {story.company_name && (
            <Tabs.Content value="company" forceMount hidden={shown !== "company"}>
              <CompanyForm key={story.company_name} name={story.company_name} inSource={story.stored.company} />
            </Tabs.Content>
          )}
          <Tabs.Content value="duplicates">
            <Duplicates story={story} />
          </Tabs.Content>
          <Tabs.Content value="stored">
            <Json label="Stored job" value={story.stored} />
          </Tabs.Content>
          <Tabs.Content value="document">
            {story.document ? (
              <Json label="Document" value={story.document} />
            ) : (
              <p className="muted">{noDocument(job)}</p>
            )}
          </Tabs.Content>
        </Tabs.Root>
      )}
    </>
  );
}

function Duplicates({ story }: { story: Story }) {
  const feed_id = useFeedId();
  const change = useQueryChange();
  const separate = (job: Job) => (
    <ActionButton
      method="DELETE"
      route="/feeds/{feed_id}/duplicates"
      params={{ feed_id, key: job.key, source_id: job.source_id }}
      look="link"
    >
      Not a duplicate
    </ActionButton>
  );
  return (
    <ul className="job-copies">
      {story.duplicates.map((other) => (
        <li key={`${other.source_id} ${other.key}`}>
          <div>
            <button
              type="button"
              className="row-title"
              onClick={() => change({ job: other.key, of: other.source_id }, false)}
            >
              <bdi>{titleOf(other)}</bdi>
            </button>
            <div className="muted small">{[other.source, other.place, other.key].filter(Boolean).join(" · ")}</div>
          </div>
          <StateBadge job={other} />
          {other.state === "merged" ? story.status.state !== "merged" && separate(other) : separate(story.status)}
        </li>
      ))}
    </ul>
  );
}

function Json({ label, value }: { label: string; value: unknown }) {
  return (
    <ScrollRegion label={label} className="job-json">
      <pre>{toJson(value, 2).slice(0, MAX_JSON_LENGTH)}</pre>
    </ScrollRegion>
  );
}

function facts({ status, first_seen_at }: Story) {
  const seen = first_seen_at && `first seen ${dayText(first_seen_at)}`;
  return [status.company, status.source && `from ${status.source}`, seen, `id ${status.key}`]
    .filter(Boolean)
    .join(" · ");
}

function explanation({ status: job, duplicates }: Story) {
  const winner = duplicates[0];
  const texts = {
    written: `It is at the destination${job.version ? `, as version ${job.version} built it` : ""}`,
    filtered: `“${job.node}” left it out: ${job.reason}`,
    failed: `It failed at “${job.node}”: ${job.reason}`,
    waiting: capitalized(job.reason),
    removed: `Its document was removed on ${dayText(job.since)}, as ${job.reason}`,
    merged: winner ? `Duplicate of “${titleOf(winner)}” from ${winner.source}` : job.reason,
    hidden: job.is_blocked
      ? "Its company is blocked"
      : `You hid it ${job.reason || "in this feed"} on ${dayText(job.since)}`,
  };
  const sentences = [
    texts[job.state].replace(/\.$/, ""),
    job.has_document && job.state !== "written" && "An earlier document of it is still at the destination",
    job.featured_until && `It is featured until ${dayText(job.featured_until)}`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

const noDocument = (job: Job) =>
  job.state === "written"
    ? "Running the job again gives another document, as when a template reads the clock. Look it up at the destination."
    : "Only a written job has a document to show.";
