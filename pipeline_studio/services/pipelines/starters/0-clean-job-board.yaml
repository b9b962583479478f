# An index ready for visitors, with no AI: safe HTML, a slug, pay, seniority, category, skills and search fields.
# Pay → Tagger → Liquid
pipelines:
  - name: Clean job board
    nodes:
      - {id: input, type: input}
      - {id: pay, type: pay}
      - {id: seniority, type: tagger, config: {preset: seniority}}
      - {id: category, type: tagger, config: {preset: category}}
      - {id: skills, type: tagger, config: {preset: skills}}
      - id: page
        type: liquid
        config:
          template: |
            {%- assign description = data.description | markdown -%}
            {%- assign reference = data.id | short_hash -%}
            {%- capture heading %}{{ data.title }} {{ data.company.name }}{% endcapture -%}
            {
              "id": {{ data.id | json }},
              "slug": "{{ heading | truncate: 90, '' | append: ' ' | append: reference | slugify }}",
              "title": {{ data.title | json }},
              "company": {{ data.company | json }},
              "summary": "{{ description | plain_text | truncate_words: 30 }}",
              "description": "{{ description }}",
              "location": {{ data.location | json }},
              "locations": {{ data.locations | json }},
              "regions": {{ data.regions | json }},
              "is_remote": {{ data.is_remote | json }},
              "workplace": {{ data.workplace | json }},
              "employment_type": {{ data.employment_type | json }},
              "compensation": {{ data.compensation }},
              "seniority": {{ data.seniority | json }},
              "category": {{ data.category | json }},
              "skills": {{ data.skills }},
              "tags": {{ data.tags | json }},
              "apply_url": {{ data.apply_url | json }},
              "published_at": {{ data.published_at | json }},
              "expires_at": {{ data.expires_at | json }},
              "source": {{ data.source | json }}
            }
      - id: output
        type: output
        config:
          config:
            searchable: [title, company.name, skills, locations.city, category, description]
            filterable: [category, seniority, skills, workplace, employment_type, locations.country, company.name, compensation.currency, compensation.yearly_max]
            sortable: [published_at, compensation.yearly_max]
    edges:
      - {source: input, target: pay}
      - {source: pay, target: seniority}
      - {source: seniority, target: category}
      - {source: category, target: skills}
      - {source: skills, target: page}
      - {source: page, target: output}
