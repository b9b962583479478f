import { useEffect, useMemo, useRef, useState } from "react";
import { call, toJson } from "../../api";
import type { Graph, Subject, Survey, Trial } from "../types";

const TRIAL_PAUSE_MS = 25;
const SURVEY_PAUSE_MS = 450;
const NO_TRIAL: Trial = { problems: [], summaries: {}, reports: {} };
const NO_SURVEY: Survey = { jobs: 0, fields: {}, hints: [], statuses: {}, failures: [] };

/** The server's latest reply to `request`, asked again shortly after `key` changes. Only `pay` allows a paid call. */
function useLive<T>(path: string, request: object, key: string, pauseMs: number, start: T) {
  const [reply, setReply] = useState(start);
  const [error, setError] = useState("");
  const [isPaying, setPaying] = useState(false);
  const latest = useRef({ request, key });
  latest.current = { request, key };

  async function ask(pay: boolean, signal?: AbortSignal): Promise<void> {
    const { request, key } = latest.current;
    if (pay) setPaying(true);
    try {
      const reply = await call<T>("POST", path, { ...request, pay }, { signal });
      if (key === latest.current.key) setReply(reply);
      else if (pay) await ask(false); // the answer is saved by now
      setError("");
    } catch (failure) {
      if (!signal?.aborted) setError((failure as Error).message);
    }
    if (pay) setPaying(false);
  }

  useEffect(() => {
    const outdated = new AbortController();
    const timer = setTimeout(() => ask(false, outdated.signal), pauseMs);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [key]);

  return { reply, error, isPaying, ask };
}

/** The draft's problems and results, on the chosen job and on a sample, kept current as it is edited. */
export function useTrial(graph: Graph, subject: Subject, node: string | undefined, isOffline: boolean) {
  // Moving a node changes no result.
  const logic = useMemo(() => toJson([graph.nodes.map((node) => [node.id, node.config]), graph.edges]), [graph]);
  const request = { graph, ...subject, node };
  const key = toJson([subject, node, isOffline]) + logic;
  const one = useLive("/trial", request, key, TRIAL_PAUSE_MS, NO_TRIAL);
  const many = useLive("/survey", request, key + one.reply.needsCall, SURVEY_PAUSE_MS, NO_SURVEY);
  const problems = useMemo(() => [...one.reply.problems, ...many.reply.hints], [one.reply, many.reply]);
  return { request, trial: one.reply, survey: many.reply, problems, one, many };
}

export type Testing = ReturnType<typeof useTrial>;
