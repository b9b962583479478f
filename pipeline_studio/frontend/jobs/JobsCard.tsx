import { Button, TextField } from "@radix-ui/themes";
import { Search } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { api } from "../api";
import { counted } from "../wording";
import { useFeedId, useLiveReply } from "./shared";

const REFRESH_MS = 30_000;

/** On a feed's page. */
export function JobsCard() {
  const feed_id = useFeedId();
  const navigate = useNavigate();
  const page = `/feeds/${feed_id}/jobs`;
  const { reply, isForKey } = useLiveReply(
    page,
    (signal) => api("get", "/feeds/{feed_id}/duplicates", { params: { feed_id }, signal }),
    REFRESH_MS,
  );
  function find(form: FormData) {
    const q = String(form.get("q")).trim();
    navigate(q ? `${page}?${new URLSearchParams({ q })}` : page);
  }
  return (
    <section className="card padded stack tight" aria-label="Jobs">
      <h2>Jobs</h2>
      <form className="actions" action={find}>
        <TextField.Root
          className="search-box"
          name="q"
          aria-label="Find a job"
          placeholder="Title, company, place or id"
        >
          <TextField.Slot>
            <Search size={15} />
          </TextField.Slot>
        </TextField.Root>
        <Button variant="soft">Show jobs</Button>
      </form>
      {isForKey && reply && reply.duplicates > 0 && (
        <p className="help">
          {reply.merges ? (
            <Link className="text-button" to={`${page}?state=merged`}>
              {counted(reply.duplicates, "duplicate")} merged
            </Link>
          ) : (
            <>
              {counted(reply.duplicates, "duplicate")} could be merged, such as “<bdi>{reply.examples[0]}</bdi>”. To do
              that, set Duplicates to Merge in this feed’s settings.
            </>
          )}
        </p>
      )}
    </section>
  );
}
