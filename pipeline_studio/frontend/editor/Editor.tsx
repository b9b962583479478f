import { ReactFlowProvider } from "@xyflow/react";
import { Children, type ReactNode, useEffect, useMemo, useState } from "react";
import { Link, useParams } from "react-router";
import { call } from "../api";
import { Canvas } from "./Canvas";
import { newNode, withNode } from "./edits";
import { Header } from "./Header";
import { Inspector, Overview } from "./Inspector";
import { JobPicker } from "./JobPicker";
import { Palette } from "./Palette";
import { Publish } from "./Publish";
import { TestPanel } from "./TestPanel";
import type { Graph, Opened, Point, TestJob } from "./types";
import { useAutosave } from "./useAutosave";
import { useTrial } from "./useTrial";

/** The children are the node types' icons, in palette order. */
export function Editor({ children }: { children: ReactNode }) {
  const pipeline = useParams().pipeline_id!;
  const [opened, setOpened] = useState<Opened & { pipeline: string }>();
  const [error, setError] = useState("");

  useEffect(() => {
    const icons = Children.toArray(children);
    call<Opened>("GET", `/pipelines/${pipeline}`).then(
      ({ graph, nodeTypes, ...rest }) =>
        setOpened({
          ...rest,
          pipeline,
          graph: { ...graph, edges: graph.edges ?? [] },
          nodeTypes: nodeTypes.map((kind, index) => ({ ...kind, icon: icons[index] })),
        }),
      (failure) => setError(failure.message),
    );
  }, [pipeline]);

  if (error) {
    return (
      <main className="empty">
        <h1>{error}</h1>
        <Link to="/pipelines">Go to the pipelines</Link>
      </main>
    );
  }
  return opened ? (
    <ReactFlowProvider key={opened.pipeline}>
      <Workspace pipeline={opened.pipeline} opened={opened} />
    </ReactFlowProvider>
  ) : null;
}

function Workspace({ pipeline, opened }: { pipeline: string; opened: Opened }) {
  const kinds = useMemo(() => Object.fromEntries(opened.nodeTypes.map((kind) => [kind.type, kind])), [opened]);
  const [graph, edit] = useState<Graph>(opened.graph);
  const [selected, select] = useState<string[]>([]);
  const [job, setJob] = useState<TestJob>({});
  const autosave = useAutosave(pipeline, graph, opened.status);
  const [trial, runAgain] = useTrial(graph, job);

  const selectedNodes = graph.nodes.filter((each) => selected.includes(each.id));
  const node = selectedNodes.length === 1 ? selectedNodes[0] : undefined;
  const openNode = (id: string) => select([id]);
  const has = (type: string) => graph.nodes.some((each) => each.type === type);
  const addable = opened.nodeTypes.filter(({ type }) => !((type === "input" || type === "output") && has(type)));

  function add(type: string, position?: Point) {
    const below = { x: 250, y: Math.max(0, ...graph.nodes.map((each) => each.position.y)) + 130 };
    const added = newNode(graph, kinds[type], position ?? below);
    edit((graph) => withNode(graph, added));
    openNode(added.id);
  }

  const startsWithPaste = opened.graph.nodes.some((each) => each.type === "input" && each.config?.source === "manual");
  return (
    <div className="editor">
      <Header pipeline={pipeline} autosave={autosave}>
        <Publish pipeline={pipeline} autosave={autosave} problems={trial.problems} onOpenNode={openNode} />
      </Header>
      <main className="canvas">
        <Palette kinds={addable} onAdd={add} />
        <Canvas
          graph={graph}
          kinds={kinds}
          trial={trial}
          selected={selected}
          onSelect={select}
          onEdit={edit}
          onAdd={add}
        />
      </main>
      <aside className="inspector nokey" aria-label="Node settings">
        {node ? (
          <Inspector key={node.id} graph={graph} node={node} kind={kinds[node.type]} trial={trial} onEdit={edit} />
        ) : (
          <Overview trial={trial} onOpen={openNode} />
        )}
      </aside>
      <TestPanel
        graph={graph}
        trial={trial}
        selected={node?.id}
        onSelect={openNode}
        onRun={runAgain}
        jobPicker={<JobPicker scopes={opened.scopes} startsWithPaste={startsWithPaste} job={job} onPick={setJob} />}
      />
    </div>
  );
}
