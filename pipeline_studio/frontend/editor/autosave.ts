// Saves a draft and its name shortly after each change, and keeps trying while the server is away.
import { type ApiError, api, type CallOptions, fromJson, toJson } from "../api";
import { edgeId } from "./edits";
import { drawable, type Graph, type Pipeline } from "./types";

const PAUSE_MS = 300;
const RETRY_MS = 2000;
const ABANDONED_MS = 120_000;

/** Edits that are not saved yet. Each tab keeps its own copy of them in the browser. */
interface Unsaved {
  graph: Graph;
  revision: number;
  name?: string;
  /** Sent, but never confirmed: the server may have it. */
  sent?: Graph;
  /** When its tab, which was still open, last wrote it. */
  openAt?: number;
}

const prefixOf = (pipeline: number) => `pipeline-studio-unsaved-${pipeline}-`;

const isSame = (...graphs: Graph[]) =>
  new Set(
    graphs.map(({ nodes, edges }) =>
      toJson([nodes.map((node) => [node.id, node.config ?? {}, node.position]), edges.map(edgeId)]),
    ),
  ).size === 1;

/** The key and edits of a tab that closed before it could save them. */
export function abandonedEdits(pipeline: Pipeline): [string, Unsaved] | undefined {
  for (const key of Object.keys(localStorage).filter((key) => `${key}-`.startsWith(prefixOf(pipeline.id)))) {
    const edits = fromJson<Unsaved>(localStorage.getItem(key) ?? "{}");
    const isSaved = isSame(edits.graph, drawable(pipeline.draft)) && (edits.name ?? pipeline.name) === pipeline.name;
    if (isSaved) localStorage.removeItem(key);
    else if (Date.now() - (edits.openAt ?? 0) > ABANDONED_MS) return [key, edits];
  }
}

export interface SaveStatus {
  pipeline: Pipeline;
  isSaved: boolean;
  failure?: ApiError;
}

export class Autosave {
  status: SaveStatus;
  private readonly key: string;
  private readonly edits: Unsaved;
  private savedGraph: Graph;
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: ReturnType<typeof setTimeout>;
  private isClosed = false;
  private listener = () => {};

  /** It starts from a closed tab's edits, if this browser has any. */
  constructor(pipeline: Pipeline) {
    this.savedGraph = drawable(pipeline.draft);
    [this.key, this.edits] = abandonedEdits(pipeline) ?? [
      prefixOf(pipeline.id) + Math.random().toString(36).slice(2),
      { graph: this.savedGraph, revision: pipeline.revision },
    ];
    this.status = { pipeline, isSaved: !this.hasEdits() };
  }

  get graph() {
    return this.edits.graph;
  }

  get name() {
    return this.edits.name ?? this.status.pipeline.name;
  }

  /** Calls `listener` when the status changes, until the returned function is called. */
  open = (listener: () => void) => {
    this.listener = listener;
    this.resume();
    const listening = new AbortController();
    addEventListener("pagehide", () => this.leave({ keepalive: true }), listening);
    addEventListener("pageshow", () => this.resume(), listening); // Back may bring the same page to life again
    return () => {
      listening.abort();
      this.leave({});
    };
  };

  setGraph(graph: Graph) {
    if (graph === this.edits.graph) return;
    this.edits.graph = graph;
    this.report({}, PAUSE_MS);
  }

  rename(name: string) {
    if (name === this.name) return;
    this.edits.name = name;
    this.report({}, 0);
  }

  setPipeline(pipeline: Pipeline) {
    this.report({ pipeline });
  }

  /** Resolves with the revision that holds the latest edits. Requests go one at a time. */
  save(options: CallOptions = {}): Promise<number> {
    const saving = this.queue.then(() => this.send(options));
    this.queue = saving.then(
      () => this.report({ failure: undefined }, PAUSE_MS),
      (failure: ApiError) => {
        if (!failure.isPassing) this.edits.sent = undefined;
        if (!this.isClosed) this.keep(Date.now());
        this.report({ failure }, failure.isPassing ? RETRY_MS : undefined);
      },
    );
    return saving.then(() => this.edits.revision);
  }

  /** After a conflict: put this tab's draft in place of the other one. */
  async overwrite() {
    const params = { pipeline_id: this.status.pipeline.id };
    this.edits.revision = (await api("get", "/pipelines/{pipeline_id}", { params })).revision;
    await this.save();
  }

  /** Gives up this tab's edits. */
  discard() {
    Object.assign(this.edits, { graph: this.savedGraph, name: undefined, sent: undefined });
    this.report({ failure: undefined });
  }

  private hasEdits() {
    return this.edits.graph !== this.savedGraph || this.edits.name !== undefined || this.edits.sent !== undefined;
  }

  private async send(options: CallOptions) {
    const { edits } = this;
    const request = { params: { pipeline_id: this.status.pipeline.id }, ...options };
    // An unconfirmed draft goes again first. Its reply gives the revision, so a lost reply is never a conflict.
    while (edits.sent || edits.graph !== this.savedGraph) {
      edits.sent ??= edits.graph;
      const body = { draft: edits.sent, revision: edits.revision };
      const pipeline = await api("put", "/pipelines/{pipeline_id}/draft", { ...request, body });
      this.savedGraph = body.draft;
      Object.assign(edits, { sent: undefined, revision: pipeline.revision });
      this.report({ pipeline });
    }
    const { name } = edits;
    if (name === undefined) return;
    const pipeline = await api("put", "/pipelines/{pipeline_id}/name", { ...request, body: { name } });
    if (edits.name === name) edits.name = undefined;
    this.report({ pipeline });
  }

  private report(change: Partial<SaveStatus>, saveInMs?: number) {
    this.status = { ...this.status, ...change, isSaved: !this.hasEdits() };
    if (this.status.isSaved) localStorage.removeItem(this.key);
    if (saveInMs !== undefined) this.schedule(saveInMs);
    this.listener();
  }

  private schedule(milliseconds = PAUSE_MS) {
    clearTimeout(this.timer);
    if (this.hasEdits() && !this.isClosed) this.timer = setTimeout(() => this.save().catch(() => {}), milliseconds);
  }

  private keep(openAt?: number) {
    localStorage.setItem(this.key, toJson({ ...this.edits, openAt }));
  }

  private resume() {
    this.isClosed = false;
    this.schedule();
  }

  private leave(options: CallOptions) {
    this.isClosed = true;
    clearTimeout(this.timer);
    if (!this.hasEdits()) return;
    this.keep(); // in case the request never arrives
    this.save(options).catch(() => {});
  }
}
