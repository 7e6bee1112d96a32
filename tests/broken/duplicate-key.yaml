task: One.
task: Two.
agents: {A: {}}
flow: {agent: A}
