# A schema.org JobPosting for each job that has what Google for Jobs requires. Safe inside a script tag.
# Filter → Pay → Liquid
pipelines:
  - name: Google for Jobs
    nodes:
      - {id: input, type: input}
      - id: required
        type: filter
        config:
          conditions:
            - {field: title, operator: is_not_empty}
            - {field: description, operator: is_not_empty}
            - {field: published_at, operator: is_not_empty}
            - {field: company.name, operator: is_not_empty}
            - {field: "locations[*].country", operator: matches, value: "^[A-Z]{2}$"}
      - {id: pay, type: pay}
      - id: posting
        type: liquid
        config:
          template: |
            {%- comment %} Only the sanitised description keeps a "<", so no value can end a script tag. {% endcomment -%}
            {%- liquid
              assign places = data.locations | where: 'country'
              assign countries = places | map: 'country' | uniq
              assign pay = data.compensation
              assign least = pay.min | default: pay.max
              assign most = pay.max | default: pay.min
              case data.employment_type
                when 'full-time', 'part-time', 'temporary', 'volunteer'
                  assign employment = data.employment_type | upcase | replace: '-', '_'
                when 'contract', 'freelance'
                  assign employment = 'CONTRACTOR'
                when 'internship'
                  assign employment = 'INTERN'
                when 'apprenticeship'
                  assign employment = 'OTHER'
              endcase
              case pay.period
                when 'hourly', 'weekly', 'monthly', 'yearly'
                  assign unit = pay.period | remove: 'ly' | upcase
                when 'daily'
                  assign unit = 'DAY'
              endcase
            -%}
            {
              "@context": "https://schema.org/",
              "@type": "JobPosting",
              "title": "{{ data.title | remove: '<' }}",
              "description": "{{ data.description | markdown }}",
              "datePosted": "{{ data.published_at | remove: '<' }}",
              {%- if data.expires_at %}
              "validThrough": "{{ data.expires_at | remove: '<' }}",
              {%- endif %}
              {%- if employment %}
              "employmentType": "{{ employment }}",
              {%- endif %}
              {%- if least and unit and pay.currency %}
              "baseSalary": {
                "@type": "MonetaryAmount",
                "currency": "{{ pay.currency | remove: '<' }}",
                "value": {
                  "@type": "QuantitativeValue",
                  "minValue": {{ least | plus: 0 }},
                  "maxValue": {{ most | plus: 0 }},
                  "unitText": "{{ unit }}"
                }
              },
              {%- endif %}
              {%- if data.is_remote == true %}
              "jobLocationType": "TELECOMMUTE",
              "applicantLocationRequirements": [
                {%- for country in countries %}
                {"@type": "Country", "name": "{{ country | remove: '<' }}"}{% unless forloop.last %},{% endunless %}
                {%- endfor %}
              ],
              {%- else %}
              "jobLocation": [
                {%- for place in places %}
                {"@type": "Place", "address": {
                  "@type": "PostalAddress",
                  {%- if place.city %} "addressLocality": "{{ place.city | remove: '<' }}",{% endif %}
                  {%- if place.state %} "addressRegion": "{{ place.state | remove: '<' }}",{% endif %}
                  "addressCountry": "{{ place.country | remove: '<' }}"
                }}{% unless forloop.last %},{% endunless %}
                {%- endfor %}
              ],
              {%- endif %}
              "hiringOrganization": {
                "@type": "Organization",
                {%- if data.company.url %} "sameAs": "{{ data.company.url | remove: '<' }}",{% endif %}
                {%- if data.company.logo %} "logo": "{{ data.company.logo | remove: '<' }}",{% endif %}
                "name": "{{ data.company.name | remove: '<' }}"
              },
              "identifier": {
                "@type": "PropertyValue",
                "name": "{{ data.company.name | remove: '<' }}",
                "value": "{{ data.id | remove: '<' }}"
              }
            }
      - {id: output, type: output}
    edges:
      - {source: input, target: required}
      - {source: required, target: pay}
      - {source: pay, target: posting}
      - {source: posting, target: output}
