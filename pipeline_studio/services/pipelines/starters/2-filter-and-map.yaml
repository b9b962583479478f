# Keep the jobs you want and give their fields your own names. No template to write.
# Filter + Field Mapper
pipelines:
  - name: Chosen jobs and fields
    nodes:
      - {id: input, type: input}
      - id: keep
        type: filter
        config:
          conditions:
            - {field: title, operator: is_not_empty}
      - id: fields
        type: field_mapper
        config:
          mappings:
            - {from: title, to: title}
            - {from: company.name, to: company}
            - {from: location.city, to: city}
            - {from: location.country, to: country}
            - {from: is_remote, to: remote, type: boolean}
            - {from: tags, to: tags, type: list, default: []}
            - {from: apply_url, to: url}
            - {from: published_at, to: posted, type: timestamp}
            - {from: description, to: description, type: markdown}
      - {id: output, type: output}
    edges:
      - {source: input, target: keep}
      - {source: keep, target: fields}
      - {source: fields, target: output}
