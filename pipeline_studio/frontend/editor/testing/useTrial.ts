import { useMemo, useReducer, useRef } from "react";
import { api, type CallOptions, type Schemas, toJson } from "../../api";
import { useReply } from "../../api/useReply";
import { showError, useAction } from "../../page/actions";
import type { Graph, Subject } from "../types";

type Request = Schemas["DraftTest"];

const TRIAL_PAUSE_MS = 25;
const SURVEY_PAUSE_MS = 450;
const NO_TRIAL: Schemas["JobTest"] = {
  problems: [],
  summaries: {},
  reports: {},
  lacks_key: false,
  needs_call: false,
  job_error: "",
  title: null,
  kept_out: null,
  detail: null,
};
const NO_SURVEY: Schemas["Survey"] = {
  jobs: 0,
  outcomes: {},
  statuses: {},
  calls_needed: 0,
  failures: [],
  fields: {},
  hints: [],
};

/** The latest result of a test, run again shortly after `key` changes. Only `ask` with a budget makes paid calls. */
export function useTest<T>(
  send: (budget: number | undefined, options: CallOptions) => Promise<T>,
  key: string,
  pauseMs: number,
) {
  const { reply, error, isCurrent, setReply } = useReply(key, (signal) => send(undefined, { signal }), pauseMs);
  const { isBusy, run } = useAction();
  const latest = useRef({ key, send, setReply });
  latest.current = { key, send, setReply };

  async function ask(budget?: number) {
    let result = await run(() => send(budget, {})).catch(showError);
    const now = latest.current;
    if (now.key !== key) result = await now.send(undefined, {}).catch(showError); // the answers are saved by now
    if (result && now.key === latest.current.key) now.setReply(result);
  }

  return { reply, error: error?.message, isCurrent, isPaying: isBusy, ask };
}

/** What the calls that `results` lacks would cost. Undefined until the price of these very results is known. */
export function useQuote(body: Request, of_sample: boolean, results: object | false) {
  const key = useMemo(() => (results ? String(Math.random()) : null), [results]);
  const { reply, isCurrent } = useReply(key, (signal) =>
    api("post", "/editor/quote", { params: { of_sample }, body, signal }),
  );
  return isCurrent ? reply : undefined;
}

/** The draft's problems and results, on the chosen job and on a sample, kept current as it is edited. */
export function useTrial(graph: Graph, subject: Subject, node: string | undefined) {
  // Moving a node changes no result.
  const logic = useMemo(() => toJson([graph.nodes.map((node) => [node.id, node.config]), graph.edges]), [graph]);
  const request: Request = { graph, ...subject, node };
  const [round, refresh] = useReducer((count) => count + 1, 0);
  const key = toJson([subject, node, round]) + logic;
  const one = useTest(
    (budget, options) => api("post", "/editor/test", { body: { ...request, budget }, ...options }),
    key,
    TRIAL_PAUSE_MS,
  );
  const trial = one.reply ?? NO_TRIAL;
  const many = useTest(
    (budget, options) => api("post", "/editor/survey", { body: { ...request, budget }, ...options }),
    key + trial.needs_call,
    SURVEY_PAUSE_MS,
  );
  const survey = many.reply ?? NO_SURVEY;
  const problems = useMemo(() => [...trial.problems, ...survey.hints], [trial, survey]);
  return { request, trial, survey, problems, one, many, refresh };
}

export type Testing = ReturnType<typeof useTrial>;
