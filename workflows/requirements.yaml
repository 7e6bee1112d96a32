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
x-items: &items
  parameters:
    type: object
    properties:
      user_text: {type: string, description: "short items, separated by commas"}
    required: [user_text]
x-split: &split "{{ args.user_text | replace('、', ',') | split(',') | map('trim') | select | list }}"
# A question may hold commas, so where there are question marks, those divide.
x-questions: &questions >-
  {{ (args.user_text | replace('?', '?\n') | replace('？', '？\n') if '?' in args.user_text or '？' in args.user_text
      else args.user_text | replace('、', '\n') | replace(',', '\n'))
     | split('\n') | map('trim', ' ,、') | select | list }}

state:
  summary: {type: string, default: ""}
  functional_requirements: *list
  nonfunctional_requirements: *list
  clarification_questions: *list
  contradictions: *list
  architecture_references: *list
  wishes: *list
  # The questions of the last call, in the order of its answers.
  asked: {type: array, items: {type: string}, default: []}
  phase: {enum: [plan, do, check, act, terminate], default: plan}
  history: {type: array, items: {type: string}, default: []}
  previous_result: {type: string, default: ""}
  # This turn has called its phase's tool. A report can claim a call that never happened.
  worked: &flag {type: boolean, default: false}
  reminded: *flag
  # A wish or a contradiction has come since the requirements were last decomposed.
  unsettled: *flag

tools:
  decompose_functional_reqs:
    <<: *items
    description: Record what the system must do.
    template: *split
  decompose_nonfunctional_reqs:
    <<: *items
    description: Record how well it must do it.
    template: *split
  check_clarifications:
    <<: *items
    description: Ask the user about each unclear point.
    ask: {each: *questions, question: "{{ item }}"}
  ask_further_wishes:
    description: Ask the user whether anything is missing.
    ask: {question: "Is there anything else that you want? (Enter for no)"}
  detect_contradictions:
    description: Record requirements that conflict with each other.
    parameters:
      type: object
      properties:
        contradictions: {type: array, items: {type: string}}
      required: [contradictions]
    template: "{{ args.contradictions }}"
  add_architecture_references:
    <<: *items
    description: Record well-known patterns or technologies that fit.
    template: *split

