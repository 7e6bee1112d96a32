task: Go.
agents: {A: {}}
flow: {agent: A}
limits: {max_rounds: many, timeout: 30}
