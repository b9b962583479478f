import { useCallback, useEffect, useRef, useState } from "react";
import { type ApiError, call, fromJson, toJson } from "../api";
import { edgeId } from "./edits";
import type { Graph, Opened, Status } from "./types";

const PAUSE_MS = 300;
const RETRY_MS = 2000;

const backupKey = (pipeline: string) => `pipeline-studio-unsaved-${pipeline}`;

/** Where to start: from edits that this browser could not save, if it holds any. */
export function startingPoint(pipeline: string, opened: Opened): { graph: Graph; revision: number } {
  const backup = fromJson(localStorage.getItem(backupKey(pipeline)) ?? "null");
  const outline = ({ nodes, edges }: Graph) =>
    toJson([nodes.map(({ id, config, position }) => [id, config ?? {}, position]), edges.map(edgeId)]);
  if (backup && outline(backup.graph) !== outline(opened.graph)) return backup;
  localStorage.removeItem(backupKey(pipeline));
  return { graph: opened.graph, revision: opened.status.revision };
}

/** Saves the draft shortly after each change, one request at a time, and keeps trying while the server is away. */
export function useAutosave(pipeline: string, graph: Graph, opened: Opened, revision: number) {
  const [status, setStatus] = useState(opened.status);
  const [savedGraph, setSavedGraph] = useState(opened.graph);
  const [failure, setFailure] = useState<ApiError>();
  const state = useRef({ graph, saved: opened.graph, revision, queue: Promise.resolve() }).current;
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
          if (sent === state.graph) localStorage.removeItem(backupKey(pipeline));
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
    // The copy in the browser covers a request that never arrives.
    function leave(event?: Event) {
      if (state.graph === state.saved) return;
      localStorage.setItem(backupKey(pipeline), toJson({ graph: state.graph, revision: state.revision }));
      save({ keepalive: Boolean(event) });
    }
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      leave();
    };
  }, [pipeline, save, state]);

  /** After a conflict: put this tab's draft in place of the other one. */
  async function overwrite() {
    state.revision = (await call<{ status: Status }>("GET", `/pipelines/${pipeline}`)).status.revision;
    await save();
  }

  /** After a conflict: drop this tab's edits. */
  function reload() {
    state.saved = state.graph;
    localStorage.removeItem(backupKey(pipeline));
    location.reload();
  }

  return { status, setStatus, isSaved: graph === savedGraph, failure, save, overwrite, reload };
}

export type Autosave = ReturnType<typeof useAutosave>;
