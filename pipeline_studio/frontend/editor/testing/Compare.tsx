// An AI node beside a second model or prompt, on the same jobs.
import { Button, Dialog, Spinner, Table } from "@radix-ui/themes";
import { Scale } from "lucide-react";
import { useMemo, useState } from "react";
import { api, type Schemas, toJson } from "../../api";
import { Fields } from "../../form/Fields";
import { type Schema, simplified, type Values } from "../../form/schema";
import { Notice } from "../../page/Summary";
import { ScrollRegion } from "../../ScrollRegion";
import { keepOpen, Sheet } from "../../Sheet";
import { counted } from "../../wording";
import { useTest } from "./useTrial";

const PAUSE_MS = 400;
const TRIED = ["model", "reasoningEffort", "systemPrompt", "userPrompt"];

interface Props {
  request: Schemas["DraftTest"];
  layout: Schema;
  config: Values;
  onAdopt: (config: Values) => void;
  /** The node's own answers may have been paid for meanwhile. */
  onClose: () => void;
}

export function Compare({ onClose, ...props }: Props) {
  const [isOpen, setOpen] = useState(false);
  const [tried, setTried] = useState<Values>(); // it outlives the dialog, so a paid comparison can be opened again
  function toggle(opens: boolean) {
    setOpen(opens);
    if (!opens) onClose();
  }
  function adopt(config: Values) {
    props.onAdopt(config);
    setTried(undefined);
    toggle(false);
  }
  return (
    <Dialog.Root open={isOpen} onOpenChange={toggle}>
      <Dialog.Trigger>
        <Button size="1" variant="soft">
          <Scale size={13} /> Compare
        </Button>
      </Dialog.Trigger>
      <Dialog.Content maxWidth="1100px" {...keepOpen}>
        <Comparing {...props} tried={tried} onTry={setTried} onAdopt={adopt} />
      </Dialog.Content>
    </Dialog.Root>
  );
}

const picked = <T,>(values: Record<string, T>, keeps: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => keeps(name)));

function Comparing(props: Omit<Props, "onClose"> & { tried?: Values; onTry: (values: Values) => void }) {
  const { request, layout, config, onTry, onAdopt } = props;
  const isTried = (name: string) => TRIED.includes(name);
  const schema = useMemo(() => {
    const { properties = {} } = simplified(layout);
    return { properties: Object.fromEntries(TRIED.map((name) => [name, properties[name]])) };
  }, [layout]);
  const tried = props.tried ?? picked(config, isTried);
  const other = { ...picked(config, (name) => !isTried(name)), ...tried };
  const isSame = TRIED.every((name) => toJson(config[name]) === toJson(other[name]));
  const { reply, error, isCurrent, isPaying, ask } = useTest(
    (budget, options) => api("post", "/editor/compare", { body: { ...request, other, budget }, ...options }),
    toJson(other),
    PAUSE_MS,
  );
  const quote = isCurrent && !error ? reply?.quote : undefined;
  const isReady = isCurrent && !error && !isSame && !isPaying;
  const buttons = (
    <>
      {quote && !isSame && (
        <Button loading={isPaying} disabled={!isReady} onClick={() => ask(quote.ceiling)}>
          Make {counted(reply?.calls_needed ?? 0, "paid call")}
        </Button>
      )}
      <Button
        variant={quote ? "soft" : "solid"}
        disabled={!isReady || !reply?.other.answered}
        onClick={() => onAdopt(other)}
      >
        Use the new settings
      </Button>
    </>
  );
  return (
    <Sheet
      title={`Compare settings for “${request.node}”`}
      description="Try another model or prompt on the same jobs. Every answer is saved, so a sync does not pay for it again."
      close="Keep the current settings"
      buttons={buttons}
    >
      <div className="compare">
        <Fields schema={schema} values={tried} onChange={onTry} />
        <div className="stack tight" aria-busy={!isCurrent && !error}>
          {error ? (
            <Notice color="red">{error}</Notice>
          ) : isSame ? (
            <Notice color="gray">Change the model or a prompt to see what the comparison would cost.</Notice>
          ) : reply ? (
            <Outcome comparison={reply} />
          ) : (
            <Spinner />
          )}
        </div>
      </div>
    </Sheet>
  );
}

function Outcome({ comparison }: { comparison: Schemas["Comparison"] }) {
  const { jobs, compared, feed_jobs, calls_needed, quote, current, other, agreement, disagreements } = comparison;
  const figures: Record<string, (side: Schemas["Side"]) => string | number> = {
    Model: (side) => side.model,
    [`Answered, of ${counted(jobs, "job")}`]: (side) => side.answered,
    Failed: (side) => side.failed,
    [`Cost for all ${counted(feed_jobs, "job")}`]: (side) => side.cost || "–",
    "Time for them": (side) => side.time || "–",
  };
  const differing = new Set(disagreements.map((each) => each.job)).size;
  return (
    <>
      {quote && (
        <Notice color="violet">
          <p>
            {counted(calls_needed, "answer")} not saved yet. <strong>Cost: {quote.price}.</strong>
          </p>
        </Notice>
      )}
      <Table.Root size="1" variant="surface" layout="fixed">
        <Table.Header>
          <Table.Row>
            <Table.Cell />
            <Table.ColumnHeaderCell>Current</Table.ColumnHeaderCell>
            <Table.ColumnHeaderCell>New</Table.ColumnHeaderCell>
          </Table.Row>
        </Table.Header>
        <Table.Body>
          {Object.entries(figures).map(([label, figure]) => (
            <Table.Row key={label}>
              <Table.RowHeaderCell>{label}</Table.RowHeaderCell>
              <Table.Cell>{figure(current)}</Table.Cell>
              <Table.Cell>{figure(other)}</Table.Cell>
            </Table.Row>
          ))}
        </Table.Body>
      </Table.Root>
      {current.reason && <Notice color="red">Current settings: {current.reason}</Notice>}
      {other.reason && <Notice color="red">New settings: {other.reason}</Notice>}
      {compared > 0 && (
        <>
          <h3 className="small">
            They differ on {differing} of {counted(compared, "job")}
          </h3>
          <ul className="chips" aria-label="Agreement">
            {agreement.map(({ path, percent, overlap }) => (
              <li key={path} className="chip">
                <strong>{path}</strong> {percent}% the same{overlap !== null && `, ${overlap}% of items shared`}
              </li>
            ))}
          </ul>
        </>
      )}
      {differing > 0 && <Disagreements rows={disagreements} />}
    </>
  );
}

function Disagreements({ rows }: { rows: Schemas["Disagreement"][] }) {
  return (
    <ScrollRegion className="results wrapped" label="Answers that differ">
      <table>
        <thead>
          <tr>
            {["Job", "Field", "Current", "New"].map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ job, title, path, current, other }, at) => (
            <tr key={`${job} ${path}`}>
              <td dir="auto">{rows[at - 1]?.job !== job && title}</td>
              <td>{path}</td>
              <td dir="auto">{current}</td>
              <td dir="auto">{other}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </ScrollRegion>
  );
}
