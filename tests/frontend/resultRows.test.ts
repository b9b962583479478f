import { expect, test } from "vitest";
import { arranged } from "../../pipeline_studio/frontend/editor/testing/resultRows";

const cell = (value: number | null) => ({ items: value === null ? [] : [String(value)], number: value });
const table = {
  node: "pay",
  more_columns: 0,
  columns: [{ path: "min", is_changed: true, percent: 75, distinct: 3, empty: 0, values: [] }],
  rows: [10.5, null, -2, 10.25].map((value, job) => ({
    job,
    title: `Job ${job}`,
    status: "success" as const,
    reason: "",
    cells: [cell(value)],
  })),
};
const jobs = (rows: { job: number }[]) => rows.map((row) => row.job);

test("numbers sort by size, and empty cells come last in both directions", () => {
  expect(jobs(arranged(table, { path: "min", isDescending: false }))).toEqual([2, 3, 0, 1]);
  expect(jobs(arranged(table, { path: "min", isDescending: true }))).toEqual([0, 3, 2, 1]);
});

test("a chosen value keeps only its rows", () => {
  expect(jobs(arranged(table, undefined, { path: "min", value: "-2" }))).toEqual([2]);
  expect(jobs(arranged(table, undefined, { path: "min", value: null }))).toEqual([1]);
});
