// What web/api/editor.py sends and takes.
import type { ReactNode } from "react";
import type { Schema, Values } from "../form/schema";

export interface Point {
  x: number;
  y: number;
}

export interface GraphNode {
  id: string;
  type: string;
  config?: Values;
  position: Point;
}

export interface GraphEdge {
  source: string;
  target: string;
  targetHandle?: string | null;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface NodeType {
  type: string;
  label: string;
  help: string;
  handles: (string | null)[];
  example: Values;
  schema: Schema;
  icon: ReactNode;
}

export interface Status {
  name: string;
  revision: number;
  version: number | null;
  hasUnpublishedChanges: boolean;
  feeds: { id: number; name: string }[];
}

export interface Scope {
  key: string;
  name: string;
  source_ids: number[];
}

export interface Opened {
  status: Status;
  graph: Graph;
  nodeTypes: NodeType[];
  scopes: Scope[];
}

export interface Problem {
  node: string | null;
  message: string;
  blocks: boolean;
}

export interface Report {
  status: "success" | "filtered" | "failed" | "skipped";
  reason: string;
  milliseconds: number;
  output: string | null;
  bytes: number | null;
  paths: string[];
}

export interface Exchange {
  prompt: string;
  raw: string | null;
  facts: string;
  isUnasked: boolean;
}

export interface Trial {
  problems: Problem[];
  summaries: Record<string, string>;
  /** In the order in which the nodes ran. */
  reports: Record<string, Report>;
  exchanges: Record<string, Exchange>;
  lacksKey: boolean;
  jobError: string | null;
}

/** The job to test with: a stored one, or pasted text. */
export interface TestJob {
  job?: number;
  pasted?: string;
}
