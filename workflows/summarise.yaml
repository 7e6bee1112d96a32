# yaml-language-server: $schema=../schemas/workflow.schema.json
name: summarise
description: Summarises a document of any length. It reads every part, and then its own summaries, until one is left.
task: Summarise the document.

inputs:
  file: {type: string, description: The document's path., default: workflows/samples/handbook/storage.md}

tools:
  read:
    read_file: {root: "{{ inputs.file | dirname }}", path: "{{ inputs.file | basename }}", html: text}

state:
  text: {type: string, default: ""}

agents:
  Summariser:
    instructions: "Summarise the text in one paragraph of at most five sentences. Keep its main points, names and figures, and add nothing."
    max_tokens: 500

flow:
  steps:
    - {id: whole, tool: read}
    - set: {text: "{{ steps.whole.answer }}"}
    - loop:
        until: "{{ steps.parts.answer | length <= 1 }}"
        steps:
          - {id: parts, each: "{{ state.text | chunks }}", agent: Summariser, task: "{{ item }}"}
          - set: {text: "{{ steps.parts.answer | select | join('\\n\\n') }}"}

answer: "{{ state.text }}"

limits: {max_tool_output: 32 MiB, max_model_calls: 100000}
