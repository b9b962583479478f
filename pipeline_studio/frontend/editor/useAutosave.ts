import { useCallback, useEffect, useRef, useState } from "react";
import { type ApiError, call } from "../api";
import type { Graph, Status } from "./types";

const PAUSE_MS = 300;
const RETRY_MS = 2000;

/** Saves the draft shortly after each change, one request at a time, and keeps trying while the server is away. */
export function useAutosave(pipeline: string, graph: Graph, opened: Status) {
  const [status, setStatus] = useState(opened);
  const [savedGraph, setSavedGraph] = useState(graph);
  const [failure, setFailure] = useState<ApiError>();
  const state = useRef({ graph, saved: graph, revision: opened.revision, queue: Promise.resolve() }).current;
  state.graph = graph;

  /** Resolves with the revision that holds the latest edits. */
  const save = useCallback(
    (options?: RequestInit): Promise<number> => {
      const saving = state.queue.then(async () => {
        const sent = state.graph;
        if (sent !== state.saved) {
          const saved = await call<Status>(
            "PUT",
            `/pipelines/${pipeline}/draft`,
            { graph: sent, revision: state.revision },
            options,
          );
          Object.assign(state, { saved: sent, revision: saved.revision });
          setStatus(saved);
          setSavedGraph(sent);
        }
        return state.revision;
      });
      state.queue = saving.then(() => setFailure(undefined), setFailure);
      return saving;
    },
    [pipeline, state],
  );

  useEffect(() => {
    if (graph === savedGraph || failure?.status === 409) return;
    const timer = setTimeout(save, failure ? RETRY_MS : PAUSE_MS);
    return () => clearTimeout(timer);
  }, [graph, savedGraph, failure, save]);

  useEffect(() => {
    function beforeLeaving(event: BeforeUnloadEvent) {
      if (state.graph === state.saved) return;
      save({ keepalive: true });
      event.preventDefault();
    }
    addEventListener("beforeunload", beforeLeaving);
    return () => {
      removeEventListener("beforeunload", beforeLeaving);
      save();
    };
  }, [save, state]);

  /** After a conflict: put this tab's draft in place of the other one. */
  async function overwrite() {
    state.revision = (await call<{ status: Status }>("GET", `/pipelines/${pipeline}`)).status.revision;
    await save();
  }

  /** After a conflict: drop this tab's edits. */
  function reload() {
    state.saved = state.graph;
    location.reload();
  }

  return { status, setStatus, isSaved: graph === savedGraph, failure, save, overwrite, reload };
}

export type Autosave = ReturnType<typeof useAutosave>;
