task: Go.
tools:
  again: {workflow: team.yaml}
agents: {A: {}}
flow: {agent: A}
