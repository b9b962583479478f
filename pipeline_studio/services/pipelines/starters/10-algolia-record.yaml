# A search record with facets that always fits Algolia's 10 kB, in any script.
# Liquid
pipelines:
  - name: Algolia record
    nodes:
      - {id: input, type: input}
      - id: record
        type: liquid
        config:
          template: |
            {%- comment %} Every value has a size in bytes. With the names they come to under 9,000. {% endcomment -%}
            {%- liquid
              assign countries = data.locations | map: 'country' | compact | uniq
              assign cities = data.locations | map: 'city' | compact | uniq
              assign remote = data.is_remote | downcase
              assign posted = data.published_at | date: '%s' | truncate_bytes: 12 | plus: 0
              assign url = data.apply_url | truncate_bytes: 1000
              assign logo = data.company.logo | truncate_bytes: 400
            -%}
            {
              "title": "{{ data.title | truncate_bytes: 300 }}",
              "company": "{{ data.company.name | truncate_bytes: 150 }}",
              "logo": {% if logo == data.company.logo %}"{{ logo }}"{% else %}null{% endif %},
              "url": {% if url == data.apply_url %}"{{ url }}"{% else %}null{% endif %},
              "countries": [
                {%- for each in countries limit: 30 %}"{{ each | truncate_bytes: 20 }}"{% unless forloop.last %},{% endunless %}{% endfor -%}
              ],
              "cities": [
                {%- for each in cities limit: 12 %}"{{ each | truncate_bytes: 50 }}"{% unless forloop.last %},{% endunless %}{% endfor -%}
              ],
              "tags": [
                {%- for each in data.tags limit: 10 %}"{{ each | truncate_bytes: 60 }}"{% unless forloop.last %},{% endunless %}{% endfor -%}
              ],
              "employment_type": {% if data.employment_type %}"{{ data.employment_type | truncate_bytes: 30 }}"{% else %}null{% endif %},
              "remote": {% if remote == 'true' %}true{% else %}false{% endif %},
              "posted": {% if posted > 0 %}{{ posted }}{% else %}null{% endif %},
              "text": "{{ data.description | markdown | plain_text | truncate_bytes: 4900 }}"
            }
      - {id: output, type: output}
    edges:
      - {source: input, target: record}
      - {source: record, target: output}
