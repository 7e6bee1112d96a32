task: Go.
agents: {A: {}}
flow:
  steps:
    - {id: draft, agent: A, when: inputs.ready}
    - {id: draft, agent: A, task: '{{ steps.darft.answer }}', jobs: 2}
