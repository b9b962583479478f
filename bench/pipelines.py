"""The pipelines that the benchmarks run."""

from pipeline_studio.services.pipelines.starters import starters
from tests.support.studio import branches, chain, keep, liquid


def mapper(*mappings):
    return "field_mapper", {"mappings": [{"from": path, "to": to, "type": kind} for path, to, kind in mappings]}


LISTING = """{
  "title": "{{ data.title }}",
  "path": "/{{ data.company.name | slugify }}/{{ data.title | slugify }}",
  "where": "{% if data.is_remote %}Remote{% else %}{{ data.location.city | default: 'Anywhere' }}{% endif %}",
  "posted": {{ data.published_at | date: '%s' }},
  "tags": [{% for tag in data.tags %}"{{ tag | capitalize }}"{% unless forloop.last %},{% endunless %}{% endfor %}],
  "excerpt": "{{ data.description | plain_text | truncate: 300 }}"
}"""
ENRICHED = branches([], [liquid(LISTING)])
SHORT = chain(liquid(LISTING))
BY_NODE = {
    "Input and Output only": chain(),
    "Filter, with a regular expression": chain(keep("description", "matches", "(python|sql).*salary")),
    "Field Mapper": chain(
        mapper(("title", "name", None), ("published_at", "posted", "timestamp"), ("description", "body", None))
    ),
    "Field Mapper, plain_text": chain(mapper(("description", "text", "plain_text"))),
    "Field Mapper, safe_html": chain(mapper(("description", "html", "safe_html"))),
    "Pay": chain(("pay", {})),
    "Tagger, skills": chain(("tagger", {"preset": "skills"})),
    "Tagger, category": chain(("tagger", {"preset": "category"})),
    "Clean job board": {"name": "pipeline", **starters()["clean-job-board"].graph.as_data()},
    "Liquid": SHORT,
    "Liquid and JSON Merge": ENRICHED,
}
