import { useEffect, useMemo, useRef, useState } from "react";
import { call, toJson } from "../../api";
import type { Graph, Quote, Subject, Survey, Trial } from "../types";

const TRIAL_PAUSE_MS = 25;
const SURVEY_PAUSE_MS = 450;
const NO_TRIAL: Trial = { problems: [], summaries: {}, reports: {} };
const NO_SURVEY: Survey = { jobs: 0, fields: {}, hints: [], statuses: {}, failures: [] };

/** The server's latest reply to `request`, asked again shortly after `key` changes. Only a budget allows paid calls. */
function useLive<T>(path: string, request: object, key: string, pauseMs: number, start: T) {
  const [reply, setReply] = useState(start);
  const [error, setError] = useState("");
  const [isPaying, setPaying] = useState(false);
  const latest = useRef({ request, key });
  latest.current = { request, key };

  async function ask(budget?: number, signal?: AbortSignal): Promise<void> {
    const { request, key } = latest.current;
    const pay = budget !== undefined;
    if (pay) setPaying(true);
    try {
      const reply = await call<T>("POST", path, { ...request, budget }, { signal });
      if (key === latest.current.key) setReply(reply);
      else if (pay) await ask(); // the answer is saved by now
      setError("");
    } catch (failure) {
      if (!signal?.aborted) setError((failure as Error).message);
    }
    if (pay) setPaying(false);
  }

  useEffect(() => {
    const outdated = new AbortController();
    const timer = setTimeout(() => ask(undefined, outdated.signal), pauseMs);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [key]);

  return { reply, error, isPaying, ask };
}

/** What the calls that `results` lacks would cost. Null until the price of these very results is known. */
export function useQuote(request: object, ofSample: boolean, results: object | false) {
  const [quoted, setQuoted] = useState<{ results: object; quote: Quote } | null>(null);
  useEffect(() => {
    if (!results) return;
    const outdated = new AbortController();
    call<Quote>("POST", "/quote", { ...request, of_sample: ofSample }, { signal: outdated.signal })
      .then((quote) => setQuoted({ results, quote }))
      .catch(() => {}); // the results themselves show what is wrong
    return () => outdated.abort();
  }, [results]);
  return quoted?.results === results ? quoted.quote : null;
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
