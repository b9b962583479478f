// Edits of a graph. Each returns a new one; whether it is valid is the server's to say.
import type { Graph, GraphEdge, GraphNode, Kinds, NodeType, Point } from "./types";

export const CARD = { width: 196, height: 76 };
export const COLUMN = 260;
export const ROW = 120;

export const edgeId = (edge: GraphEdge) => JSON.stringify([edge.source, edge.target, edge.targetHandle ?? null]);
export const isEnd = (type: string) => type === "input" || type === "output";

/** A pipeline needs one Input and one Output. A second of either, as a file may bring, can be deleted. */
export const canDelete = (graph: Graph, { type }: GraphNode) =>
  !isEnd(type) || graph.nodes.filter((node) => node.type === type).length > 1;

/** Whether the nodes are still where a layout put them. */
export const isOnGrid = (graph: Graph) =>
  graph.nodes.every(({ position: { x, y } }) => x % COLUMN === 0 && y % ROW === 0);

function freeId(taken: { id: string }[], wanted: string): string {
  let id = wanted;
  for (let number = 2; taken.some((node) => node.id === id); number++) id = `${wanted.replace(/_\d+$/, "")}_${number}`;
  return id;
}

export function newNode(graph: Graph, kind: NodeType, position: Point): GraphNode {
  return { id: freeId(graph.nodes, kind.type), type: kind.type, config: kind.example, position };
}

export const withNode = (graph: Graph, node: GraphNode): Graph => ({ ...graph, nodes: [...graph.nodes, node] });

export function withChanged(graph: Graph, id: string, change: Partial<GraphNode>): Graph {
  return { ...graph, nodes: graph.nodes.map((node) => (node.id === id ? { ...node, ...change } : node)) };
}

export function renamed(graph: Graph, id: string, newId: string): Graph {
  const name = (each: string) => (each === id ? newId : each);
  const edges = graph.edges.map((edge) => ({ ...edge, source: name(edge.source), target: name(edge.target) }));
  return { ...withChanged(graph, id, { id: newId }), edges };
}

/** An input takes one edge, so a new edge takes the place of the one that was there. */
export function withEdge(graph: Graph, { source, target, targetHandle }: GraphEdge): Graph {
  const others = graph.edges.filter(
    (edge) => edge.target !== target || (edge.targetHandle ?? null) !== (targetHandle ?? null),
  );
  return { ...graph, edges: [...others, { source, target, ...(targetHandle && { targetHandle }) }] };
}

/** A file may have edges that fit no input. The canvas cannot draw them, so each takes a free input, or goes. */
export function withDrawableEdges(graph: Graph, kinds: Kinds): Graph {
  const typeOf = (id: string) => graph.nodes.find((node) => node.id === id)?.type ?? "";
  const handlesOf = (edge: GraphEdge) => (typeOf(edge.source) === "output" ? [] : kinds[typeOf(edge.target)].handles);
  const fits = (edge: GraphEdge) => handlesOf(edge).includes(edge.targetHandle ?? null);
  if (graph.edges.every(fits)) return graph;
  let repaired = { ...graph, edges: graph.edges.filter(fits) };
  for (const edge of graph.edges.filter((edge) => !fits(edge))) {
    const taken = repaired.edges.filter((each) => each.target === edge.target).map((each) => each.targetHandle ?? null);
    const free = handlesOf(edge).find((handle) => !taken.includes(handle));
    if (free !== undefined) repaired = withEdge(repaired, { ...edge, targetHandle: free });
  }
  return repaired;
}

export function fromHereOn(graph: Graph, id: string): Set<string> {
  const found = new Set([id]);
  for (const each of found) for (const edge of graph.edges) if (edge.source === each) found.add(edge.target);
  return found;
}

/** Why this edge may not be drawn, if it may not. */
export function refusal(graph: Graph, source: string, target: string): string | undefined {
  if (source === target) return "A node cannot feed itself";
  if (fromHereOn(graph, target).has(source)) return `That would make a loop: “${target}” already leads to “${source}”`;
}

/**
 * The node put on the edge. What follows moves right if there is no room. A node with two inputs combines the result
 * before it with what went into that: after Liquid, a merge takes the job as its base and Liquid as its patch.
 */
export function spliced(graph: Graph, id: string, kind: NodeType, edge: GraphEdge): Graph {
  const at = (id: string) => graph.nodes.find((node) => node.id === id)?.position ?? { x: 0, y: 0 };
  const x = Math.max(at(id).x, at(edge.source).x + COLUMN);
  const shift = Math.max(0, x + COLUMN - at(edge.target).x);
  const later = fromHereOn(graph, edge.target);
  const moved = (node: GraphNode) => (node.id === id ? x : node.position.x + (later.has(node.id) ? shift : 0));
  const nodes = graph.nodes.map((node) => ({ ...node, position: { ...node.position, x: moved(node) } }));
  const earlier = kind.handles.length > 1 && graph.edges.find((each) => each.target === edge.source);
  const sources = earlier ? [earlier.source, edge.source] : [edge.source];
  let result = withEdge({ ...graph, nodes }, { ...edge, source: id });
  for (const [index, source] of sources.entries()) {
    result = withEdge(result, { source, target: id, targetHandle: kind.handles[index] });
  }
  const isInTheWay = earlier && at(earlier.source).y === at(edge.source).y;
  return isInTheWay
    ? withChanged(result, edge.source, { position: { ...at(edge.source), y: at(edge.source).y + ROW } })
    : result;
}

/** Where a node is taken out of a line, what fed it (its first input) feeds what it fed. */
export function without(graph: Graph, kinds: Kinds, nodeIds: string[], edgeIds: string[] = []): Graph {
  let { nodes, edges } = graph;
  for (const node of graph.nodes.filter((node) => nodeIds.includes(node.id))) {
    if (!canDelete({ nodes, edges }, node)) continue;
    const { id, type } = node;
    const feeding = edges.find((edge) => edge.target === id && (edge.targetHandle ?? null) === kinds[type].handles[0]);
    const healed = edges.flatMap((edge) =>
      feeding && edge.source === id ? [{ ...edge, source: feeding.source }] : [],
    );
    edges = [...edges.filter((edge) => edge.source !== id && edge.target !== id), ...healed];
    nodes = nodes.filter((each) => each !== node);
  }
  return { nodes, edges: edges.filter((edge) => !edgeIds.includes(edgeId(edge))) };
}

/** These nodes with the edges between them. Input and Output exist once, so they are never copied. */
export function part(graph: Graph, ids: string[]): Graph {
  const nodes = graph.nodes.filter((node) => ids.includes(node.id) && !isEnd(node.type));
  const has = (id: string) => nodes.some((node) => node.id === id);
  return { nodes, edges: graph.edges.filter((edge) => has(edge.source) && has(edge.target)) };
}

/** The part with ids that the graph does not have, placed below it. */
export function fitted(graph: Graph, copied: Graph): Graph {
  const down = bottomOf(graph) - Math.min(...copied.nodes.map((node) => node.position.y));
  let copy = {
    ...copied,
    nodes: copied.nodes.map((node) => ({ ...node, position: { ...node.position, y: node.position.y + down } })),
  };
  for (const { id } of copied.nodes) {
    const others = copy.nodes.filter((node) => node.id !== id);
    copy = renamed(copy, id, freeId([...graph.nodes, ...others], id));
  }
  return copy;
}

export const bottomOf = (graph: Graph) => Math.max(0, ...graph.nodes.map((node) => node.position.y)) + ROW;
