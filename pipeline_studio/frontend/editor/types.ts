// The API's types, as the editor narrows them.
import type { ReactNode } from "react";
import type { Schemas } from "../api";
import type { Values } from "../form/schema";

export type Point = Schemas["Position"];
export type GraphEdge = Schemas["Edge"];
export type Problem = Schemas["Problem"];
export type Pipeline = Schemas["Pipeline"];
export type Report = Schemas["NodeStatus"];
export type Counts = Record<string, number>;

export interface GraphNode {
  id: string;
  type: string;
  config?: Values;
  position: Point;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

/** For a graph that the server has laid out. */
export const drawable = ({ nodes, edges = [] }: Schemas["Graph"]): Graph => ({
  nodes: nodes.map((node) => ({ ...node, position: node.position ?? { x: 0, y: 0 } })),
  edges,
});

export type NodeType = Omit<Schemas["NodeTypeView"], "icon"> & { icon: ReactNode };
export type Kinds = Record<string, NodeType>;

/** Applies a change to the draft. Changes in quick succession with the same `gesture` and focus are undone together. */
export type Edit = (change: (graph: Graph) => Graph, gesture?: string) => void;

/** What to test with: a scope's key, and a stored, pinned or pasted job. */
export interface Subject {
  scope: string;
  choice: { job?: number; pin?: number; pasted?: string };
}
