# Input straight to Output. Add nodes one at a time, and watch each result.
# Input → Output
pipelines:
  - name: Blank
    nodes:
      - {id: input, type: input}
      - {id: output, type: output}
    edges:
      - {source: input, target: output}
