import { IconButton } from "@radix-ui/themes";
import { MousePointerClick, Trash2 } from "lucide-react";
import { useMemo } from "react";
import { PathsContext } from "../form/controls";
import { Fields } from "../form/Fields";
import { simplified } from "../form/schema";
import { withChanged, without } from "./edits";
import { TypeIcon } from "./NodeCard";
import type { Graph, GraphNode, NodeType, Problem, Trial } from "./types";

interface Props {
  graph: Graph;
  node: GraphNode;
  kind: NodeType;
  trial: Trial;
  onEdit: (change: (graph: Graph) => Graph) => void;
}

/** The config panel of the selected node. */
export function Inspector({ graph, node, kind, trial, onEdit }: Props) {
  const schema = useMemo(() => simplified(kind.schema), [kind]);
  const parent = graph.edges.find((edge) => edge.target === node.id)?.source;
  return (
    <>
      <header className="spread">
        <div className="node-head">
          <TypeIcon kind={kind} />
          <h2>{kind.label}</h2>
          <span className="muted">{node.id}</span>
        </div>
        {node.type !== "input" && node.type !== "output" && (
          <IconButton
            variant="ghost"
            color="gray"
            aria-label="Delete node"
            title="Delete node"
            onClick={() => onEdit((graph) => without(graph, [node.id]))}
          >
            <Trash2 size={16} />
          </IconButton>
        )}
      </header>
      <p className="help">{kind.help}</p>
      <PathsContext value={trial.reports[parent ?? ""]?.paths ?? []}>
        <Fields
          schema={schema}
          values={node.config ?? {}}
          onChange={(config) => onEdit((graph) => withChanged(graph, node.id, { config }))}
        />
      </PathsContext>
      <div className="problems">
        {trial.problems
          .filter((problem) => problem.node === node.id)
          .map((problem) => (
            <ProblemNotice key={problem.message} problem={problem} />
          ))}
      </div>
    </>
  );
}

export function ProblemNotice({ problem, onOpen }: { problem: Problem; onOpen?: (node: string) => void }) {
  const { node, message, blocks } = problem;
  return (
    <div className="notice" data-accent-color={blocks ? "red" : "amber"}>
      <p>
        {onOpen && node && (
          <button className="text-button" onClick={() => onOpen(node)}>
            {node}:
          </button>
        )}{" "}
        {message}
      </p>
    </div>
  );
}

/** What the config panel shows while no single node is selected. */
export function Overview({ trial, onOpen }: { trial: Trial; onOpen: (node: string) => void }) {
  return (
    <>
      <div className="empty">
        <MousePointerClick size={24} />
        <h2>Click a node to set it up</h2>
        <p className="muted">
          Drag from the dot on a node's right to the dot on another's left to connect them. Your draft saves itself.
        </p>
      </div>
      {trial.problems.map((problem) => (
        <ProblemNotice key={`${problem.node} ${problem.message}`} problem={problem} onOpen={onOpen} />
      ))}
    </>
  );
}
