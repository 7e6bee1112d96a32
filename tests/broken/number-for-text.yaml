tools:
  install:
    parameters: {properties: {version: {type: string}, share: {type: number}}}
    template: "{{ args.version }}"
flow:
  steps: [{tool: install, args: {version: 3.10, share: 0.50}}]
