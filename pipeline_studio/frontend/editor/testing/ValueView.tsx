// A JSON value as a tree, as text, or as its differences from another.
import { memo, useMemo, useState } from "react";
import { fromJson, type Schemas, toJson } from "../../api";
import { CodeEditor } from "../../CodeEditor";
import { startFieldDrag } from "../../form/arrivals";

const MAX_CHILDREN = 200;
const SHORT_TEXT = 140;

export const Tree = memo(({ json, canDrag }: { json: string; canDrag?: boolean }) => {
  const value = useMemo(() => fromJson(json), [json]);
  return (
    <div className="tree">
      {isBranch(value) ? <Children value={value} path="" canDrag={canDrag} /> : <Leaf value={value} />}
    </div>
  );
});

export function Raw({ json, label }: { json: string; label: string }) {
  return <CodeEditor language="json" label={label} value={useMemo(() => toJson(fromJson(json), 2), [json])} />;
}

const isBranch = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

function childPath(path: string, key: string, inList: boolean): string {
  if (inList) return `${path}[${key}]`;
  if (!/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path ? `${path}.${key}` : key;
}

function Children({ value, path, canDrag }: { value: object; path: string; canDrag?: boolean }) {
  const entries = Object.entries(value);
  return (
    <>
      {entries.slice(0, MAX_CHILDREN).map(([key, child]) => (
        <Entry
          key={key}
          name={key}
          value={child}
          path={childPath(path, key, Array.isArray(value))}
          canDrag={canDrag}
          startsOpen={!path && key !== "extra"}
        />
      ))}
      {entries.length > MAX_CHILDREN && (
        <div className="muted">and {entries.length - MAX_CHILDREN} more, in the raw view</div>
      )}
    </>
  );
}

function Entry({
  name,
  value,
  path,
  canDrag,
  startsOpen,
}: {
  name: string;
  value: unknown;
  path: string;
  canDrag?: boolean;
  startsOpen: boolean;
}) {
  const [isOpen, setOpen] = useState(startsOpen && !Array.isArray(value));
  const key = (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has the field pickers for this
    <span
      className="tree-key"
      data-path={path}
      title={canDrag ? `Drag ${path} into a setting` : path}
      draggable={canDrag}
      onDragStart={(event) => startFieldDrag(event, path)}
    >
      {name}
    </span>
  );
  if (!isBranch(value)) {
    return (
      <div className="tree-leaf">
        {key}: <Leaf value={value} />
      </div>
    );
  }
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {key} {!isOpen && <span className="muted">{toJson(value).slice(0, SHORT_TEXT)}</span>}
      </summary>
      {isOpen && <Children value={value} path={path} canDrag={canDrag} />}
    </details>
  );
}

/** By the first letter outside markup; the browser would take the first of a tag's name. */
function directionOf(text: string) {
  const letter = /\p{L}/u.exec(text.slice(0, 2000).replace(/<[^<>]*>|&\w+;/g, ""))?.[0] ?? "";
  return /[\p{Script=Hebrew}\p{Script=Arabic}]/u.test(letter) ? "rtl" : "ltr";
}

function Leaf({ value }: { value: unknown }) {
  const [isWhole, setWhole] = useState(false);
  if (typeof value !== "string") return <span className="tree-literal">{toJson(value)}</span>;
  const isCut = !isWhole && value.length > SHORT_TEXT;
  return (
    <>
      "<bdi dir={directionOf(value)}>{isCut ? value.slice(0, SHORT_TEXT) : value}</bdi>
      {isCut && (
        <button type="button" className="text-button" aria-label="Show the whole text" onClick={() => setWhole(true)}>
          …
        </button>
      )}
      "
    </>
  );
}

export function Differences({ differences }: { differences: Schemas["Difference"][] }) {
  if (!differences.length) return <p className="muted small">Nothing differs.</p>;
  return (
    <div className="diff">
      {differences.map(([path, before, after]) =>
        Object.entries({ "-": before, "+": after }).map(
          ([sign, text]) =>
            text !== null && (
              <div key={sign + path} data-sign={sign}>
                {sign} <strong>{path}</strong> <bdi>{text}</bdi>
              </div>
            ),
        ),
      )}
    </div>
  );
}
