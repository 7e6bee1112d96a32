task: Go.
agents:
  A:
    instructions:　簡潔に。
    seed: 1
flow: {agent: A}
