import { ReactFlowProvider } from "@xyflow/react";
import { Children, type ReactNode, useEffect, useMemo, useState } from "react";
import { Link, useParams } from "react-router";
import { call } from "../api";
import { Canvas } from "./canvas/Canvas";
import { Palette } from "./canvas/Palette";
import { ShortcutSheet } from "./canvas/ShortcutSheet";
import { isEnd } from "./edits";
import { Header } from "./Header";
import { Inspector, Overview } from "./Inspector";
import { History } from "./publishing/History";
import { Publish } from "./publishing/Publish";
import { PASTE, PINNED } from "./testing/JobPicker";
import { TestPanel } from "./testing/TestPanel";
import { useTrial } from "./testing/useTrial";
import type { Graph, Opened, Subject } from "./types";
import { startingPoint, useAutosave } from "./useAutosave";
import { useCommands } from "./useCommands";
import { useHistory } from "./useHistory";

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
  const [start] = useState(() => startingPoint(pipeline, opened));
  const draft = useHistory(start.graph);
  const { graph, edit } = draft;
  const autosave = useAutosave(pipeline, graph, opened, start.revision);

  const [selected, select] = useState<string[]>([]);
  const selectedNodes = graph.nodes.filter((each) => selected.includes(each.id));
  const node = selectedNodes.length === 1 ? selectedNodes[0] : undefined;
  const openNode = (id: string) => select([id]);
  const commands = useCommands(draft, kinds, selected, select);
  const addable = opened.nodeTypes.filter(
    ({ type }) => !isEnd(type) || !graph.nodes.some((each) => each.type === type),
  );

  const [subject, setSubject] = useState(() => firstSubject(opened));
  const [showsSurvey, setShowsSurvey] = useState(false);
  const testing = useTrial(graph, subject, node?.id, Boolean(autosave.failure));

  function restore(version: Graph) {
    edit(() => version);
    commands.fitOnceDrawn();
  }

  function openPin(pin: number) {
    setSubject({ scope: PINNED, choice: { pin } });
    setShowsSurvey(false);
    select([]);
  }

  return (
    <div className="editor">
      <Header pipeline={pipeline} autosave={autosave}>
        <History pipeline={pipeline} onRestore={restore} />
        <Publish
          pipeline={pipeline}
          autosave={autosave}
          problems={testing.problems}
          onOpenNode={openNode}
          onOpenPin={openPin}
        />
      </Header>
      <main className="canvas">
        <Palette kinds={addable} draft={draft} commands={commands} />
        <Canvas
          {...{ graph, kinds, selected, edit, commands }}
          trial={testing.trial}
          problems={testing.problems}
          counts={showsSurvey ? testing.survey.statuses : undefined}
          onSelect={select}
        />
      </main>
      <aside className="inspector" aria-label="Node settings" tabIndex={0}>
        {node ? (
          <Inspector
            key={node.id}
            {...{ graph, node, testing, commands, edit }}
            kind={kinds[node.type]}
            liquidFilters={opened.liquidFilters}
            onOpenNode={openNode}
          />
        ) : (
          <Overview testing={testing} selectedCount={selectedNodes.length} onOpen={openNode} />
        )}
      </aside>
      <TestPanel
        {...{ pipeline, opened, graph, testing, subject, setSubject, showsSurvey, setShowsSurvey }}
        onOpenNode={openNode}
      />
      <ShortcutSheet isOpen={commands.isHelpOpen} setOpen={commands.setHelpOpen} />
    </div>
  );
}

function firstSubject({ graph, scopes, firstJob }: Opened): Subject {
  const asked = new URLSearchParams(location.search);
  const scope = scopes.find((each) => each.key === asked.get("scope"));
  if (scope) return { scope: scope.key, choice: { job: Number(asked.get("job")) || undefined } };
  const isManual = graph.nodes.some((node) => node.type === "input" && node.config?.source === "manual");
  if (isManual || !scopes.length) return { scope: PASTE, choice: {} };
  return { scope: scopes[0].key, choice: { job: firstJob ?? undefined } };
}
