import { Copy, MousePointerClick, Trash2 } from "lucide-react";
import { useId, useMemo, useState } from "react";
import { Link } from "react-router";
import { ArrivalsContext, type Mark } from "../form/arrivals";
import { Choice } from "../form/controls";
import { Fields } from "../form/Fields";
import { simplified, type Values } from "../form/schema";
import { ToolButton } from "../ToolButton";
import { TypeIcon } from "./canvas/NodeCard";
import { canDelete, isEnd, refusal, renamed, withChanged, withEdge } from "./edits";
import { MappingProposal } from "./MappingProposal";
import type { Testing } from "./testing/useTrial";
import type { Edit, Graph, GraphNode, NodeType, Problem } from "./types";
import type { Commands } from "./useCommands";

interface Props {
  graph: Graph;
  node: GraphNode;
  kind: NodeType;
  testing: Testing;
  liquidFilters: string[];
  commands: Commands;
  edit: Edit;
  onOpenNode: (id: string) => void;
}

/** The config panel of the selected node. */
export function Inspector({ graph, node, kind, testing, liquidFilters, commands, edit, onOpenNode }: Props) {
  const schema = useMemo(() => simplified(kind.layout), [kind]);
  const problems = useMemo(
    () => testing.problems.filter((problem) => problem.node === node.id),
    [testing.problems, node.id],
  );
  const { line, reason } = testing.trial.reports[node.id] ?? {};
  const marks = useMemo(
    () => [...problems, { line, message: reason, blocks: true }].filter((each) => each.line) as Mark[],
    [problems, line, reason],
  );
  const configure = (config: Values, gesture?: string) =>
    edit((graph) => withChanged(graph, node.id, { config }), gesture);

  function rename(id: string) {
    edit((graph) => renamed(graph, node.id, id));
    onOpenNode(id);
  }

  return (
    <>
      <header className="node-head">
        <TypeIcon kind={kind} />
        <h2>{kind.label}</h2>
        <NodeName graph={graph} id={node.id} onRename={rename} />
        {canDelete(graph, node) && (
          <div className="row-actions">
            {!isEnd(node.type) && <ToolButton label="Duplicate node" icon={Copy} onClick={commands.duplicate} />}
            <ToolButton label="Delete node" icon={Trash2} onClick={commands.remove} />
          </div>
        )}
      </header>
      <p className="help">{kind.help}</p>
      {kind.calls_model && testing.trial.lacks_key && <NoKey />}
      {kind.proposes_mappings && (
        <MappingProposal request={testing.request} onPropose={(mappings) => configure({ ...node.config, mappings })} />
      )}
      <ArrivalsContext
        value={{ fields: testing.survey.fields[node.id] ?? [], marks, liquidFilters, request: testing.request }}
      >
        <Fields
          schema={schema}
          values={node.config ?? {}}
          onChange={(config) => configure(config, `configure ${node.id}`)}
        />
      </ArrivalsContext>
      <div className="problems">
        {problems.map((problem) => (
          <ProblemNotice key={problem.message} problem={problem} />
        ))}
      </div>
      <div className="fields compact inputs">
        {kind.handles.map((handle) => (
          <InputChoice key={handle} graph={graph} target={node.id} handle={handle} edit={edit} />
        ))}
      </div>
    </>
  );
}

function NodeName({ graph, id, onRename }: { graph: Graph; id: string; onRename: (id: string) => void }) {
  const [text, setText] = useState(id);
  const name = text.trim();
  const isTaken = name !== id && graph.nodes.some((node) => node.id === name);
  return (
    <>
      <input
        className="node-name"
        aria-label="Node name"
        aria-invalid={isTaken}
        title="Rename"
        maxLength={100}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onBlur={() => (name && name !== id && !isTaken ? onRename(name) : setText(id))}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
      {isTaken && <span className="small error-text">Taken</span>}
    </>
  );
}

/** The keyboard's way to draw an edge. */
function InputChoice({
  graph,
  target,
  handle,
  edit,
}: {
  graph: Graph;
  target: string;
  handle: string | null;
  edit: Edit;
}) {
  const id = useId();
  const sources = graph.nodes.filter((node) => node.type !== "output" && !refusal(graph, node.id, target));
  const edge = graph.edges.find((edge) => edge.target === target && (edge.targetHandle ?? null) === handle);
  const options = sources.map((node) => ({ value: node.id, label: node.id }));
  return (
    <div className="field">
      <label htmlFor={id}>Takes its {handle ?? "input"} from</label>
      <Choice
        id={id}
        schema={{ options }}
        value={edge?.source}
        onChange={(source) => edit((graph) => withEdge(graph, { source, target, targetHandle: handle }))}
      />
    </div>
  );
}

function NoKey() {
  return (
    <div className="notice" data-accent-color="amber">
      <p>
        No OpenRouter key is set, so AI nodes cannot run.{" "}
        <Link to="/settings" className="text-button">
          Enter one in Settings
        </Link>
      </p>
    </div>
  );
}

export function ProblemNotice({ problem, onOpen }: { problem: Problem; onOpen?: (node: string) => void }) {
  const { node, message, blocks = true } = problem;
  return (
    <div className="notice" data-accent-color={blocks ? "red" : "amber"}>
      <p>
        {onOpen && node && (
          <button type="button" className="text-button" onClick={() => onOpen(node)}>
            {node}:
          </button>
        )}{" "}
        {message}
      </p>
    </div>
  );
}

/** What the config panel shows while no single node is selected. */
export function Overview({
  testing,
  selectedCount,
  onOpen,
}: {
  testing: Testing;
  selectedCount: number;
  onOpen: (node: string) => void;
}) {
  return (
    <>
      <div className="empty">
        <MousePointerClick size={24} />
        <h2>{selectedCount ? `${selectedCount} nodes selected` : "Click a node to set it up"}</h2>
        <p className="muted">
          {selectedCount
            ? "Drag them together, or copy, duplicate or delete them. Press ? for the shortcuts."
            : "Add one with the buttons above the canvas: click it, or drag it onto an edge. Your draft saves itself."}
        </p>
      </div>
      {testing.trial.lacks_key && <NoKey />}
      {testing.problems.map((problem) => (
        <ProblemNotice key={`${problem.node} ${problem.message}`} problem={problem} onOpen={onOpen} />
      ))}
    </>
  );
}
