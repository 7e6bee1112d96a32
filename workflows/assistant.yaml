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
  shell: {shell: {root: .}}
  fetch: {fetch: {hosts: ["*", "{{ inputs.site }}"]}}
  memory: {memory: {}}

context:
  # Left to itself, a small model looks for the page among the files.
  linked:
    when: "{{ '://' in task }}"
    add: {facts: {page: {tool: fetch}}}

agents:
  Assistant:
    instructions: |
      The user's files answer most questions, so use search first. Use fetch for a URL, and for a link on a page.
      Use shell for a file or folder that is named: `cat FILE` to read it or to add it up, `ls FOLDER | wc -l` to count files.
    tools: [search, shell, fetch, memory]
    context: [linked]

flow: {agent: Assistant}
