# What `runner doctor` has each model do. It runs one of these agents at a time.
tools:
  get_code:
    description: Today's door code for an office.
    parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    template: The code is 4821.

agents:
  Greeter: {}
  Caller: {tools: [get_code], grounding: off, expect: ["{{ '4821' in answer }}"]}
  Shaper:
    output_schema:
      type: object
      properties: {wet: {type: boolean}}
      required: [wet]
      additionalProperties: false

inputs:
  trial: {type: string}

flow:
  steps:
    - {when: "{{ inputs.trial == 'reply' }}", agent: Greeter, task: Say hello.}
    - {when: "{{ inputs.trial == 'call' }}", agent: Caller, task: "Call get_code for Paris, and tell me the code."}
    - {when: "{{ inputs.trial == 'schema' }}", agent: Shaper, task: Is water wet?}

limits: {max_tool_rounds: 3}
