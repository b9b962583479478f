import { describe, expect, test } from "vitest";
import * as edits from "../../pipeline_studio/frontend/editor/edits";
import type { Graph, GraphEdge, Kinds, NodeType } from "../../pipeline_studio/frontend/editor/types";

const { COLUMN, ROW } = edits;

const kind = (type: string, handles: (string | null)[] = [null]) =>
  ({ type, handles, example: { from: type } }) as unknown as NodeType;
const kinds: Kinds = {
  input: kind("input", []),
  output: kind("output"),
  liquid: kind("liquid"),
  merge: kind("merge", ["base", "patch"]),
};
const TYPES: Record<string, string> = { in: "input", out: "output", out2: "output", merge: "merge" };

/** "a>merge.patch" is an edge from a to the input `patch` of merge. */
function edge(text: string): GraphEdge {
  const [source, target, targetHandle] = text.split(/[>.]/);
  return { source, target, ...(targetHandle && { targetHandle }) };
}

/** Frozen, so that an edit which changes its argument, and so breaks undo, throws. */
function frozen<T>(value: T): T {
  if (value && typeof value === "object") Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** The nodes stand in one row, a column apart. */
function graphOf(ids: string, edges = ""): Graph {
  const nodes = ids
    .split(" ")
    .map((id, at) => ({ id, type: TYPES[id] ?? "liquid", position: { x: at * COLUMN, y: 0 } }));
  return frozen({ nodes, edges: edges ? edges.split(" ").map(edge) : [] });
}

const idsOf = (graph: Graph) => graph.nodes.map((node) => node.id).join(" ");
const edgesOf = (graph: Graph) =>
  graph.edges
    .map(({ source, target, targetHandle }) => `${source}>${target}${targetHandle ? `.${targetHandle}` : ""}`)
    .sort()
    .join(" ");
const columnsOf = (graph: Graph) => Object.fromEntries(graph.nodes.map((node) => [node.id, node.position.x / COLUMN]));

const line = graphOf("in a b out", "in>a a>b b>out");
const fork = graphOf("in a b merge out", "in>a in>b a>merge.base b>merge.patch merge>out");

describe("adding and changing a node", () => {
  test.each([
    ["in out", "liquid"],
    ["liquid", "liquid_2"],
    ["liquid liquid_2 liquid_4", "liquid_3"],
  ])("beside %s, a new node is called %s and has its type's example", (taken, id) => {
    const position = { x: 5, y: 7 };
    const node = edits.newNode(graphOf(taken), kinds.liquid, position);
    expect(node).toEqual({ id, type: "liquid", config: { from: "liquid" }, position });
    expect(idsOf(edits.withNode(graphOf(taken), node))).toBe(`${taken} ${id}`);
  });

  test("a change touches one node", () => {
    const changed = edits.withChanged(line, "a", { config: { template: "x" } });
    expect(changed.nodes[1]).toEqual({ ...line.nodes[1], config: { template: "x" } });
    expect(changed.nodes[2]).toBe(line.nodes[2]);
  });

  test("a renamed node keeps its edges", () => {
    const graph = edits.renamed(fork, "b", "tags");
    expect(idsOf(graph)).toBe("in a tags merge out");
    expect(edgesOf(graph)).toBe("a>merge.base in>a in>tags merge>out tags>merge.patch");
  });
});

describe("drawing an edge", () => {
  test("it replaces the edge into the same input, and no other", () => {
    expect(edgesOf(edits.withEdge(line, { source: "a", target: "out", targetHandle: null }))).toBe("a>b a>out in>a");
    expect(edgesOf(edits.withEdge(fork, edge("in>merge.patch")))).toBe(
      "a>merge.base in>a in>b in>merge.patch merge>out",
    );
  });

  test("an edge's id depends on its input, but not on how a missing one is written", () => {
    expect(edits.edgeId(edge("a>b"))).toBe(edits.edgeId({ source: "a", target: "b", targetHandle: null }));
    expect(edits.edgeId(edge("a>merge.base"))).not.toBe(edits.edgeId(edge("a>merge.patch")));
  });

  test("a loop is refused, however long", () => {
    expect(edits.refusal(line, "a", "a")).toMatch("itself");
    expect(edits.refusal(line, "out", "a")).toMatch("loop");
    expect(edits.refusal(line, "in", "out")).toBeUndefined();
    expect(edits.refusal(fork, "a", "b")).toBeUndefined();
  });

  test("a graph that already has a loop can still be walked", () => {
    expect([...edits.fromHereOn(graphOf("in a b", "in>a a>b b>a"), "a")]).toEqual(["a", "b"]);
  });
});

describe("dropping a node on an edge", () => {
  function drop(graph: Graph, type: string, on: string, column: number) {
    const node = { id: "new", type, position: { x: column * COLUMN, y: 0 } };
    return edits.spliced(edits.withNode(graph, node), "new", kinds[type], edge(on));
  }

  test("the nodes after it move right to make room", () => {
    const graph = drop(line, "liquid", "a>b", 1.5);
    expect(edgesOf(graph)).toBe("a>new b>out in>a new>b");
    expect(columnsOf(graph)).toEqual({ in: 0, a: 1, new: 2, b: 3, out: 4 });
  });

  test("nothing moves if there is room", () => {
    const wide = edits.withChanged(line, "out", { position: { x: 9 * COLUMN, y: 0 } });
    expect(columnsOf(drop(wide, "liquid", "b>out", 5))).toEqual({ in: 0, a: 1, b: 2, new: 5, out: 9 });
  });

  test("it feeds the input that the edge fed", () => {
    expect(edgesOf(drop(fork, "merge", "b>merge.patch", 0))).toBe(
      "a>merge.base b>new.patch in>a in>b in>new.base merge>out new>merge.patch",
    );
  });
});

describe("deleting", () => {
  test.each([
    ["a node in a line", line, ["a"], "in b out", "b>out in>b"],
    ["two nodes in a row", line, ["b", "a"], "in out", "in>out"],
    ["a node before a named input", fork, ["b"], "in a merge out", "a>merge.base in>a in>merge.patch merge>out"],
    ["a node with two inputs", fork, ["merge"], "in a b out", "a>out in>a in>b"],
    ["a node that feeds two", graphOf("in a b out", "in>a a>b a>out"), ["a"], "in b out", "in>b in>out"],
    ["a node that nothing feeds", graphOf("in a out", "a>out"), ["a"], "in out", ""],
    ["Input and Output", line, ["in", "out"], "in a b out", "a>b b>out in>a"],
  ])("%s", (_, graph, ids, nodes, edges) => {
    const left = edits.without(graph, kinds, ids);
    expect([idsOf(left), edgesOf(left)]).toEqual([nodes, edges]);
  });

  test("an edge goes alone", () => {
    const left = edits.without(line, kinds, [], [edits.edgeId(edge("a>b"))]);
    expect([idsOf(left), edgesOf(left)]).toEqual(["in a b out", "b>out in>a"]);
  });
});

describe("copying and pasting", () => {
  test("a copy has the edges between its nodes, and no Input or Output", () => {
    const copy = edits.part(fork, ["in", "a", "merge", "out"]);
    expect([idsOf(copy), edgesOf(copy)]).toEqual(["a merge", "a>merge.base"]);
  });

  test("pasted nodes land below the graph, in their own layout", () => {
    const copied = edits.withChanged(graphOf("c d", "c>d"), "d", { position: { x: COLUMN, y: -30 } });
    const pasted = edits.fitted(line, frozen(copied));
    expect(pasted.nodes.map((node) => [node.id, node.position.x, node.position.y])).toEqual([
      ["c", 0, ROW + 30],
      ["d", COLUMN, ROW],
    ]);
  });

  test("pasted ids clash with neither the graph nor each other", () => {
    const graph = graphOf("a a_2", "a>a_2");
    const pasted = edits.fitted(graph, graph);
    expect([idsOf(pasted), edgesOf(pasted)]).toEqual(["a_3 a_4", "a_3>a_4"]);
  });
});

describe("repairing an imported graph", () => {
  test("a second Output can be deleted, but never the last", () => {
    const graph = graphOf("in out out2", "in>out in>out2");
    expect(idsOf(edits.without(graph, kinds, ["out2"]))).toBe("in out");
    expect(idsOf(edits.without(graph, kinds, ["in", "out", "out2"]))).toBe("in out2");
  });

  test("an edge that fits no input takes a free one, or goes", () => {
    const graph = graphOf("in a merge out", "in>a.base in>merge.base a>merge.pach merge>out out>a a>in");
    expect(edgesOf(edits.withDrawableEdges(graph, kinds))).toBe("a>merge.patch in>a in>merge.base merge>out");
    expect(edits.withDrawableEdges(fork, kinds)).toBe(fork);
  });
});

test("a merge after a node takes that node as its patch, and the node's input as its base", () => {
  const graph = edits.spliced(graphOf("in a out merge", "in>a a>out"), "merge", kinds.merge, edge("a>out"));
  expect(edgesOf(graph)).toBe("a>merge.patch in>a in>merge.base merge>out");
});
