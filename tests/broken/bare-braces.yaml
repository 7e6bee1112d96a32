task: {{ 1 + 1 }}
agents: {A: {}}
flow: {agent: A}
