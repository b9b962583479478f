import { useCallback, useState } from "react";
import type { Edit, Graph } from "./types";

const STEPS_KEPT = 200;
const GESTURE_MS = 1000;

interface History {
  graph: Graph;
  past: Graph[];
  future: Graph[];
  gesture?: string;
  editedAt?: number;
  editedIn?: Element | null;
}

/** The draft, with undo and redo. */
export function useHistory(start: () => Graph) {
  const [{ graph, past, future }, setHistory] = useState<History>(() => ({ graph: start(), past: [], future: [] }));

  const edit: Edit = useCallback((change, gesture) => {
    const [editedAt, editedIn] = [Date.now(), document.activeElement];
    setHistory((history) => {
      const isSame = gesture && gesture === history.gesture && editedIn === history.editedIn;
      const goesOn = isSame && editedAt - (history.editedAt ?? 0) < GESTURE_MS;
      const past = goesOn ? history.past : [...history.past.slice(1 - STEPS_KEPT), history.graph];
      return { graph: change(history.graph), past, future: [], gesture, editedAt, editedIn };
    });
  }, []);

  const undo = () =>
    past.length && setHistory({ graph: past[past.length - 1], past: past.slice(0, -1), future: [graph, ...future] });
  const redo = () => future.length && setHistory({ graph: future[0], past: [...past, graph], future: future.slice(1) });
  return { graph, edit, undo, redo, canUndo: past.length > 0, canRedo: future.length > 0 };
}

export type Draft = ReturnType<typeof useHistory>;