context:
  specification:
    # The state stands in for earlier turns, so a request stays the same size however long the loop.
    replace:
      messages:
        - role: user
          content: |
            The wish: {{ task }}
            {% for name in ["wishes", "summary", "functional_requirements", "nonfunctional_requirements",
                            "clarification_questions", "contradictions", "architecture_references"] if state[name] %}
            {{ name }}: {{ state[name] }}
            {% endfor %}
    after:
      - {tool: decompose_functional_reqs, append: {functional_requirements: "{{ result }}"}}
      - {tool: decompose_nonfunctional_reqs, append: {nonfunctional_requirements: "{{ result }}"}}
      - {tool: check_clarifications, set: {asked: *questions}, append: {clarification_questions: *questions}}
      - tool: check_clarifications
        append:
          functional_requirements: "{{ state.asked | zip(result | map('trim')) | selectattr('1') | map('join', ' → ') | list }}"
      - {tool: ask_further_wishes, when: "{{ result }}", append: {wishes: "{{ result }}"}}
      - {tool: detect_contradictions, append: {contradictions: "{{ result }}"}}
      - {tool: add_architecture_references, append: {architecture_references: "{{ result }}"}}
      - {when: "{{ reply.comment }}", set: {summary: "{{ reply.comment }}"}}

  cycle:
    add:
      instructions: |
        When a phase's tools have returned, report in JSON. The report runs nothing.
        action_type is tool_call, or final_answer at the end; tool_name, tool_args and action_result tell of your last call; comment sums up the system in one sentence.
        next_planning_state follows plan, do, check, act. After act it is terminate, or plan if a wish is still uncovered.
      messages:
        - role: user
          content: |
            {% for line in state.history[-5:] %}
            Done: {{ line }}
            {% endfor %}
            {% if state.previous_result %}
            Previous result: {{ state.previous_result }}
            {% endif %}
            Iteration {{ iteration }}, phase {{ state.phase }}. {{ {
              "plan": "Name at least three features that it needs, a few words each, and call decompose_functional_reqs with them as one user_text, separated by commas. Likewise call decompose_nonfunctional_reqs with at least two qualities.",
              "do": "What must the user still tell you? Call check_clarifications with one question as user_text. Also call ask_further_wishes.",
              "check": "Do any two requirements or wishes conflict? Call detect_contradictions with a short sentence for each conflict, or with an empty list.",
              "act": "Name at least two libraries or patterns that fit, and call add_architecture_references with them as one user_text, separated by commas.",
            }[state.phase] }}
            {% if state.reminded %}
            Your last report ran nothing. Do not write a report now: make the tool call.
            {% elif state.phase in ["check", "act"] %}
            Make the tool call first, and report only after its result.
            {% endif %}
    after:
      - {tool: decompose_functional_reqs, when: "{{ state.phase == 'plan' and result }}", set: {worked: true}}
      - {tool: check_clarifications, when: "{{ state.phase == 'do' }}", set: {worked: true}}
      - {tool: detect_contradictions, when: "{{ state.phase == 'check' }}", set: {worked: true}}
      - {tool: add_architecture_references, when: "{{ state.phase == 'act' }}", set: {worked: true}}
      - {tool: ask_further_wishes, when: "{{ result }}", set: {unsettled: true}}
      - {tool: detect_contradictions, when: "{{ result }}", set: {unsettled: true}}
      - {tool: decompose_functional_reqs, set: {unsettled: false}}
      - append:
          history: >-
            {{ iteration }}. {{ state.phase }}: {{ "its tool was not called" if not state.worked else {
              "plan": "decompose_functional_reqs", "do": "check_clarifications",
              "check": "detect_contradictions", "act": "add_architecture_references"}[state.phase] }}
        set:
          previous_result: "{{ reply.action_result or '' if state.worked else '' }}"
          reminded: "{{ not state.worked and not state.reminded }}"
          worked: false
      # A phase that skipped its tool gets one more turn, and then the cycle moves on. After `act`
      # the model may go round again, but only while something is unsettled: a weak one never stops.
      - when: "{{ state.functional_requirements and not state.reminded }}"
        set:
          phase: >-
            {{ {"plan": "do", "do": "check", "check": "act"}[state.phase] if state.phase != "act"
               else reply.next_planning_state if state.unsettled and reply.next_planning_state in ["plan", "do"]
               else "terminate" }}

agents:
  Analyst:
    model: *model
    instructions: You are a requirements analyst. Only what you pass to a tool is recorded. Be brief, in the language of the wish.
    tools:
      - decompose_functional_reqs
      - decompose_nonfunctional_reqs
      - check_clarifications
      - ask_further_wishes
      - detect_contradictions
      - add_architecture_references
    context: [specification, cycle]
    output_schema: {file: ../schemas/analyst_report.json}

flow:
  loop:
    agent: Analyst
    until: "{{ state.phase == 'terminate' }}"
    max_iterations: 12

answer: |
  # Requirements

  > {{ task }}

  {{ state.summary }}
  {% for title, items in [
    ["Further wishes", state.wishes],
    ["Functional requirements", state.functional_requirements],
    ["Non-functional requirements", state.nonfunctional_requirements],
    ["Questions asked", state.clarification_questions],
    ["Contradictions", state.contradictions],
    ["Architecture references", state.architecture_references],
    ["How the plan moved", state.history],
  ] %}

  ## {{ title }}

  {% for item in items %}
  - {{ item }}
  {% else %}
  None recorded.
  {% endfor %}
  {% endfor %}
