task: Go.
tools: {a: {template: x}, b: {template: y}}
agents: {M: {}, A: {tools: [a]}}
flow:
  magentic:
    manager: M
    participants: [A]
    facts:
      first: {tool: a, quote: '(\d+'}
      second: {tool: b}
