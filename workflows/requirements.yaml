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
  check_clarifications:
    description: Ask the user one question about what is unclear.
    parameters: {type: object, properties: {question: {type: string}}, required: [question]}
    ask: {question: "{{ args.question }}"}
  ask_further_wishes:
    description: Ask the user whether anything is missing.
    ask: {question: "Is there anything else that you want? (Enter for no)"}
  detect_contradictions: {<<: *record, description: "Record each conflict between two requirements or wishes, if there is any."}
  add_architecture_references: {<<: *record, description: Record two well-known libraries or patterns that fit.}

context:
  # The state stands in for earlier turns, so a request stays the same size however long the loop.
  specification:
    replace:
      messages:
        - role: user
          content: |
            The wish: {{ task }}
            {% for name, value in state | items if value %}
            {{ name }}: {{ value }}
            {% endfor %}
    after:
      - {tool: decompose_functional_reqs, append: {functional_requirements: "{{ result }}"}}
      - {tool: decompose_nonfunctional_reqs, append: {nonfunctional_requirements: "{{ result }}"}}
      - {tool: check_clarifications, append: {clarifications: "{{ args.question }} → {{ result or 'No answer.' }}"}}
      - {tool: ask_further_wishes, when: "{{ result }}", append: {wishes: "{{ result }}"}}
      - {tool: detect_contradictions, append: {contradictions: "{{ result }}"}}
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
  check:
    when: "{{ state.phase == 'check' }}"
    add: {tools: [detect_contradictions], facts: {conflicts: {tool: detect_contradictions}}}
  act:
    when: "{{ state.phase == 'act' }}"
    add: {tools: [add_architecture_references], facts: {references: {tool: add_architecture_references}}}

agents:
  Analyst:
    model: *model
    instructions: >-
      You are a requirements analyst, who works through plan, do, check and act. Call each of your tools once,
      in the language of the wish. Then report briefly: `comment` sums up the system in one sentence.
    context: [specification, plan, do, check, act]
    output_schema: {file: ../schemas/analyst_report.json}
    # Its job is to think of things that nobody has said.
    grounding: off

flow:
  loop: {agent: Analyst, until: "{{ state.phase == 'terminate' }}"}

answer: |
  # Requirements

  > {{ task }}

  {{ state.summary }}
  {% for name, items in state | items if items is not string %}

  ## {{ name | replace("_", " ") | capitalize }}

  {{ "- " ~ items | join("\n- ") if items else "None recorded." }}
  {% endfor %}
