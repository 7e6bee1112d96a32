inputs:
  versions: {type: array, default: [3.9, 3.20]}
  price: {type: number, default: 1.50}
tools:
  latest: {template: 3.30}
flow:
  steps:
    - {each: [3.9, 3.10], tool: latest, args: {mask: 0x10}}
