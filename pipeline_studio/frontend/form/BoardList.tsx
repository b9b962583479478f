// Boards are pasted one a line. Each can then be given its company.
import { useId } from "react";
import { Lines, Text } from "./controls";
import type { ControlProps, Schema, Values } from "./schema";

type Entry = string | { url: string; company: Values };

const urlOf = (entry: Entry) => (typeof entry === "string" ? entry : entry.url);
const companyOf = (entry?: Entry) => (typeof entry === "object" ? entry.company : {});
const entryOf = (url: string, company: Values): Entry =>
  Object.values(company).some(Boolean) ? { url, company } : url;

export function BoardList({ id, schema, value, onChange }: ControlProps) {
  const entries: Entry[] = value ?? [];
  const urls = entries.map(urlOf);
  const fields = schema.items!.properties!.company.properties!;

  function setUrls(changed?: string[]) {
    // A board keeps its company when its line is moved, or edited in place.
    const before = (url: string, index: number) =>
      entries[urls.indexOf(url)] ?? (changed!.length === urls.length ? entries[index] : undefined);
    onChange(changed?.map((url, index) => entryOf(url, companyOf(before(url, index)))));
  }

  return (
    <>
      <Lines id={id} schema={schema} value={value && urls} onChange={setUrls} />
      {entries.length > 0 && (
        <details className="group board-companies">
          <summary>Company of each board</summary>
          {entries.map((entry, index) => (
            <div className="row" key={index} role="group" aria-label={urls[index]}>
              <div className="fields compact">
                <span className="clipped small board-url">{urls[index]}</span>
                {Object.entries(fields).map(([name, field]) => (
                  <Detail
                    key={name}
                    schema={field}
                    value={companyOf(entry)[name]}
                    onChange={(text) =>
                      onChange(entries.with(index, entryOf(urls[index], { ...companyOf(entry), [name]: text })))
                    }
                  />
                ))}
              </div>
            </div>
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
