task: Log in with ${DB_PASSWORD}.
agents: {A: {}}
flow: {agent: A}
