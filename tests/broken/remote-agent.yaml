task: Go.
agents:
  Far:
    a2a: http://localhost:8470
    instructions: Be brief.
  Lost:
    a2a: localhost:8470
  Near:
    headers: {X-Team: one}
flow:
  magentic:
    manager: Far
    participants: [Near]
