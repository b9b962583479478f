// A node's output on the sample: a row for each job, and a column for each field.
import { Button, Popover } from "@radix-ui/themes";
import { ArrowDown, ArrowUp, X } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api";
import { ScrollRegion } from "../../ScrollRegion";
import { counted } from "../../wording";
import { arranged, type Chosen, JOB_COLUMN, type Order } from "./resultRows";

const STATUSES = {
  success: "Empty result",
  filtered: "Filtered",
  failed: "Failed",
  skipped: "Skipped",
  unasked: "No answer yet",
};

function statusText({ status, reason }: Schemas["ResultRow"]) {
  if (!reason || status === "unasked") return STATUSES[status];
  return status === "success" ? reason : `${STATUSES[status]}: ${reason}`;
}

export function ResultsTable({ table, onOpen }: { table: Schemas["ResultsTable"]; onOpen: (job: number) => void }) {
  const [order, setOrder] = useState<Order>();
  const [wanted, choose] = useState<Chosen>();
  const chosen = table.columns.some(({ path }) => path === wanted?.path) ? wanted : undefined;
  const rows = arranged(table, order, chosen);

  function sorting(path: string, label: string) {
    const isSorted = order?.path === path;
    const Arrow = order?.isDescending ? ArrowDown : ArrowUp;
    return (
      <button
        type="button"
        className="sort"
        title={`Sort by ${label}`}
        onClick={() => setOrder({ path, isDescending: isSorted && !order.isDescending })}
      >
        <span className="clipped">{label}</span> {isSorted && <Arrow size={12} />}
      </button>
    );
  }
  const sortOf = (path: string) => (order?.path !== path ? undefined : order.isDescending ? "descending" : "ascending");

  return (
    <>
      {chosen && (
        <div className="actions small" role="status">
          <span className="clipped">
            {counted(rows.length, "job")} where {chosen.path}{" "}
            {chosen.value === null ? "is empty" : `has “${chosen.value}”`}
          </span>
          <Button size="1" variant="soft" color="gray" onClick={() => choose(undefined)}>
            <X size={12} /> Show all
          </Button>
        </div>
      )}
      <ScrollRegion className="results" label={`Output of ${table.node} for each job`}>
        <table>
          <thead>
            <tr>
              <th scope="col" aria-sort={sortOf(JOB_COLUMN)}>
                {sorting(JOB_COLUMN, "Job")}
              </th>
              {table.columns.map((column) => (
                <th key={column.path} scope="col" aria-sort={sortOf(column.path)} data-changed={column.is_changed}>
                  {sorting(column.path, column.path)}
                  <ValueCounts column={column} onChoose={(value) => choose({ path: column.path, value })} />
                </th>
              ))}
              {!table.columns.length && <th scope="col">Result</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.job}>
                <th scope="row">
                  <button
                    type="button"
                    className="clipped"
                    dir="auto"
                    title={row.title}
                    onClick={() => onOpen(row.job)}
                  >
                    {row.title}
                  </button>
                </th>
                {row.status === "success" && row.cells.some((cell) => cell.items.length) ? (
                  row.cells.map(({ items, number }, at) => (
                    <td key={table.columns[at].path} dir="auto" title={items.join(", ")} data-number={number !== null}>
                      {items.join(", ")}
                    </td>
                  ))
                ) : (
                  <td colSpan={table.columns.length || 1} data-status={row.status} title={row.reason}>
                    {statusText(row)}
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </ScrollRegion>
      {table.more_columns > 0 && <p className="help">The CSV file has {counted(table.more_columns, "more field")}.</p>}
    </>
  );
}

function ValueCounts({
  column,
  onChoose,
}: {
  column: Schemas["ResultColumn"];
  onChoose: (value: string | null) => void;
}) {
  const { path, percent, distinct, empty, values } = column;
  return (
    <Popover.Root>
      <Popover.Trigger>
        <button type="button" className="filled" title={`Values of ${path}`}>
          {percent}% · {counted(distinct, "value")}
        </button>
      </Popover.Trigger>
      <Popover.Content size="1" width="320px" aria-label={`Values of ${path}`}>
        <p className="help">
          Filled for {percent}% of the jobs.
          {values.length < distinct && ` These are the ${values.length} most common values.`} Click a value to see its
          jobs.
        </p>
        <div className="value-counts">
          {values.map(([value, count]) => (
            <Popover.Close key={value}>
              <button type="button" onClick={() => onChoose(value)}>
                <bdi className="clipped">{value}</bdi> <span className="muted">{count}</span>
              </button>
            </Popover.Close>
          ))}
          {empty > 0 && (
            <Popover.Close>
              <button type="button" className="muted" onClick={() => onChoose(null)}>
                (empty) <span>{empty}</span>
              </button>
            </Popover.Close>
          )}
        </div>
      </Popover.Content>
    </Popover.Root>
  );
}
