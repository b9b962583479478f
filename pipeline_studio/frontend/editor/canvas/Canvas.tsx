import { Background, MiniMap, type NodeChangeset, Panel, ReactFlow, useConnection, useReactFlow } from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { type DragEvent, useContext, useLayoutEffect, useState } from "react";
import { ColorModeContext } from "$/utils/context";
import { type Schemas, toJson } from "../../api";
import { CARD, edgeId, isEnd, refusal, spliced, withChanged, withEdge } from "../edits";
import type { Counts, Edit, Graph, Kinds, Problem } from "../types";
import { type Commands, FIT } from "../useCommands";
import { CountedEdge, type CountedEdgeType } from "./CountedEdge";
import { type CardNode, NodeCard } from "./NodeCard";

export const DRAGGED_TYPE = "application/x-node-type";
const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { counted: CountedEdge };
const MINIMAP = { width: 132, height: 64 };

interface Props {
  graph: Graph;
  kinds: Kinds;
  trial: Schemas["JobTest"];
  problems: Problem[];
  /** By node, while the sample's results are shown. */
  counts?: Record<string, Counts>;
  selected: string[];
  onSelect: (change: (ids: string[]) => string[]) => void;
  edit: Edit;
  commands: Commands;
}

/** React Flow holds positions while a node is dragged; the graph hears of them on release. */
export function Canvas({ graph, kinds, trial, problems, counts, selected, onSelect, edit, commands }: Props) {
  const { resolvedColorMode } = useContext(ColorModeContext);
  const flow = useReactFlow();
  const [nodes, setNodes] = useState<CardNode[]>([]);
  const [edges, setEdges] = useState<CountedEdgeType[]>([]);
  const [aimedAt, setAimedAt] = useState<string>(); // the edge that a drop would splice into

  useLayoutEffect(() => {
    setNodes((shown) =>
      graph.nodes.map(({ id, type, position }) => {
        const before = shown.find((node) => node.id === id);
        const data = {
          kind: kinds[type],
          summary: trial.summaries[id],
          problems: problems.filter((each) => each.node === id),
          report: trial.reports[id],
        };
        const facts = ({ summary, problems, report }: CardNode["data"]) => toJson([summary, problems, report]);
        return {
          ...before,
          id,
          type: "card",
          ariaLabel: `${kinds[type].label} node ${id}`,
          position: before?.dragging ? before.position : position,
          selected: selected.includes(id),
          data: before && before.data.kind === data.kind && facts(before.data) === facts(data) ? before.data : data, // spares a render
        };
      }),
    );
  }, [graph.nodes, kinds, trial, problems, selected]);

  useLayoutEffect(() => {
    setEdges((shown) =>
      graph.edges.map((edge) => {
        const id = edgeId(edge);
        const selected = shown.find((each) => each.id === id)?.selected;
        return {
          ...edge,
          id,
          selected,
          type: "counted",
          className: id === aimedAt ? "aimed-at" : "",
          data: { counts: counts?.[edge.source] },
        };
      }),
    );
  }, [graph.edges, counts, aimedAt]);

  function onNodesChange(changes: NodeChangeset<CardNode>) {
    setNodes((shown) => changes.applyTo(shown));
    for (const change of changes) {
      if (change.type === "select") {
        onSelect((ids) => [...ids.filter((id) => id !== change.id), ...(change.selected ? [change.id] : [])]);
      } else if (change.type === "position" && change.position && !change.dragging) {
        const position = { x: Math.round(change.position.x), y: Math.round(change.position.y) };
        edit((graph) => withChanged(graph, change.id, { position }), "move");
      }
    }
  }

  function edgeUnder(pointer: { clientX: number; clientY: number }) {
    const elements = document.elementsFromPoint(pointer.clientX, pointer.clientY);
    const id = elements.map((element) => element.closest<SVGElement>(".react-flow__edge")).find(Boolean)?.dataset.id;
    return graph.edges.find((edge) => edgeId(edge) === id);
  }

  /** Only a node that has no edge yet is spliced in by dragging. */
  function edgeFor(node: CardNode, event: unknown) {
    const isLoose =
      !isEnd(node.data.kind.type) && !graph.edges.some((edge) => edge.source === node.id || edge.target === node.id);
    return isLoose && event instanceof MouseEvent ? edgeUnder(event) : undefined;
  }

  function aim(edge: ReturnType<typeof edgeUnder>) {
    setAimedAt(edge && edgeId(edge));
  }

  function onNodeDragStop(event: unknown, node: CardNode) {
    const edge = edgeFor(node, event);
    if (edge) edit((graph) => spliced(graph, node.id, node.data.kind, edge), "move");
    aim(undefined);
  }

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes(DRAGGED_TYPE)) return;
    event.preventDefault();
    aim(edgeUnder(event));
  }

  function onDrop(event: DragEvent) {
    event.preventDefault();
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    const position = { x: Math.round(x - CARD.width / 2), y: Math.round(y - CARD.height / 2) };
    commands.addAt(event.dataTransfer.getData(DRAGGED_TYPE), position, edgeUnder(event));
    aim(undefined);
  }

  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={(changes) => setEdges((shown) => changes.applyTo(shown))}
      onConnect={(edge) => edit((graph) => withEdge(graph, edge))}
      isValidConnection={(edge) => !refusal(graph, edge.source, edge.target)}
      onNodeDrag={(event, node) => aim(edgeFor(node, event))}
      onNodeDragStop={onNodeDragStop}
      onDragOver={onDragOver}
      onDragLeave={() => aim(undefined)}
      onDrop={onDrop}
      deleteKeyCode={null}
      connectionRadius={36}
      minZoom={0.1}
      forceColorMode={resolvedColorMode}
      attributionPosition="bottom-left"
      fitView
      fitViewOptions={FIT}
    >
      <Background gap={20} />
      <MiniMap pannable zoomable style={MINIMAP} nodeBorderRadius={14} />
      <Refusal graph={graph} />
    </ReactFlow>
  );
}

/** Says why, while an edge is held over a place that it may not go. */
function Refusal({ graph }: { graph: Graph }) {
  const reason = useConnection(({ fromHandle: from, toHandle: to }) => {
    if (!from || !to || (from.nodeId === to.nodeId && from.type === to.type)) return undefined;
    if (from.type === to.type) return "An edge goes from the right of one node to the left of another";
    return from.type === "source" ? refusal(graph, from.nodeId, to.nodeId) : refusal(graph, to.nodeId, from.nodeId);
  });
  return (
    reason && (
      <Panel position="top-center" className="notice" data-accent-color="red" role="alert">
        {reason}
      </Panel>
    )
  );
}
