task: Go.
agents: {A: {seed: ${SEED:-1}}}
flow: {agent: A}
