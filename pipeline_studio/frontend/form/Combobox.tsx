import { TextField } from "@radix-ui/themes";
import { type KeyboardEvent, useEffect, useState } from "react";

const MAX_SHOWN = 60;

export interface Suggestion {
  value: string;
  /** Shown at the right. */
  aside?: string;
  /** Shown below, and searched too. */
  detail?: string;
}

interface Props {
  id: string;
  value: string;
  suggestions: Suggestion[];
  placeholder?: string;
  /** Then a suggestion completes the last of several values, which commas separate. */
  isList?: boolean;
  onChange: (value: string) => void;
  onFocus?: () => void;
}

/** Free text, with a searchable list of suggestions. */
export function Combobox({ id, value, suggestions, placeholder, isList, onChange, onFocus }: Props) {
  const [query, setQuery] = useState<string>(); // undefined while the list is closed
  const [active, setActive] = useState(-1);
  const words = (isList ? query?.split(",").at(-1) : query)?.toLowerCase().split(/\s+/) ?? [];
  const matches = ({ value, detail }: Suggestion) =>
    words.every((word) => `${value} ${detail ?? ""}`.toLowerCase().includes(word));
  const byName = ({ value }: Suggestion) => Number(!words.every((word) => value.toLowerCase().includes(word)));
  const shown =
    query === undefined
      ? []
      : suggestions
          .filter(matches)
          .sort((a, b) => byName(a) - byName(b))
          .slice(0, MAX_SHOWN);

  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  function search(text?: string) {
    setQuery(text);
    setActive(-1);
  }

  function pick(suggestion: Suggestion) {
    const earlier = isList
      ? value
          .split(",")
          .slice(0, query ? -1 : undefined)
          .map((each) => each.trim())
      : [];
    onChange([...earlier.filter(Boolean), suggestion.value].join(", "));
    search(undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      setQuery(query ?? "");
      setActive(Math.max(0, Math.min(active + step, shown.length - 1)));
    } else if (event.key === "Enter" && shown[active]) pick(shown[active]);
    else if (event.key === "Escape") search(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div className="combobox">
      <TextField.Root
        id={id}
        role="combobox"
        placeholder={placeholder}
        aria-expanded={shown.length > 0}
        aria-controls={`${id}-list`}
        aria-activedescendant={shown[active] && `${id}-${active}`}
        autoComplete="off"
        spellCheck={false}
        value={value}
        onClick={() => search("")}
        onFocus={onFocus}
        onBlur={() => search(undefined)}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          onChange(event.target.value);
          search(event.target.value);
        }}
      />
      {shown.length > 0 && (
        <ul
          id={`${id}-list`}
          role="listbox"
          aria-label="Suggestions"
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {shown.map((each, index) => (
            // biome-ignore lint/a11y: the focus stays in the text field, whose arrow keys choose an option
            <li
              key={each.value}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              onClick={() => pick(each)}
            >
              <span className="clipped">{each.value}</span>
              <span className="muted small">{each.aside}</span>
              <span className="muted small clipped" dir="auto">
                {each.detail}
              </span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
