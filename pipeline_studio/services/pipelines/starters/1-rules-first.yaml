# Clean job board, plus a model for the seniority and category that the rules left empty. It gets a short extract.
# Tagger → AI only when needed → Merge
pipelines:
  - name: Rules first, AI for the rest
    nodes:
      - {id: input, type: input}
      - {id: pay, type: pay}
      - {id: seniority, type: tagger, config: {preset: seniority}}
      - {id: category, type: tagger, config: {preset: category}}
      - {id: skills, type: tagger, config: {preset: skills}}
      - id: extract
        type: liquid
        config:
          template: |
            {%- assign text = data.description | plain_text -%}
            {%- assign duties = text | regex_extract: '(?:R(?i:esponsibilities)|W(?i:hat you.{1,5} (?:do|be doing))|(?:About t|T)(?i:he role)|Missions|Aufgaben)\b.*' -%}
            {
              "title": {{ data.title | json }},
              "seniority": {{ data.seniority | json }},
              "category": {{ data.category | json }},
              "duties": "{{ duties | default: text | truncate_bytes: 450 }}",
              "experience": "{{ text | regex_extract: '(?i)\b\d\d?(?:\s*(?:[-–]|to)\s*\d\d?)?\+? (?:years?|yrs|ans|jahre|años|anos|jaar|lat)\b.{0,40}(?:experi|expéri|erfahrung|ervaring|doświadcz).{0,60}' }}"
            }
      - id: ask
        type: ai
        config:
          model: ~openai/gpt-mini-latest
          onlyWhen:
            match: any
            conditions:
              - {field: seniority, operator: is_empty}
              - {field: category, operator: is_empty}
          inputFields: [title, duties, experience]
          reasoningEffort: low
          maxTokens: 1024
          systemPrompt: You classify job postings by the work itself, not by the employer's industry.
          userPrompt: |
            Give this job's seniority and category, or null if you cannot tell.

            {{input}}
          outputSchema:
            type: object
            properties:
              seniority: {type: string, enum: [intern, junior, mid, senior, lead, director, executive]}
              category:
                type: string
                enum: [Administration, Customer Service, Data, Design, Education, Engineering, Finance, Healthcare, Hospitality, Human Resources, IT and Security, Legal, Logistics, Marketing, Operations, Product, Retail, Sales, Skilled Trades, Software]
      - {id: fill, type: json_merge, config: {conflictResolution: FillEmpty}}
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
      - {source: skills, target: fill, targetHandle: base}
      - {source: skills, target: extract}
      - {source: extract, target: ask}
      - {source: ask, target: fill, targetHandle: patch}
      - {source: fill, target: merge, targetHandle: base}
      - {source: fill, target: seo}
      - {source: seo, target: merge, targetHandle: patch}
      - {source: merge, target: output}
