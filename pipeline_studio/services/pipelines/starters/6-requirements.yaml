# The cheap way to use AI: drop jobs first, send only the text, and add the requirements found.
# Filter → Prepare → Transform → Merge
pipelines:
  - name: Requirements list
    nodes:
      - {id: input, type: input}
      - id: keep
        type: filter
        config:
          conditions:
            - {field: description, operator: is_not_empty}
      - id: prepare
        type: field_mapper
        config:
          mappings:
            - {from: title, to: title}
            - {from: description, to: text, type: plain_text}
      - id: requirements
        type: ai
        config:
          model: ~openai/gpt-mini-latest
          systemPrompt: You summarise job postings for applicants. Use the posting's language, and invent nothing.
          userPrompt: |
            Sort what this job asks of an applicant into what is needed and what is merely welcome.
            Keep each point under 15 words. Leave a list empty if the posting has nothing for it.

            {{input}}
          outputSchema:
            type: object
            properties:
              requirements:
                type: object
                properties:
                  must_have: {type: array, items: {type: string}}
                  preferred: {type: array, items: {type: string}}
                required: [must_have, preferred]
            required: [requirements]
      - {id: merge, type: json_merge}
      - id: safe
        type: field_mapper
        config:
          keepUnmapped: true
          mappings:
            - {from: description, to: description, type: markdown}
      - {id: output, type: output}
    edges:
      - {source: input, target: keep}
      - {source: keep, target: merge, targetHandle: base}
      - {source: keep, target: prepare}
      - {source: prepare, target: requirements}
      - {source: requirements, target: merge, targetHandle: patch}
      - {source: merge, target: safe}
      - {source: safe, target: output}
