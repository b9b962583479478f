import {
  applyEdgeChanges,
  applyNodeChanges,
  Background,
  Controls,
  type Edge,
  type NodeChange,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { type DragEvent, useContext, useLayoutEffect, useState } from "react";
import { ColorModeContext } from "$/utils/context";
import { edgeId, withChanged, withEdge, without } from "./edits";
import { type CardNode, NodeCard } from "./NodeCard";
import type { Graph, NodeType, Point, Trial } from "./types";

export const DRAGGED_TYPE = "application/x-node-type";
export const CARD = { width: 196, height: 76 };
const NODE_TYPES = { card: NodeCard };
const FIT = { padding: 0.12, maxZoom: 1 };

interface Props {
  graph: Graph;
  kinds: Record<string, NodeType>;
  trial: Trial;
  selected: string[];
  onSelect: (change: (ids: string[]) => string[]) => void;
  onEdit: (change: (graph: Graph) => Graph) => void;
  onAdd: (type: string, position: Point) => void;
}

/** React Flow holds positions while a node is dragged; the graph hears of them on release. */
export function Canvas({ graph, kinds, trial, selected, onSelect, onEdit, onAdd }: Props) {
  const { resolvedColorMode } = useContext(ColorModeContext);
  const flow = useReactFlow();
  const [nodes, setNodes] = useState<CardNode[]>([]);
  const [edges, setEdges] = useState<Edge[]>([]);

  useLayoutEffect(() => {
    setNodes((shown) =>
      graph.nodes.map(({ id, type, position }) => {
        const before = shown.find((node) => node.id === id);
        const problems = trial.problems.filter((problem) => problem.node === id);
        return {
          ...before,
          id,
          type: "card",
          ariaLabel: `${kinds[type].label} node ${id}`,
          position: before?.dragging ? before.position : position,
          selected: selected.includes(id),
          deletable: type !== "input" && type !== "output",
          data: { kind: kinds[type], summary: trial.summaries[id], problems, report: trial.reports[id] },
        };
      }),
    );
  }, [graph.nodes, kinds, trial, selected]);

  useLayoutEffect(() => setEdges(graph.edges.map((edge) => ({ ...edge, id: edgeId(edge) }))), [graph.edges]);

  function onNodesChange(changes: NodeChange<CardNode>[]) {
    setNodes((shown) => applyNodeChanges(changes, shown));
    for (const change of changes) {
      if (change.type === "select") {
        onSelect((ids) => [...ids.filter((id) => id !== change.id), ...(change.selected ? [change.id] : [])]);
      } else if (change.type === "position" && change.position && !change.dragging) {
        const position = { x: Math.round(change.position.x), y: Math.round(change.position.y) };
        onEdit((graph) => withChanged(graph, change.id, { position }));
      }
    }
  }

  function onDrop(event: DragEvent) {
    const type = event.dataTransfer.getData(DRAGGED_TYPE);
    event.preventDefault();
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    if (type) onAdd(type, { x: Math.round(x - CARD.width / 2), y: Math.round(y - CARD.height / 2) });
  }

  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={(changes) => setEdges((shown) => applyEdgeChanges(changes, shown))}
      onConnect={(edge) => onEdit((graph) => withEdge(graph, edge))}
      onDelete={(gone) =>
        onEdit((graph) =>
          without(
            graph,
            gone.nodes.map((node) => node.id),
            gone.edges.map((edge) => edge.id),
          ),
        )
      }
      isValidConnection={(edge) => edge.source !== edge.target}
      onDragOver={(event) => event.preventDefault()}
      onDrop={onDrop}
      deleteKeyCode={["Backspace", "Delete"]}
      connectionRadius={36}
      minZoom={0.15}
      colorMode={resolvedColorMode}
      fitView
      fitViewOptions={FIT}
    >
      <Background gap={20} />
      <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
    </ReactFlow>
  );
}
