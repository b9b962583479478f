import { ReactFlowProvider } from "@xyflow/react";
import { Children, type ReactNode, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { Link, useParams } from "react-router";
import { api, type Schemas } from "../api";
import { useReply } from "../api/useReply";
import { Autosave } from "./autosave";
import { Canvas } from "./canvas/Canvas";
import { Palette } from "./canvas/Palette";
import { ShortcutSheet } from "./canvas/ShortcutSheet";
import { isEnd, withDrawableEdges } from "./edits";
import { Header } from "./Header";
import { Inspector, Overview } from "./Inspector";
import { History } from "./publishing/History";
import { Publish } from "./publishing/Publish";
import { PASTE, PINNED } from "./testing/JobPicker";
import { TestPanel } from "./testing/TestPanel";
import { useTrial } from "./testing/useTrial";
import type { Graph, Subject } from "./types";
import { useCommands } from "./useCommands";
import { useHistory } from "./useHistory";

type Opened = Schemas["Opened"];

/** The children are the node types' icons, in palette order. */
export function Editor({ children }: { children: ReactNode }) {
  const params = { pipeline_id: Number(useParams().pipeline_id) };
  const { reply, error, isCurrent } = useReply(String(params.pipeline_id), (signal) =>
    api("get", "/editor/pipelines/{pipeline_id}", { params, signal }),
  );
  const [icons] = useState(() => Children.toArray(children));
  if (error) {
    return (
      <main className="empty">
        <h1>{error.message}</h1>
        <Link to="/pipelines">Go to the pipelines</Link>
      </main>
    );
  }
  return reply && isCurrent ? (
    <ReactFlowProvider key={reply.pipeline.id}>
      <Workspace opened={reply} icons={icons} />
    </ReactFlowProvider>
  ) : null;
}

function Workspace({ opened, icons }: { opened: Opened; icons: ReactNode[] }) {
  const pipeline = opened.pipeline.id;
  const kinds = useMemo(
    () => Object.fromEntries(opened.node_types.map((kind, index) => [kind.type, { ...kind, icon: icons[index] }])),
    [opened, icons],
  );
  const [autosave] = useState(() => new Autosave(opened.pipeline));
  const status = useSyncExternalStore(autosave.open, () => autosave.status);
  const draft = useHistory(() => withDrawableEdges(autosave.graph, kinds));
  const { graph, edit } = draft;
  useEffect(() => autosave.setGraph(graph), [autosave, graph]);

  const [selected, select] = useState<string[]>([]);
  const selectedNodes = graph.nodes.filter((each) => selected.includes(each.id));
  const node = selectedNodes.length === 1 ? selectedNodes[0] : undefined;
  const openNode = (id: string) => select([id]);
  const commands = useCommands(draft, kinds, selected, select);
  const addable = Object.values(kinds).filter(
    ({ type }) => !isEnd(type) || !graph.nodes.some((each) => each.type === type),
  );

  const [subject, setSubject] = useState(() => firstSubject(opened));
  const [showsSurvey, setShowsSurvey] = useState(false);
  const testing = useTrial(graph, subject, node?.id);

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
      <Header autosave={autosave} status={status}>
        <History pipeline={pipeline} onRestore={restore} />
        <Publish
          autosave={autosave}
          status={status}
          scope={subject.scope}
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
            liquidFilters={opened.liquid_filters}
            onOpenNode={openNode}
          />
        ) : (
          <Overview testing={testing} selectedCount={selectedNodes.length} onOpen={openNode} />
        )}
      </aside>
      <TestPanel
        {...{ pipeline, opened, graph, testing, subject, setSubject, showsSurvey, setShowsSurvey, node, edit }}
        kind={node && kinds[node.type]}
        onOpenNode={openNode}
      />
      <ShortcutSheet isOpen={commands.isHelpOpen} setOpen={commands.setHelpOpen} />
    </div>
  );
}

function firstSubject({ pipeline, scopes, first_job }: Opened): Subject {
  const asked = new URLSearchParams(location.search);
  const scope = scopes.find((each) => each.key === asked.get("scope"));
  if (scope) return { scope: scope.key, choice: { job: Number(asked.get("job")) || undefined } };
  const isManual = pipeline.draft.nodes.some((node) => node.type === "input" && node.config?.source === "manual");
  if (isManual || !scopes.length) return { scope: PASTE, choice: {} };
  return { scope: scopes[0].key, choice: { job: first_job ?? undefined } };
}
