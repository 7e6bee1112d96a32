task: Count.
state:
  calls: {type: integer, default: 0}
tools:
  read: {template: text}
  write: {template: done}
context:
  counter:
    after:
      - {tool: read, set: {calls: "{{ state.calls + 1 }}"}}
      - {tool: write, set: {calls: 0}}
  forgotten:
    after: {set: {calls: 0}}
agents:
  Reader: {tools: [read], context: [counter]}
  Writer: {tools: [write]}
flow: {steps: [{agent: Reader}, {agent: Writer}]}
