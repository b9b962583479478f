// A search box for any page: <script src="https://HOST/public/INDEX/search.js" async></script>
// It appears where the script is. Jobs' values only ever become text nodes.
(() => {
  const script = document.currentScript;
  const MAX_OPTIONS = 500;
  const STYLE = `
    :host { display: block; text-align: start; }
    input, select, button { box-sizing: border-box; max-width: 100%; padding: .5em .7em; border: 1px solid #8888;
      border-radius: .4em; background: Field; color: FieldText; font: inherit; }
    form { display: flex; flex-wrap: wrap; gap: .5em; }
    input { width: 100%; }
    select { flex: 1 1 9em; min-width: 0; font-size: .9em; }
    button { cursor: pointer; }
    ul { margin: 0 0 1em; padding: 0; list-style: none; }
    li { padding: .8em 0; border-top: 1px solid #8884; overflow-wrap: anywhere; }
    a { color: inherit; font-weight: 600; }
    p, small { display: block; font-size: .9em; opacity: .8; }`;
  const LABELS = { "company.name": "Company", "location.country": "Country", is_remote: "Remote", true: "Yes", false: "No" };
  const known = (name) => (Object.hasOwn(LABELS, name) ? LABELS[name] : undefined);
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const input = make("input", { type: "search", name: "q", maxLength: 500, placeholder: "Search jobs", ariaLabel: "Search jobs" });
  const form = make("form", { role: "search" }, input);
  const status = make("p", { role: "status" });
  const list = make("ul", {});
  const more = make("button", { type: "button", hidden: true }, "Show more");
  const box = make("div", { className: "job-search" });
  box.attachShadow({ mode: "open" }).append(make("style", {}, STYLE), form, status, list, more);
  script.after(box);

  const selects = new Map();
  const expanded = new Set();
  let page = 1;
  let request;
  let timer;

  function showFacet(field, counts, steps) {
    const values = steps
      ? steps.map((step) => [`${step.toLocaleString()} or more`, `${step}..`])
      : Object.entries(counts).map(([value, count]) => [`${known(value) ?? value} (${count})`, value]);
    if (!selects.has(field) && values.length > 1) {
      const words = field.replace(/[._]+/g, " ");
      const label = known(field) ?? words[0].toUpperCase() + words.slice(1);
      selects.set(field, form.appendChild(make("select", { name: field, ariaLabel: label })));
    }
    const select = selects.get(field);
    if (!select) return;
    const picked = select.value;
    const options = values.map((each) => new Option(...each));
    select.replaceChildren(new Option(`${select.ariaLabel}: any`, ""), ...options);
    select.value = picked;
  }

  function card({ title, url, company, place, pay, date }) {
    const day = date && new Date(date).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
    const facts = [company, place, pay, day].filter(Boolean).join(" · ");
    return make("li", { dir: "auto" }, make("a", url ? { href: url } : {}, title), make("small", {}, facts));
  }

  async function search(wanted = 1) {
    clearTimeout(timer);
    request?.abort();
    const { signal } = (request = new AbortController());
    const query = new URLSearchParams([...new FormData(form), ["page", wanted]]);
    for (const field of expanded) query.append("facet", field);
    try {
      const reply = await fetch(new URL(`search?${query}`, script.src), { signal, credentials: "omit" });
      const found = await reply.json();
      if (!reply.ok) throw new Error(found.error);
      page = wanted;
      if (page === 1) list.replaceChildren();
      list.append(...found.cards.map(card));
      for (const [field, counts] of Object.entries(found.facets)) showFacet(field, counts, found.ranges[field]);
      status.textContent = found.total ? `${found.total.toLocaleString()} job${found.total === 1 ? "" : "s"}` : "No jobs found";
      more.hidden = page >= found.pages;
      const before = expanded.size;
      for (const [field, count] of Object.entries(found.more_values)) {
        if (count && count < MAX_OPTIONS && !found.ranges[field]) expanded.add(field);
      }
      if (expanded.size > before && page === 1) search(); // again, for all the values of these facets
    } catch {
      if (!signal.aborted) status.textContent = "Search is not available. Try again in a minute.";
    }
  }

  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    request?.abort();
    more.hidden = true; // or it would add the new search's second page to the old one's first
    timer = setTimeout(search, event.target === input ? 200 : 0);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  more.addEventListener("click", () => search(page + 1));
  search();
})();
