# A model writes each job's page title, meta description and keywords from a short extract.
# Liquid → AI → Merge
pipelines:
  - name: AI SEO metadata
    nodes:
      - {id: input, type: input}
      - id: extract
        type: liquid
        config:
          template: |
            {
              "title": {{ data.title | json }},
              "employer": {{ data.company.name | json }},
              "place": {{ data.location | json }},
              "remote": {{ data.is_remote | json }},
              "opening": "{{ data.description | plain_text | truncate_words: 150 }}"
            }
      - id: seo
        type: ai
        config:
          model: ~openai/gpt-mini-latest
          systemPrompt: You write search-result snippets for a job board. Be plain and factual, in the posting's language.
          userPrompt: |
            Write a page title of about 55 characters that starts with the role, a description of about
            150 characters, and five phrases that someone would type to find this job.

            {{input}}
          outputSchema:
            type: object
            properties:
              seo_title: {type: string}
              meta_description: {type: string}
              keywords: {type: array, items: {type: string}}
            required: [seo_title, meta_description, keywords]
      - {id: merge, type: json_merge}
      - id: safe
        type: field_mapper
        config:
          keepUnmapped: true
          mappings:
            - {from: description, to: description, type: markdown}
      - {id: output, type: output}
    edges:
      - {source: input, target: merge, targetHandle: base}
      - {source: input, target: extract}
      - {source: extract, target: seo}
      - {source: seo, target: merge, targetHandle: patch}
      - {source: merge, target: safe}
      - {source: safe, target: output}
