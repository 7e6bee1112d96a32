task: Go to ${NO_SUCH_CITY}.
agents: {A: {}}
flow: {agent: A}
