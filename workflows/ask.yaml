# yaml-language-server: $schema=../schemas/workflow.schema.json
name: ask
description: Answers a question from a folder of documents, and shows the sentences that it rests on.
task: How long are backups kept?

inputs:
  folder: {type: string, description: The folder's path., default: workflows/samples/handbook}

tools:
  documents:
    # With an embedder, passages are found by their meaning too. `runner doctor` names one.
    search: {root: "{{ inputs.folder }}", top: 4, embedding_model: "${EMBEDDING_MODEL:-}"}

context:
  # A small model heeds best what it reads last.
  brevity:
    add:
      messages:
        - role: user
          content: "Reply with only the few words of a passage that answer this, and no sentence. If no passage answers it, reply: Not found"

agents:
  Rewriter:
    grounding: "off"
    max_tokens: 100
    instructions: You rewrite a follow-up question so that it can be understood without the conversation. You never answer it.
  Reader:
    # Exit 3, unless a passage holds the answer.
    grounding: cite
    max_tokens: 300
    # A model that has no answer may copy out a whole passage.
    expect: ["{{ answer | length <= 200 }}"]
    context: [brevity]
    # The best passage comes last, next to the question.
    instructions: |
      You find the answer to a question in these passages, and copy it exactly.
      {% for passage in steps.found.answer | reverse %}

      Passage {{ loop.index }}: {{ passage.text }}
      {% endfor %}

flow:
  steps:
    - id: question
      when: "{{ history }}"
      agent: Rewriter
      task: |
        {% for message in history[-4:] %}
        {{ "Question" if message.role == "user" else "Answer" }}: {{ message.content | lines | first }}
        {% endfor %}
        Follow-up: {{ task }}

        Write the follow-up as one whole question. If it is already whole, copy it.
    - {id: found, tool: documents, args: {query: "{{ steps.question.answer or task }}"}}
    - {agent: Reader, task: "{{ steps.question.answer or task }}"}
