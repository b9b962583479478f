import { Button } from "@radix-ui/themes";
import { Layers, Play, Sparkles } from "lucide-react";
import type { Schemas } from "../../api";
import { withChanged } from "../edits";
import type { Edit, Graph, GraphNode, NodeType, Subject } from "../types";
import { Compare } from "./Compare";
import { JobPicker } from "./JobPicker";
import { NodePanes } from "./NodePanes";
import { SurveyResults } from "./SurveyResults";
import { type Testing, useQuote } from "./useTrial";

interface Props {
  pipeline: number;
  opened: Schemas["Opened"];
  graph: Graph;
  /** The selected one. */
  node?: GraphNode;
  kind?: NodeType;
  edit: Edit;
  testing: Testing;
  subject: Subject;
  showsSurvey: boolean;
  setShowsSurvey: (shows: boolean) => void;
  setSubject: (change: (subject: Subject) => Subject) => void;
  onOpenNode: (node: string) => void;
}

export function TestPanel({
  pipeline,
  opened,
  graph,
  node,
  kind,
  edit,
  testing,
  subject,
  showsSurvey,
  setShowsSurvey,
  setSubject,
  onOpenNode,
}: Props) {
  const { trial, one } = testing;
  const quote = useQuote(testing.request, false, trial.needs_call && trial);
  const isOutput = graph.nodes.some((node) => node.id === trial.detail?.node && node.type === "output");

  function runTest() {
    setShowsSurvey(false);
    one.ask(quote?.ceiling);
  }

  function openJob(job: number, node: string) {
    setSubject(({ scope }) => ({ scope, choice: { job } }));
    setShowsSurvey(false);
    onOpenNode(node);
  }

  return (
    <section className="test-panel" aria-label="Test panel">
      <div className="test-bar">
        <JobPicker
          pipeline={pipeline}
          scopes={opened.scopes}
          subject={subject}
          title={trial.title ?? undefined}
          onChange={setSubject}
        />
        <div className="test-actions">
          {quote && <span className="muted small quote">{quote.price}</span>}
          <Button
            variant={trial.needs_call ? "solid" : "soft"}
            loading={one.isPaying}
            disabled={one.isPaying || (trial.needs_call && !quote)}
            onClick={runTest}
          >
            {trial.needs_call ? <Sparkles size={14} /> : <Play size={14} />}{" "}
            {trial.needs_call ? "Run test (paid)" : "Run test"}
          </Button>
          <Button
            variant={showsSurvey ? "solid" : "soft"}
            aria-pressed={showsSurvey}
            onClick={() => setShowsSurvey(!showsSurvey)}
          >
            <Layers size={14} /> Run on 100 jobs
          </Button>
        </div>
      </div>
      {showsSurvey ? (
        <SurveyResults testing={testing} onOpen={openJob}>
          {node && kind?.calls_model && (
            <Compare
              key={node.id}
              request={testing.request}
              layout={kind.layout}
              config={node.config ?? {}}
              onAdopt={(config) => edit((graph) => withChanged(graph, node.id, { config }))}
              onClose={testing.refresh}
            />
          )}
        </SurveyResults>
      ) : (
        <NodePanes
          testing={testing}
          subject={subject}
          sizeLimit={isOutput ? opened.size_limit : null}
          onPaste={(pasted) => setSubject(({ scope }) => ({ scope, choice: { pasted } }))}
        />
      )}
    </section>
  );
}
