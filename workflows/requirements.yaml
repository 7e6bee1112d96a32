# yaml-language-server: $schema=../schemas/workflow.schema.json
name: requirements
description: Turns a wish into a requirements document, through plan, do, check and act.
task: Build me a web scraper.

# LM Studio or any server like it, unless Azure's endpoint is set. Each key goes only to its own.
x-model: &model default${AZURE_OPENAI_ENDPOINT:+-azure}
models:
  default:
    max_tokens: 4000
  default-azure:
    api: azure
    base_url: ${AZURE_OPENAI_ENDPOINT:-}
    api_version: ${AZURE_OPENAI_API_VERSION:-}
    model: ${AZURE_OPENAI_CHAT_DEPLOYMENT_NAME:-}
    api_key: ${AZURE_OPENAI_API_KEY:-}
    max_tokens: 4000

x-list: &list {type: array, items: {type: string}, uniqueItems: true, default: []}
x-items: &items {type: object, properties: {items: {type: array, items: {type: string}}}, required: [items]}
x-record: &record {parameters: *items, template: "{{ args['items'] }}"}

state:
  summary: {type: string, default: ""}
  functional_requirements: *list
  nonfunctional_requirements: *list
  clarifications: *list
  wishes: *list
  contradictions: *list
  architecture_references: *list
  history: *list
  phase: {enum: [plan, do, check, act, terminate], default: plan}

tools:
  decompose_functional_reqs: {<<: *record, description: "Record three things that the system must do, a few words each."}
  decompose_nonfunctional_reqs: {<<: *record, description: "Record two qualities that it must have, a few words each."}
  add_architecture_references: {<<: *record, description: Record two well-known libraries or patterns that fit.}
  check_clarifications:
    description: Ask the user one question about what is unclear.
    parameters: {type: object, properties: {question: {type: string}}, required: [question]}
    ask: {question: "{{ args.question }}"}
  ask_further_wishes:
    description: Ask the user whether anything is missing.
    ask: {question: "Is there anything else that you want? (Enter for no)"}

context:
  specification:
    after:
      - {tool: decompose_functional_reqs, append: {functional_requirements: "{{ result }}"}}
      - {tool: decompose_nonfunctional_reqs, append: {nonfunctional_requirements: "{{ result }}"}}
      - {tool: check_clarifications, when: "{{ result }}", append: {clarifications: "{{ args.question }} → {{ result }}"}}
      - {tool: ask_further_wishes, when: "{{ result }}", append: {wishes: "{{ result }}"}}
      - {tool: add_architecture_references, append: {architecture_references: "{{ result }}"}}
      # After `act` the model may go round once more, if a wish or a contradiction has come.
      - append: {history: "{{ iteration }}. {{ state.phase }}"}
        set:
          summary: "{{ reply.comment or state.summary }}"
          phase: >-
            {{ {"plan": "do", "do": "check", "check": "act"}[state.phase] if state.phase != "act"
               else "plan" if reply.next_planning_state == "plan" and iteration == 4 and (state.wishes or state.contradictions)
               else "terminate" }}
  # A phase offers its own tools, and does not end until they have been called.
  plan:
    when: "{{ state.phase == 'plan' }}"
    add:
      tools: [decompose_functional_reqs, decompose_nonfunctional_reqs]
      facts: {features: {tool: decompose_functional_reqs, when: "{{ result }}"}, qualities: {tool: decompose_nonfunctional_reqs}}
  do:
    when: "{{ state.phase == 'do' }}"
    add:
      tools: [check_clarifications, ask_further_wishes]
      facts: {answer: {tool: check_clarifications, when: "{{ true }}"}, wish: {tool: ask_further_wishes, when: "{{ true }}"}}
  act:
    when: "{{ state.phase == 'act' }}"
    add: {tools: [add_architecture_references], facts: {references: {tool: add_architecture_references}}}
  verdicts:
    after: [{when: "{{ not reply.both_possible }}", append: {contradictions: "{{ task | replace('\n', ' ') }}"}}]

agents:
  Analyst:
    model: *model
    instructions: >-
      You are a requirements analyst, who works through plan, do, check and act. Call each of your tools once,
      in the language of the wish. Then report briefly: `comment` says in one sentence what the system does.
    context: [specification, plan, do, act]
    output_schema: {file: ../schemas/analyst_report.json}
    # Its job is to think of things that nobody has said.
    grounding: off
  Judge:
    model: *model
    instructions: You get two requirements, A and B. Can one program meet both? Give the reason in one short sentence.
    context: [verdicts]
    output_schema: {type: object, properties: {reason: {type: string}, both_possible: {type: boolean}}, required: [reason, both_possible], additionalProperties: false}
    grounding: off

flow:
  loop:
    until: "{{ state.phase == 'terminate' }}"
    steps:
      # A small model finds no conflict in a whole list, so it is asked about each pair.
      - when: "{{ state.phase == 'check' }}"
        each: "{{ state.wishes }}"
        task: "{{ item }}"
        steps: [{each: "{{ state.functional_requirements + state.clarifications }}", agent: Judge, task: "A: {{ item }}\nB: {{ task }}"}]
      # The state stands in for earlier turns, so a request stays small however long the loop.
      - agent: Analyst
        task: |
          The wish: {{ task }}
          {% for name, items in state | items if items and items is not string and name != "history" %}
          {{ name }}: {{ items | join("; ") }}
          {% endfor %}
          Do the work of the phase `{{ state.phase }}`.

answer: |
  # Requirements

  > {{ task }}

  {{ state.summary }}
  {% for name, items in state | items if items is not string %}

  ## {{ name | replace("contra", "possible contra") | replace("_", " ") | capitalize }}

  {{ "- " ~ items | join("\n- ") if items else "None recorded." }}
  {% endfor %}
