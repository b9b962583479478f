// Everything that can be done to the graph from a button or a key.
import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api, fromJson, toJson } from "../api";
import { showError } from "../page/actions";
import {
  bottomOf,
  COLUMN,
  canDelete,
  fitted,
  isEnd,
  isOnGrid,
  newNode,
  part,
  spliced,
  withNode,
  without,
} from "./edits";
import type { Graph, GraphEdge, Kinds, Point } from "./types";
import type { Draft } from "./useHistory";

export const FIT = { padding: "5%", maxZoom: 1 } as const;
const ON_CANVAS_ONLY = ["delete", "backspace"];
const MAX_COLUMNS = 5; // a longer line is too small to read, so the layout wraps it
const CLIPBOARD_KEY = "pipelineStudioNodes";

export function useCommands(draft: Draft, kinds: Kinds, selected: string[], select: (ids: string[]) => void) {
  const { graph, edit } = draft;
  const flow = useReactFlow();
  const [isHelpOpen, setHelpOpen] = useState(false);
  const fit = () => void flow.fitView(FIT);
  const fitOnceDrawn = () => setTimeout(fit, 50);

  function addAt(type: string, position: Point, edge?: GraphEdge) {
    const node = newNode(graph, kinds[type], position);
    const added =
      edge && !isEnd(type) ? spliced(withNode(graph, node), node.id, kinds[type], edge) : withNode(graph, node);
    edit(() => added, `add ${node.id}`);
    select([node.id]);
    const isWide =
      added.nodes.some((each) => each.position.x >= MAX_COLUMNS * COLUMN) || added.nodes.length > MAX_COLUMNS + 1;
    if (edge && isWide && isOnGrid(added)) tidy(added, `add ${node.id}`);
    else if (edge) fitOnceDrawn();
  }

  /** After the selected node, or else just before Output. */
  function add(type: string) {
    const output = graph.nodes.find((node) => node.type === "output");
    const leaving = graph.edges.filter((edge) => selected.length === 1 && edge.source === selected[0]);
    const edge = leaving.at(-1) ?? graph.edges.find((edge) => edge.target === output?.id);
    const [before, after] = [edge?.source, edge?.target].map(
      (id) => graph.nodes.find((node) => node.id === id)?.position,
    );
    addAt(
      type,
      before && after ? { x: before.x + COLUMN, y: Math.max(before.y, after.y) } : { x: COLUMN, y: bottomOf(graph) },
      edge,
    );
  }

  function insert(copied: Graph) {
    if (!copied.nodes.length) return;
    const copy = fitted(graph, copied);
    edit((graph) => ({ nodes: [...graph.nodes, ...copy.nodes], edges: [...graph.edges, ...copy.edges] }));
    select(copy.nodes.map((node) => node.id));
    fitOnceDrawn();
  }

  const layOut = () => tidy(graph);

  async function tidy(body: Graph, gesture?: string) {
    try {
      const { nodes } = await api("post", "/editor/layout", { body });
      const positionOf = (id: string) => nodes.find((node) => node.id === id)?.position;
      edit(
        (graph) => ({
          ...graph,
          nodes: graph.nodes.map((node) => ({ ...node, position: positionOf(node.id) ?? node.position })),
        }),
        gesture,
      );
      fitOnceDrawn();
    } catch (error) {
      showError(error as Error);
    }
  }

  function remove() {
    const edgeIds = flow
      .getEdges()
      .filter((edge) => edge.selected)
      .map((edge) => edge.id);
    const hasNodes = graph.nodes.some((node) => selected.includes(node.id) && canDelete(graph, node));
    if (edgeIds.length || hasNodes) edit((graph) => without(graph, kinds, selected, edgeIds));
  }

  function copy(event: ClipboardEvent) {
    const copied = part(graph, selected);
    if (!copied.nodes.length || getSelection()?.toString()) return;
    event.clipboardData?.setData("text/plain", toJson({ [CLIPBOARD_KEY]: copied }));
    event.preventDefault();
    if (event.type === "cut") remove();
  }

  function paste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!text.startsWith(`{"${CLIPBOARD_KEY}"`)) return;
    const copied = fromJson<Record<string, Graph>>(text)[CLIPBOARD_KEY];
    insert(
      part(
        copied,
        copied.nodes.filter((node) => node.type in kinds).map((node) => node.id),
      ),
    );
  }

  const duplicate = () => insert(part(graph, selected));
  const keys: Record<string, () => void> = {
    "mod+z": draft.undo,
    "mod+shift+z": draft.redo,
    "mod+y": draft.redo,
    "mod+d": duplicate,
    "mod+a": () => select(graph.nodes.map((node) => node.id)),
    delete: remove,
    backspace: remove,
    escape: () => select([]),
    f2: () => document.querySelector<HTMLInputElement>(".node-name")?.select(),
    f: fit,
    l: layOut,
    "?": () => setHelpOpen(true),
  };

  function press(event: KeyboardEvent) {
    const modifier = event.ctrlKey || event.metaKey ? (event.shiftKey ? "mod+shift+" : "mod+") : "";
    const key = modifier + event.key.toLowerCase();
    const command = event.altKey ? undefined : keys[key];
    const isTypeAhead = !modifier && document.activeElement?.role === "combobox";
    if (!command || isTypeAhead || (ON_CANVAS_ONLY.includes(key) && !isOnCanvas.current)) return;
    event.preventDefault();
    command();
  }

  // A button that removes itself leaves the focus nowhere, so the last click or focus decides.
  const isOnCanvas = useRef(true);
  const noteArea = (event: Event) => {
    isOnCanvas.current = event.target instanceof Element && Boolean(event.target.closest(".canvas"));
  };
  usePageEvent("pointerdown", noteArea);
  usePageEvent("focusin", noteArea);
  usePageEvent("keydown", outsideText(press));
  usePageEvent("copy", outsideText(copy));
  usePageEvent(
    "cut",
    outsideText((event) => isOnCanvas.current && copy(event)),
  );
  usePageEvent("paste", outsideText(paste));
  return { add, addAt, duplicate, remove, layOut, fit, fitOnceDrawn, isHelpOpen, setHelpOpen };
}

export type Commands = ReturnType<typeof useCommands>;

/** The handler, except where text is typed or a dialog or menu is open. */
function outsideText<E extends Event>(handler: (event: E) => void) {
  const owners = "input, textarea, .cm-editor, [role=dialog], [role=alertdialog], [role=listbox]";
  return (event: E) => document.activeElement?.closest(owners) || event.defaultPrevented || handler(event);
}

function usePageEvent<K extends keyof DocumentEventMap>(type: K, handler: (event: DocumentEventMap[K]) => void) {
  const onEvent = useEffectEvent(handler);
  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener(type, (event) => onEvent(event), listening);
    return () => listening.abort();
  }, [type]);
}
