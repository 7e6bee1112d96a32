task: |
  First line.
  {% if true %}
  {{ 1 + }}
agents: {A: {}}
flow: {agent: A}
