# An index ready for visitors, with no AI: safe HTML, a slug, pay, seniority, category, skills and search fields.
# Pay → Tagger → Liquid + Merge
pipelines:
  - name: Clean job board
    nodes:
      - {id: input, type: input}
      - {id: pay, type: pay}
      - {id: seniority, type: tagger, config: {preset: seniority}}
      - {id: category, type: tagger, config: {preset: category}}
      - {id: skills, type: tagger, config: {preset: skills}}
      - id: seo
        type: liquid
        config:
          template: |
            {%- assign description = data.description | markdown -%}
            {%- assign reference = data.id | short_hash -%}
            {%- capture heading %}{{ data.title }} {{ data.company.name }}{% endcapture -%}
            {
              "slug": "{{ heading | truncate: 90, '' | append: ' ' | append: reference | slugify }}",
              "summary": "{{ description | plain_text | truncate_words: 30 }}",
              "description": "{{ description }}"
            }
      - {id: merge, type: json_merge}
      - id: output
        type: output
        config:
          config:
            searchable: [title, company.name, skills, locations.city, category, description]
            filterable: [category, seniority, skills, is_remote, employment_type, locations.country, company.name, compensation.currency, compensation.yearly_max]
            sortable: [published_at, compensation.yearly_max, title]
    edges:
      - {source: input, target: pay}
      - {source: pay, target: seniority}
      - {source: seniority, target: category}
      - {source: category, target: skills}
      - {source: skills, target: merge, targetHandle: base}
      - {source: skills, target: seo}
      - {source: seo, target: merge, targetHandle: patch}
      - {source: merge, target: output}
