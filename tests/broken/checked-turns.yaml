models:
  small: {model: small, tool_calls: json}
  large: {model: large}
tools:
  get_weather:
    parameters: {properties: {city: {type: string}}}
    given: [citty]
    template: sunny
  get_time: {given: zone, template: noon}
  get_ticket:
    parameters: {$ref: "#/$defs/ticket", $defs: {ticket: {properties: {id: {}}}}, type: object}
    given: [id]
    template: open
context:
  clock:
    add: {facts: {time: {tool: get_ticket}}}
    replace: {facts: {time: {tool: get_ticket}}}
agents:
  Desk:
    model: [small, large, small]
    tools: [get_weather]
    context: [clock]
    grounding: sure
    facts:
      weather: {tool: get_weather, when: "{{ 'error' not in reslt }}"}
      ticket: {tool: get_ticket}
  Idle: {model: [], grounding: off}
  Quiet: {model: large, grounding: false}
  Far: {a2a: "http://localhost:9", grounding: check, facts: {}}
flow: {agent: Desk}
