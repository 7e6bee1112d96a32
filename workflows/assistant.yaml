# yaml-language-server: $schema=../schemas/workflow.schema.json
name: assistant
description: Answers from the current folder and the web, and remembers. It changes no file of yours.
task: What is in this folder?

inputs:
  site: {type: string, description: "A host that is not public and may be read, such as localhost:8000.", default: ""}

# With this many tools, a small model picks better from a menu than by its own calls.
models: {default: {tool_calls: schema}}

tools:
  search: {search: {root: .}}
  files: {files: {root: ., allow: [read]}}
  shell: {shell: {root: .}}
  fetch: {fetch: {hosts: ["*", "{{ inputs.site }}"]}}
  memory: {memory: {}}

context:
  # Left to itself, a small model looks for the page among the files.
  linked:
    when: "{{ '://' in task }}"
    add:
      facts: {page: {tool: fetch}}
      instructions: This task is about a web site. If a page lacks the answer, the next call is fetch, with the URL of a link on that page.
  # Asked a plain question, it would "remember" a guess at the answer.
  told:
    when: >-
      {% set said = task | lower %}
      {{ ["remember", "note", "in mind"] | select("in", said) | list | length > 0
         or not ("?" in said or said[:2] == "wh" or said[:3] == "how") }}
    add: {tools: [memory.remember]}
  told_to_forget:
    when: "{{ 'forget' in task | lower }}"
    add: {tools: [memory.forget]}

agents:
  Assistant:
    instructions: |
      The user's files answer most questions, so use search first. Use fetch for a URL, and for a link on a page.
      Use shell for a folder that is named: `ls FOLDER` to list it, `ls FOLDER | wc -l` to count its files.
    tools: [search, files, shell, fetch, memory.recall]
    context: [linked, told, told_to_forget]

flow: {agent: Assistant}
