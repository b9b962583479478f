// What web/api/editor.py sends and takes.
import type { ReactNode } from "react";
import type { ArrivingField } from "../form/arrivals";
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
}

export interface Opened {
  status: Status;
  graph: Graph;
  nodeTypes: NodeType[];
  scopes: Scope[];
  /** Of the first scope. */
  firstJob: number | null;
  /** A destination's label, and its largest document in bytes. */
  sizeLimit: [string, number] | null;
  liquidFilters: string[];
}

export type Kinds = Record<string, NodeType>;

/** Applies a change to the draft. Changes in quick succession with the same `gesture` are undone together. */
export type Edit = (change: (graph: Graph) => Graph, gesture?: string) => void;

export interface Problem {
  node: string | null;
  message: string;
  blocks: boolean;
  line?: number | null;
  token?: string | null;
}

export interface Report {
  status: "success" | "filtered" | "failed" | "skipped";
  reason: string;
  milliseconds: number;
}

export interface Exchange {
  prompt: string;
  raw: string | null;
  facts: string;
}

export interface Difference {
  path: string;
  before: string | null;
  after: string | null;
}

/** The node on screen. Its input and output are JSON text. */
export interface Detail {
  node: string;
  input: string | null;
  output?: string;
  bytes?: number;
  differences?: Difference[];
  exchange?: Exchange;
}

export interface Trial {
  problems: Problem[];
  summaries: Record<string, string>;
  /** In the order in which the nodes ran. */
  reports: Record<string, Report>;
  lacksKey?: boolean;
  needsCall?: boolean;
  jobError?: string;
  title?: string;
  keptOut?: string | null;
  detail?: Detail | null;
}

export interface Quote {
  price: string;
  /** In US dollars. Sent back as the test's budget. */
  ceiling: number;
}

export type Counts = Partial<Record<Report["status"] | "unasked", number>>;

export interface Survey {
  jobs: number;
  fields: Record<string, ArrivingField[]>;
  hints: Problem[];
  statuses: Record<string, Counts>;
  failures: { node: string; reason: string; jobs: [number, string][] }[];
}

/** What to test with: a scope's key, and a stored, pinned or pasted job. */
export interface Subject {
  scope: string;
  choice: { job?: number; pin?: number; pasted?: string };
}
