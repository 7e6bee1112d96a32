# Every kind of effect and of journal line, for run.jsonl beside it. Change neither file.
# The model and the MCP server were scripted; the run stopped at its question, and was resumed.
task: Plan a trip to ${CITY:-Oslo}.
inputs:
  stops: {type: array, default: [harbour, museum]}
state:
  notes: {type: array, default: []}
  last: {type: string, default: ""}
tools:
  weather:
    parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    command: {argv: [echo, "{{ args.city }}: 2°C"], env: {KEY: "${WEATHER_KEY}"}}
  day: {template: '{{ now("%A") }} {{ random(1, 6) }}'}
  budget: {ask: {question: "What is the budget?"}}
  save: {write_file: {path: trip.txt, content: "{{ state.notes }}"}}
mcp_servers:
  maps: {url: "${MAPS_URL}"}
context:
  notes:
    add: {instructions: "Notes: {{ state.notes }}"}
    after: [{append: {notes: "{{ reply.tip }}"}, set: {last: "{{ reply.tip }}"}}]
agents:
  Manager: {instructions: Lead.}
  Forecaster: {description: Knows the weather., tools: [weather]}
  Guide:
    tools: [maps]
    context: [notes]
    output_schema: {type: object, properties: {tip: {type: string}}, required: [tip]}
flow:
  steps:
    - id: team
      magentic:
        manager: Manager
        participants: [Forecaster]
        facts: {weather: {tool: weather, quote: '\d+°C'}}
    - {id: budget, tool: budget}
    - {id: tips, each: "{{ inputs.stops }}", jobs: 2, agent: Guide, task: "{{ item }}"}
    - parallel: [{id: day, tool: day}, {tool: save}]
answer: "{{ [steps.team.answer, steps.budget.answer, state.notes, steps.day.answer] }}"
limits: {max_stalls: 1}
