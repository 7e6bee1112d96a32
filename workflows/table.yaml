# yaml-language-server: $schema=../schemas/workflow.schema.json
name: table
description: Answers a question from a CSV, xlsx or SQLite file, and shows the query. Read it, as it may be the wrong one.
task: What is the total of the invoices to the United States?

inputs:
  file: {type: string, description: The file's path., default: workflows/samples/invoices.csv}

models:
  default: {tool_calls: schema}

tools:
  query:
    sql: {files: ["{{ inputs.file }}"]}

state:
  queries: {type: array, default: []}

context:
  shown:
    after:
      - tool: query
        append: {queries: "{{ args.query }}"}

agents:
  Analyst:
    instructions: |
      Answer in one short sentence, with numbers in digits.
      Let the query do all counting, adding and comparing. COUNT counts rows, and SUM adds up a column.
      `rowid` is a row's position in the table: use it for first, last, next and previous.
    tools: [query]
    context: [shown]

flow: {agent: Analyst}

answer: |
  {{ answer }}
  {% for query in state.queries | unique %}

  {{ query }}
  {% endfor %}
