// What the editor knows of a node's input, for the controls of its form.
import { createContext, type DragEvent } from "react";

import type { Schemas } from "../api";

export interface Mark {
  line: number;
  token?: string | null;
  message: string;
  blocks?: boolean;
}

export interface Arrivals {
  fields: Schemas["ArrivingField"][];
  /** What to underline in a template. */
  marks: Mark[];
  liquidFilters: string[];
  /** The trial's: the graph, the jobs and this node. */
  request?: Schemas["DraftTest"];
}

export const ArrivalsContext = createContext<Arrivals>({ fields: [], marks: [], liquidFilters: [] });

const DRAGGED_FIELD = "application/x-field-path";

export const liquidPath = (path: string) => (path.startsWith("[") ? `data${path}` : `data.${path}`);

/** A code editor takes the plain text of a drop by itself; other controls use `droppable`. */
export function startFieldDrag(event: DragEvent, path: string) {
  event.dataTransfer.setData(DRAGGED_FIELD, path);
  event.dataTransfer.setData("text/plain", `{{ ${liquidPath(path)} }}`);
}

export function droppable(onField: (path: string) => void) {
  const isField = (event: DragEvent) => event.dataTransfer.types.includes(DRAGGED_FIELD);
  return {
    onDragOver: (event: DragEvent) => isField(event) && event.preventDefault(),
    onDrop(event: DragEvent) {
      if (!isField(event)) return;
      event.preventDefault();
      event.stopPropagation();
      onField(event.dataTransfer.getData(DRAGGED_FIELD));
    },
  };
}
