# Two AI steps: one condenses the posting, and the next files it under your categories.
# Extract, then classify
pipelines:
  - name: Summary and category
    nodes:
      - {id: input, type: input}
      - id: extract
        type: ai
        config:
          model: ~openai/gpt-mini-latest
          inputFields: [title, description]
          systemPrompt: You condense job postings into English, leaving out the employer's self-praise.
          userPrompt: |
            Say in one sentence what the person in this job does all day, and list their main duties.

            {{input}}
          outputSchema:
            type: object
            properties:
              role_summary: {type: string}
              duties: {type: array, items: {type: string}}
            required: [role_summary, duties]
      - id: classify
        type: ai
        config:
          model: ~openai/gpt-mini-latest
          systemPrompt: You file jobs under a job board's categories, by the work itself and not by the industry.
          userPrompt: |
            Choose the one category that fits this work best.

            {{input}}
          outputSchema:
            type: object
            properties:
              category:
                type: string
                enum: [engineering, data, design, product, sales, marketing, support, finance, operations, care, other]
            required: [category]
      - {id: both, type: json_merge}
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
      - {source: extract, target: both, targetHandle: base}
      - {source: extract, target: classify}
      - {source: classify, target: both, targetHandle: patch}
      - {source: both, target: merge, targetHandle: patch}
      - {source: merge, target: safe}
      - {source: safe, target: output}
