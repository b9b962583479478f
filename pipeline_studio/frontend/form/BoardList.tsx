// Boards are pasted one per line. Each can then be given its company.
import { TextField } from "@radix-ui/themes";
import { useId, useState } from "react";
import { Lines, Text } from "./controls";
import type { ControlProps, Schema, Values } from "./schema";

type Entry = string | { url: string; company: Values };

const urlOf = (entry: Entry) => (typeof entry === "string" ? entry : entry.url);
const companyOf = (entry?: Entry) => (typeof entry === "object" ? entry.company : {});
const entryOf = (url: string, company: Values): Entry =>
  Object.values(company).some(Boolean) ? { url, company } : url;

const BOARDS_SHOWN = 50;

/** Whether one key press turns one text into the other. */
function isKeystroke(before: string, after: string): boolean {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return before.slice(same + 1) === after.slice(same) || before.slice(same) === after.slice(same + 1);
}

export function BoardList({ id, schema, value, onChange }: ControlProps) {
  const [query, setQuery] = useState("");
  const entries: Entry[] = value ?? [];
  const urls = entries.map(urlOf);
  const fields = schema.items?.properties?.company.properties ?? {};
  const shown = [...urls.entries()].filter(([, url]) => url.includes(query.trim())).slice(0, BOARDS_SHOWN);

  function setUrls(changed?: string[]) {
    // A board keeps its company when its line is moved, or typed in. One that is pasted over it does not get it.
    const byUrl = new Map(entries.map((entry) => [urlOf(entry), entry]));
    const isTyped = (url: string, index: number) => changed?.length === urls.length && isKeystroke(urls[index], url);
    const before = (url: string, index: number) => byUrl.get(url) ?? (isTyped(url, index) ? entries[index] : undefined);
    onChange(changed?.map((url, index) => entryOf(url, companyOf(before(url, index)))));
  }

  return (
    <>
      <Lines id={id} schema={schema} value={value && urls} onChange={setUrls} />
      {entries.length > 0 && (
        <details className="group board-companies">
          <summary>Company of each board</summary>
          {entries.length > BOARDS_SHOWN && (
            <TextField.Root
              aria-label="Find a board"
              placeholder={`The first ${BOARDS_SHOWN} are shown. Type to find another`}
              value={query}
              onChange={(event) => setQuery(event.target.value)}
            />
          )}
          {shown.map(([index, url]) => (
            <fieldset className="row" key={index} aria-label={url}>
              <div className="fields compact">
                <span className="clipped small board-url">{url}</span>
                {Object.entries(fields).map(([name, field]) => (
                  <Detail
                    key={name}
                    schema={field}
                    value={companyOf(entries[index])[name]}
                    onChange={(text) =>
                      onChange(entries.with(index, entryOf(url, { ...companyOf(entries[index]), [name]: text })))
                    }
                  />
                ))}
              </div>
            </fieldset>
          ))}
        </details>
      )}
    </>
  );
}

function Detail(props: { schema: Schema; value: string | undefined; onChange: (text?: string) => void }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.schema.title}</label>
      <Text id={id} {...props} />
    </div>
  );
}
