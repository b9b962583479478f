// What is typed into a form is neither lost nor changed.
import { Theme } from "@radix-ui/themes";
import { fireEvent, render, screen } from "@testing-library/react";
import { useState } from "react";
import { expect, test, vi } from "vitest";
import { Fields } from "../../pipeline_studio/frontend/form/Fields";
import { rebased, type Schema, type Values } from "../../pipeline_studio/frontend/form/schema";

vi.stubGlobal(
  "ResizeObserver",
  class {
    observe() {}
    unobserve() {}
    disconnect() {}
  },
);

function Form(props: { properties: Record<string, Schema>; start: Values; onRender: (values: Values) => void }) {
  const [values, setValues] = useState(props.start);
  props.onRender(values);
  return <Fields schema={{ properties: props.properties }} values={values} onChange={setValues} />;
}

/** Returns a function that gives the form's values. */
function show(properties: Record<string, Schema>, start: Values) {
  let latest = start;
  render(
    <Theme>
      <Form
        properties={properties}
        start={start}
        onRender={(values) => {
          latest = values;
        }}
      />
    </Theme>,
  );
  return () => latest;
}

const type = (field: HTMLElement, value: string) => fireEvent.change(field, { target: { value } });

test("a field that is hidden for a moment gets its value back", () => {
  const from = { title: "From", widget: "text" };
  const values = show(
    { from, default: { title: "Default", widget: "value", shown_with: "from" } },
    { from: "a", default: 5 },
  );
  type(screen.getByLabelText("From"), "");
  expect(values()).toEqual({});
  type(screen.getByLabelText("From"), "b");
  expect(values()).toEqual({ from: "b", default: 5 });
});

test.each([
  ["condition_value", "3.10", "3.10"],
  ["value", "1e3", "1e3"],
  ["value", "007", "007"],
  ["value", "3.1", 3.1],
  ["value", "true", true],
])("the %s control keeps %s", (widget, text, value) => {
  const values = show({ value: { title: "Value", widget } }, {});
  type(screen.getByLabelText("Value"), text);
  expect(values()).toEqual({ value });
});

test("null is a choice of its own, and not the default", () => {
  const options = [
    { value: null, label: "Only on request" },
    { value: 15, label: "Every 15 minutes" },
  ];
  show({ every: { title: "Schedule", default: 15, options } }, { every: null });
  expect(screen.getByRole("combobox").textContent).toBe("Only on request");
});

test("a schema's field can start with digits", () => {
  const properties = { first: { type: "string" }, second: { type: "string" } };
  const values = show({ schema: { title: "Schema", widget: "schema" } }, { schema: { type: "object", properties } });
  const name = screen.getAllByLabelText("Name")[1];
  for (const text of ["4", "40", "401", "401k"]) type(name, text);
  expect(Object.keys(values().schema.properties)).toEqual(["first", "401k"]);
});

test.each([
  ["one.example/acme-", { url: "one.example/acme-", company: { name: "Acme" } }],
  ["two.example/other", "two.example/other"],
])("a board keeps its company while it is typed in, but not under a pasted one: %s", (text, board) => {
  const items = { properties: { company: { properties: { name: { title: "Company name" } } } } };
  const values = show(
    { boards: { title: "Boards", widget: "boards", items } },
    { boards: [{ url: "one.example/acme", company: { name: "Acme" } }] },
  );
  type(screen.getByLabelText("Boards"), text);
  expect(values().boards).toEqual([board]);
});

test("an empty row of an imported file can be filled in", () => {
  const items = { title: "Mapping", properties: { to: { title: "To", widget: "text" } } };
  const values = show({ mappings: { title: "Mappings", items } }, { mappings: [null] });
  type(screen.getByLabelText("To"), "name");
  expect(values()).toEqual({ mappings: [{ to: "name" }] });
});

test("newer settings are taken, with the user's own changes on top", () => {
  const base = { name: "a", pipeline: "old", revision: 1, max_age: 9, destination: { type: "x", url: "1" } };
  const mine = { name: "b", pipeline: "old", revision: 1, destination: { type: "x", url: "2" } };
  const theirs = { ...base, pipeline: "new", revision: 2, destination: { type: "x", url: "1", sortable: ["t"] } };
  expect(rebased(base, mine, theirs)).toEqual({
    name: "b",
    pipeline: "new",
    revision: 2,
    destination: { type: "x", url: "2", sortable: ["t"] },
  });
});
