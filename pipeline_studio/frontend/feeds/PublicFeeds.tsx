// The card with a public index's addresses, and the snippet for the owner's site.
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";
import { api } from "../api";
import { useReply } from "../api/useReply";
import { ToolButton } from "../ToolButton";

const FILES = {
  Search: "search?q=",
  RSS: "jobs.rss",
  "Indeed XML": "jobs.xml",
  JSON: "jobs.json",
  CSV: "jobs.csv",
  Sitemap: "sitemap.xml",
};

export function PublicFeeds() {
  const params = { feed_id: Number(useParams().feed_id) };
  const { reply } = useReply(String(params.feed_id), (signal) =>
    api("get", "/feeds/{feed_id}/public", { params, signal }),
  );
  if (!reply) return null;
  const snippet = `<script src="${reply.url}search.js" async></script>`;
  return (
    <section className="card padded public-feeds" aria-label="Public search and feeds">
      <h2>Public search and feeds</h2>
      {reply.url ? (
        <>
          <p className="muted small">Paste this into a page of your site, where the search box should be.</p>
          <div className="public-line">
            <pre className="code">{snippet}</pre>
            <CopyButton label="snippet" text={snippet} />
          </div>
          <ul>
            {Object.entries(FILES).map(([label, file]) => (
              <li key={file} className="public-line">
                <strong className="small">{label}</strong>
                <a href={reply.url + file} target="_blank" rel="noreferrer" className="small">
                  {reply.url + file}
                </a>
                <CopyButton label={`${label} address`} text={reply.url + file} />
              </li>
            ))}
          </ul>
          {!reply.has_page_url && (
            <p className="muted small">
              Jobs link to their apply URL. To link to your own pages, as a sitemap must, set Job page URL under More
              settings.
            </p>
          )}
        </>
      ) : (
        <p className="muted small">
          This index is private. Turn on Public in the settings to get a search box for your site, job feeds and a
          sitemap.
        </p>
      )}
    </section>
  );
}

function CopyButton({ label, text }: { label: string; text: string }) {
  const [isCopied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  }
  if (!navigator.clipboard) return null;
  return <ToolButton size="1" label={`Copy the ${label}`} icon={isCopied ? Check : Copy} onClick={copy} />;
}
