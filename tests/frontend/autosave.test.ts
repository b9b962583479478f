import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Autosave } from "../../pipeline_studio/frontend/editor/autosave";
import type { Graph, Pipeline } from "../../pipeline_studio/frontend/editor/types";

const graph = (text: string): Graph => ({
  nodes: [{ id: "n", type: "liquid", config: { text }, position: { x: 0, y: 0 } }],
  edges: [],
});

/** Keeps to the rules of the draft and name routes. */
class Server {
  pipeline = { id: 1, name: "Site", revision: 1, draft: graph("start") } as unknown as Pipeline;
  fault?: "down" | "loses replies" | "deleted";
  requests = 0;

  get text() {
    return this.pipeline.draft.nodes[0].config?.text;
  }

  fetch = async (url: string, { body }: RequestInit) => {
    this.requests++;
    if (this.fault === "down") throw new TypeError("Failed to fetch");
    if (this.fault === "deleted") return Response.json({ error: "This pipeline no longer exists" }, { status: 404 });
    const { draft, revision, name } = JSON.parse(String(body ?? "{}"));
    if (url.endsWith("/draft") && JSON.stringify(draft) !== JSON.stringify(this.pipeline.draft)) {
      if (revision !== this.pipeline.revision) return Response.json({ error: "Changed" }, { status: 409 });
      this.pipeline = { ...this.pipeline, draft, revision: revision + 1 };
    }
    if (name === "") return Response.json({ error: "Give the pipeline a name" }, { status: 400 });
    if (name) this.pipeline = { ...this.pipeline, name };
    if (this.fault === "loses replies") throw new TypeError("Failed to fetch");
    return Response.json(this.pipeline);
  };
}

let server: Server;
let closers: (() => void)[];

function openTab() {
  const tab = new Autosave(server.pipeline);
  const close = tab.open(() => {});
  closers.push(close);
  return Object.assign(tab, { close });
}

const wait = (seconds: number) => vi.advanceTimersByTimeAsync(1000 * seconds);

beforeEach(() => {
  [server, closers] = [new Server(), []];
  localStorage.clear();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  vi.stubGlobal("fetch", server.fetch);
});

afterEach(async () => {
  for (const close of closers) close();
  await wait(1);
  vi.useRealTimers();
});

test("quick edits are saved together", async () => {
  const tab = openTab();
  for (const text of ["a", "ab", "abc"]) tab.setGraph(graph(text));
  expect(tab.status.isSaved).toBe(false);
  await wait(1);
  expect([server.text, server.requests, tab.status.isSaved]).toEqual(["abc", 1, true]);
});

test("an edit and a rename are not called saved until the server is back", async () => {
  const tab = openTab();
  server.fault = "down";
  tab.rename("Board");
  await wait(5);
  expect([tab.status.isSaved, tab.status.failure?.status]).toEqual([false, 0]);
  tab.setGraph(graph("offline"));
  server.fault = undefined;
  await wait(3);
  expect([server.pipeline.name, server.text, tab.status.isSaved]).toEqual(["Board", "offline", true]);
  expect([tab.status.failure, localStorage.length]).toEqual([undefined, 0]);
});

test("a refused name is not sent again and again, and edits are still saved", async () => {
  const tab = openTab();
  tab.rename("");
  await wait(60);
  expect([server.requests, tab.status.isSaved]).toEqual([1, false]);
  tab.setGraph(graph("later"));
  await wait(1);
  expect(server.text).toBe("later");
});

test.each([false, true])("a lost reply is no conflict (the tab is reopened: %s)", async (isReopened) => {
  let tab = openTab();
  server.fault = "loses replies";
  tab.setGraph(graph("first"));
  await wait(1);
  server.fault = "down";
  tab.setGraph(graph("second"));
  if (isReopened) tab.close();
  await wait(1);
  server.fault = undefined;
  if (isReopened) tab = openTab();
  await wait(3);
  expect([server.text, tab.status.failure]).toEqual(["second", undefined]);
});

test("one tab's save keeps the edits of another that closed during an outage", async () => {
  const [closing, staying] = [openTab(), openTab()];
  server.fault = "down";
  closing.setGraph(graph("closed"));
  closing.close();
  await wait(1);
  server.fault = undefined;
  staying.setGraph(graph("stayed"));
  await wait(1);

  const reopened = openTab();
  await wait(1);
  expect([reopened.graph, reopened.status.failure?.status, server.text]).toEqual([graph("closed"), 409, "stayed"]);
  await reopened.overwrite();
  expect([server.text, localStorage.length]).toEqual(["closed", 0]);
});

test("a new tab leaves alone the edits of one that is still open", async () => {
  server.fault = "down";
  openTab().setGraph(graph("mine"));
  await wait(1);
  expect(openTab().graph).toEqual(graph("start"));
});

test("the edits of a deleted pipeline stay until they are given up", async () => {
  const tab = openTab();
  server.fault = "deleted";
  tab.setGraph(graph("mine"));
  await wait(60);
  expect([tab.status.failure?.status, tab.graph, server.requests]).toEqual([404, graph("mine"), 1]);
  tab.discard();
  expect(localStorage.length).toBe(0);
});
