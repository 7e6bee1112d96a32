task: {file: gone.j2}
agents: {A: {}}
flow: {agent: A}
