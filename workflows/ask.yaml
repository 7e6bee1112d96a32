# yaml-language-server: $schema=../schemas/workflow.schema.json
name: ask
description: Answers a question from a folder of documents, and shows the sentence that it rests on.
task: How long are backups kept?

inputs:
  folder: {type: string, description: The folder's path., default: workflows/samples/handbook}

tools:
  documents:
    search: {root: "{{ inputs.folder }}"}

context:
  # A small model heeds best what it reads last.
  brevity:
    add:
      messages:
        - role: user
          content: "Reply with only the few words of a passage that answer this, and no sentence. If no passage answers it, reply: Not found"

agents:
  Reader:
    # Exit 3, unless a passage holds the answer.
    grounding: cite
    max_tokens: 300
    # A model that has no answer may copy out a whole passage.
    expect: ["{{ answer | length <= 200 }}"]
    context: [brevity]
    instructions: |
      You find the answer to a question in these passages, and copy it exactly.
      {% for passage in steps.found.answer %}

      Passage {{ loop.index }}: {{ passage.text }}
      {% endfor %}

flow:
  steps:
    - {id: found, tool: documents, args: {query: "{{ task }}"}}
    - agent: Reader
