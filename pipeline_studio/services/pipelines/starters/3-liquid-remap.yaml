# Write the document you want as a template, with conditions, dates and text filters.
# Liquid remap
pipelines:
  - name: Custom document
    nodes:
      - {id: input, type: input}
      - id: remap
        type: liquid
        config:
          template: |
            {%- assign place = data.location.city | default: data.location.country | default: data.extra.location_text -%}
            {%- assign remote = data.is_remote | downcase -%}
            {
              "jobTitle": "{{ data.title }}",
              "employer": {{ data.company.name | json }},
              "place": "{% if remote == 'true' %}Remote{% else %}{{ place }}{% endif %}",
              "tags": {{ data.tags | json }},
              "summary": "{{ data.description | markdown | plain_text | truncate_words: 40 }}",
              "applyUrl": {{ data.apply_url | json }},
              "postedOn": {{ data.published_at | date: '%Y-%m-%d' | json }}
            }
      - {id: output, type: output}
    edges:
      - {source: input, target: remap}
      - {source: remap, target: output}
