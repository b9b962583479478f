import { useEffect, useMemo, useState } from "react";
import { call, toJson } from "../api";
import type { Graph, TestJob, Trial } from "./types";

const PAUSE_MS = 40;
const NOTHING_YET: Trial = { problems: [], summaries: {}, reports: {}, jobError: null };

/** The draft's problems and its results on the test job, kept current as it is edited. */
export function useTrial(graph: Graph, job: TestJob): [Trial, () => void] {
  const [trial, setTrial] = useState(NOTHING_YET);
  const [round, setRound] = useState(0);
  // Moving a node changes no result.
  const logic = useMemo(() => toJson([graph.nodes.map((node) => [node.id, node.config]), graph.edges]), [graph]);

  useEffect(() => {
    const outdated = new AbortController();
    const run = () =>
      call<Trial>("POST", "/trial", { graph, ...job }, { signal: outdated.signal }).then(
        setTrial,
        (error) => outdated.signal.aborted || setTrial((last) => ({ ...last, reports: {}, jobError: error.message })),
      );
    const timer = setTimeout(run, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [logic, job, round]);

  return [trial, () => setRound(round + 1)];
}
