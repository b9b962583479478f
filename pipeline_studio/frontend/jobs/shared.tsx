// What the parts of the Jobs page have in common.
import { Badge } from "@radix-ui/themes";
import { Pencil, Star } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useNavigate, useParams } from "react-router";
import type { Schemas } from "../api";
import { useReply } from "../api/useReply";
import { useAfterActions } from "../page/actions";

export type Job = Schemas["JobStatus"];

const COLORS = { written: "green", failed: "red", waiting: "indigo", hidden: "amber", merged: "violet" } as const;

export const useFeedId = () => Number(useParams().feed_id);
export const titleOf = (job: Job) => job.title || "Job with no title";
export const today = () => new Date().toISOString().slice(0, 10);
export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function dayText(time: string | null) {
  const day = new Date(time && /^\d{4}-\d\d-\d\d/.test(time) ? time.slice(0, 10) : Number.NaN);
  return Number.isNaN(day.getTime())
    ? (time ?? "")
    : day.toLocaleDateString("en", { dateStyle: "medium", timeZone: "UTC" });
}

/** Like `useReply`, but read again after each action, and `milliseconds` after each reply. */
export function useLiveReply<T>(key: string, send: (signal: AbortSignal) => Promise<T>, milliseconds: number) {
  const [round, setRound] = useState(0);
  const next = () => setRound((before) => before + 1);
  const { reply, error, isCurrent } = useReply(`${key} ${round}`, async (signal) => ({
    key,
    value: await send(signal),
  }));
  useAfterActions(next);
  const onTick = useEffectEvent(() => isCurrent && !document.hidden && next());
  useEffect(() => {
    const timer = setInterval(onTick, milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
  return { reply: reply?.value, error, isForKey: reply?.key === key };
}

/** Changes the address's query, and keeps the page of results. An empty value is left out. */
export function useQueryChange() {
  const navigate = useNavigate();
  return (values: Record<string, string | number | null>, replace = true) => {
    const query = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(values)) {
      if (value) query.set(name, String(value));
      else query.delete(name);
    }
    navigate({ search: String(query) }, { replace, preventScrollReset: true });
  };
}

export function StateBadge({ job }: { job: Job }) {
  const label = job.is_blocked ? "Blocked" : job.state === "merged" ? "Duplicate" : capitalized(job.state);
  return (
    <Badge color={job.state in COLORS ? COLORS[job.state as keyof typeof COLORS] : "gray"} highContrast>
      {label}
    </Badge>
  );
}

export function Marks({ job }: { job: Job }) {
  return (
    <>
      {job.is_edited && (
        <Badge color="gray" variant="outline" highContrast>
          <Pencil size={11} /> Edited
        </Badge>
      )}
      {job.featured_until && (
        <Badge color="amber" variant="outline" highContrast>
          <Star size={11} /> Featured
        </Badge>
      )}
    </>
  );
}
