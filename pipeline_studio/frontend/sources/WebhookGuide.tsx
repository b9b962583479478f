// A webhook source's address, and requests to try it with.
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { api, serverUrl } from "../api";
import { useReply } from "../api/useReply";
import { ToolButton } from "../ToolButton";

export function WebhookGuide({ sourceId, secret }: { sourceId: number; secret: string }) {
  const params = { source_id: sourceId };
  const { reply, error } = useReply(String(sourceId), (signal) =>
    api("get", "/sources/{source_id}", { params, signal }),
  );
  if (!reply) return <p className="muted">{error?.message}</p>;
  // A shell would take these, which encodeURIComponent leaves, for its own.
  const name = encodeURIComponent(reply.name).replace(/[!'()*]/g, (each) => `%${each.charCodeAt(0).toString(16)}`);
  const url = serverUrl(`/api/webhooks/${name}`);
  const curl = (body: string) =>
    [
      `curl ${url}`,
      `-H "Authorization: Bearer ${secret || "$SECRET"}"`,
      `-H "Content-Type: application/json"`,
      `-d '${body}'`,
    ].join(" \\\n  ");
  return (
    <div className="stack">
      <Snippet label="URL" text={url} />
      {secret && (
        <>
          <Snippet label="Secret" text={secret} />
          <div className="notice" data-accent-color="amber">
            Copy the secret now. It is not shown again.
          </div>
        </>
      )}
      <Snippet label="One job" text={curl('{"id": "41", "title": "Warehouse Planner"}')} />
      <Snippet
        label="A batch, with deletions"
        text={curl('{"jobs": [{"id": "42", "title": "Welder"}], "delete": ["41"]}')}
      />
      <p className="help">The reply comes once the request is stored. The source’s feeds then sync at once.</p>
    </div>
  );
}

function Snippet({ label, text }: { label: string; text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <fieldset className="field" aria-label={label}>
      <strong className="small">{label}</strong>
      <div className="row spread">
        <pre className="code" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {text}
        </pre>
        {navigator.clipboard && (
          <ToolButton size="1" label={`Copy: ${label}`} icon={isCopied ? Check : Copy} onClick={copy} />
        )}
      </div>
    </fieldset>
  );
}
