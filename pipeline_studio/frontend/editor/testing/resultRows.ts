import type { Schemas } from "../../api";

type Table = Schemas["ResultsTable"];

export interface Order {
  path: string;
  isDescending: boolean;
}

/** A null value stands for an empty cell. */
export interface Chosen {
  path: string;
  value: string | null;
}

export const JOB_COLUMN = "";

const collator = new Intl.Collator("en", { numeric: true });

/** The rows that have the chosen value, in order. Empty cells come last in both directions. */
export function arranged({ columns, rows }: Table, order?: Order, chosen?: Chosen): Table["rows"] {
  const cellOf = (row: Table["rows"][number], path: string) =>
    path === JOB_COLUMN
      ? { items: [row.title], number: null }
      : (row.cells[columns.findIndex((column) => column.path === path)] ?? { items: [], number: null });
  const kept = rows.filter((row) => {
    if (!chosen) return true;
    const { items } = cellOf(row, chosen.path);
    return chosen.value === null ? row.status === "success" && !items.length : items.includes(chosen.value);
  });
  if (!order) return kept;
  return kept.sort((one, other) => {
    const [a, b] = [cellOf(one, order.path), cellOf(other, order.path)];
    if (!a.items.length || !b.items.length) return Number(!a.items.length) - Number(!b.items.length);
    const difference =
      a.number !== null && b.number !== null ? a.number - b.number : collator.compare(a.items.join(), b.items.join());
    return order.isDescending ? -difference : difference;
  });
}
