# Keep the whole job, and add a page title, a URL slug and a meta description.
# Liquid + Merge
pipelines:
  - name: Page titles and slugs
    nodes:
      - {id: input, type: input}
      - id: seo
        type: liquid
        config:
          template: |
            {%- capture heading -%}
              {{ data.title }}{% if data.company.name != blank %} at {{ data.company.name }}{% endif %}
            {%- endcapture -%}
            {%- assign reference = data.id | short_hash -%}
            {%- assign description = data.description | markdown -%}
            {
              "description": "{{ description }}",
              "seo_title": "{{ heading }}",
              "slug": "{{ heading | append: ' ' | append: reference | slugify }}",
              "meta_description": "{{ description | plain_text | truncate: 155 }}"
            }
      - {id: merge, type: json_merge}
      - {id: output, type: output}
    edges:
      - {source: input, target: merge, targetHandle: base}
      - {source: input, target: seo}
      - {source: seo, target: merge, targetHandle: patch}
      - {source: merge, target: output}
