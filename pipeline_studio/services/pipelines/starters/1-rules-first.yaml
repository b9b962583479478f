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
      - {source: page, target: fill, targetHandle: base}
      - {source: page, target: extract}
      - {source: extract, target: ask}
      - {source: ask, target: fill, targetHandle: patch}
      - {source: fill, target: output}
