task: Sort the mail.
tools:
  stamp: {command: {argv: [echo], env: {PASS: "{{ iteration }}"}}}
  confirm: {ask: {each: [a, b], question: "{{ item }}, number {{ index }}?"}}
context:
  position: {add: {instructions: "This is letter {{ index }}."}}
prompts:
  repair: "Round {{ round }}: {{ problem }}"
  plan: "Plan round {{ round }}."
agents:
  Sorter: {instructions: "Sort {{ item }}."}
  Clerk: {context: [position], tools: [stamp], expect: "{{ stalls < 2 }}"}
  Lead: {}
flow:
  steps:
    - {agent: Sorter, task: "Before {{ steps.sorted.answer }}"}
    - id: sorted
      each: [a, b]
      steps: [{id: one, agent: Sorter}]
    - {agent: Clerk, task: "About {{ item.title }}"}
    - parallel:
        - {id: left, tool: confirm}
        - {agent: Lead, task: "{{ steps.left.answer }}"}
    - loop: {steps: [{magentic: {manager: Lead, participants: [Sorter]}}], max_iterations: 2}
answer: "{{ steps.one.answer }}"
