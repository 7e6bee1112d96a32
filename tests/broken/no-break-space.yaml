agents: {A: {}}
task: Go.
flow: {agent: A}
