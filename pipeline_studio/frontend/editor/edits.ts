// Edits of a graph. Each returns a new one; whether it is valid is the server's to say.
import type { Graph, GraphEdge, GraphNode, NodeType, Point } from "./types";

export const edgeId = (edge: GraphEdge) => JSON.stringify([edge.source, edge.target, edge.targetHandle ?? null]);

export function freeId(graph: Graph, wanted: string): string {
  let id = wanted;
  for (let number = 2; graph.nodes.some((node) => node.id === id); number++) id = `${wanted}_${number}`;
  return id;
}

export function newNode(graph: Graph, kind: NodeType, position: Point): GraphNode {
  return { id: freeId(graph, kind.type), type: kind.type, config: kind.example, position };
}

export const withNode = (graph: Graph, node: GraphNode): Graph => ({ ...graph, nodes: [...graph.nodes, node] });

export function withChanged(graph: Graph, id: string, change: Partial<GraphNode>): Graph {
  return { ...graph, nodes: graph.nodes.map((node) => (node.id === id ? { ...node, ...change } : node)) };
}

/** An input takes one edge, so a new edge takes the place of the one that was there. */
export function withEdge(graph: Graph, { source, target, targetHandle }: GraphEdge): Graph {
  const others = graph.edges.filter(
    (edge) => edge.target !== target || (edge.targetHandle ?? null) !== (targetHandle ?? null),
  );
  return { ...graph, edges: [...others, { source, target, ...(targetHandle && { targetHandle }) }] };
}

export function without(graph: Graph, nodeIds: string[], edgeIds: string[] = []): Graph {
  const stays = (edge: GraphEdge) =>
    !edgeIds.includes(edgeId(edge)) && !nodeIds.includes(edge.source) && !nodeIds.includes(edge.target);
  return { nodes: graph.nodes.filter((node) => !nodeIds.includes(node.id)), edges: graph.edges.filter(stays) };
}
