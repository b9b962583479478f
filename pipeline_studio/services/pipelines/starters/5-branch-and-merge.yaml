# A model reads each job for skills and seniority, and the answer is added to the job.
# Branch and Merge
pipelines:
  - name: Skills and seniority
    nodes:
      - {id: input, type: input}
      - id: skills
        type: ai
        config:
          model: ~openai/gpt-mini-latest
          inputFields: [title, description]
          systemPrompt: You index job postings for a search page. Report only what a posting supports, in English.
          userPrompt: |
            Name up to 12 skills that this job needs, each in its usual short form, and judge how senior it is.

            {{input}}
          outputSchema:
            type: object
            properties:
              skills: {type: array, items: {type: string}}
              seniority: {type: string, enum: [intern, junior, mid, senior, lead, executive, unknown]}
            required: [skills, seniority]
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
      - {source: input, target: skills}
      - {source: skills, target: merge, targetHandle: patch}
      - {source: merge, target: safe}
      - {source: safe, target: output}
