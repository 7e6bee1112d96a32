# yaml-language-server: $schema=../schemas/workflow.schema.json
name: triage
description: Sorts a CSV of tickets, and prints one JSON line for each.

inputs:
  tickets: {type: string, description: "a CSV with a header, as in --input tickets=@tickets.csv"}

agents:
  Triager:
    instructions: |
      Classify the support ticket, and sum it up in a few words.
      Priority is high if people cannot work, low for wishes, else normal.
    max_tokens: 1000
    output_schema:
      type: object
      properties:
        summary: {type: string}
        category: {type: string, enum: [billing, bug, feature, question, other]}
        priority: {type: string, enum: [low, normal, high]}
      required: [summary, category, priority]
      additionalProperties: false

flow:
  steps:
    - id: rows
      each: "{{ inputs.tickets | from_csv }}"
      jobs: ${TRIAGE_JOBS:-4}
      agent: Triager
      task: |
        {% for column, value in item | items %}
        {{ column }}: {{ value }}
        {% endfor %}

# A ticket that failed keeps its line, with nulls.
answer: |
  {% for ticket, verdict in inputs.tickets | from_csv | zip(steps.rows.answer) %}
  {% set column = ticket | select("in", ["id", "ID", "Id"]) | first | default("id") %}
  {{ dict(id=ticket[column] | default(loop.index), **(verdict or dict(summary=none, category=none, priority=none))) | tojson }}
  {% endfor %}
