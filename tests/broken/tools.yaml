task: Go.
tools:
  getTime: {command: {argv: date +%s}}
  get_time: {template: x, read_file: {path: y}}
  fetch: {http: {url: 'https://{{ args.host }}/x'}}
agents: {A: {}}
flow: {agent: A}
