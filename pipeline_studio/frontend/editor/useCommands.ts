// Everything that can be done to the graph from a button or a key.
import { useReactFlow } from "@xyflow/react";
import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { call, fromJson, toJson } from "../api";
import { bottomOf, COLUMN, fitted, isEnd, newNode, part, spliced, withNode, without } from "./edits";
import type { Graph, GraphEdge, Kinds, Point } from "./types";
import type { Draft } from "./useHistory";

export const FIT = { padding: 0.1, maxZoom: 1 };
const CLIPBOARD_KEY = "pipelineStudioNodes";

export function useCommands(draft: Draft, kinds: Kinds, selected: string[], select: (ids: string[]) => void) {
  const { graph, edit } = draft;
  const flow = useReactFlow();
  const [isHelpOpen, setHelpOpen] = useState(false);
  const fit = () => void flow.fitView(FIT);
  const fitOnceDrawn = () => setTimeout(fit, 50);

  function addAt(type: string, position: Point, edge?: GraphEdge) {
    const node = newNode(graph, kinds[type], position);
    edit((graph) =>
      edge && !isEnd(type) ? spliced(withNode(graph, node), node.id, kinds[type], edge) : withNode(graph, node),
    );
    select([node.id]);
    if (edge) fitOnceDrawn();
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

  async function layOut() {
    try {
      const { nodes } = await call<Graph>("POST", "/layout", graph);
      const positionOf = (id: string) => nodes.find((node) => node.id === id)?.position;
      edit((graph) => ({
        ...graph,
        nodes: graph.nodes.map((node) => ({ ...node, position: positionOf(node.id) ?? node.position })),
      }));
      fitOnceDrawn();
    } catch (error) {
      toast.error((error as Error).message);
    }
  }

  function remove() {
    const edgeIds = flow
      .getEdges()
      .filter((edge) => edge.selected)
      .map((edge) => edge.id);
    if (edgeIds.length || part(graph, selected).nodes.length) edit((graph) => without(graph, kinds, selected, edgeIds));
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
    const copied: Graph = fromJson(text)[CLIPBOARD_KEY];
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
    const command = event.altKey ? undefined : keys[modifier + event.key.toLowerCase()];
    if (!command) return;
    event.preventDefault();
    command();
  }

  useOutsideFields({ keydown: press, copy, cut: copy, paste });
  return { add, addAt, duplicate, remove, layOut, fit, fitOnceDrawn, isHelpOpen, setHelpOpen };
}

export type Commands = ReturnType<typeof useCommands>;

/** Listens on the whole page, except where text is typed or a dialog or menu is open. */
function useOutsideFields(handlers: Record<string, (event: any) => void>) {
  const latest = useRef(handlers);
  latest.current = handlers;
  useEffect(() => {
    const owners = "input, textarea, .cm-editor, [role=dialog], [role=listbox], [role=combobox]";
    const listener = (event: Event) =>
      document.activeElement?.closest(owners) || event.defaultPrevented || latest.current[event.type](event);
    const types = Object.keys(latest.current);
    types.forEach((type) => document.addEventListener(type, listener));
    return () => types.forEach((type) => document.removeEventListener(type, listener));
  }, []);
}
