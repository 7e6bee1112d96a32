# yaml-language-server: $schema=../schemas/workflow.schema.json
name: research
description: Answers a question from a folder of documents, and names its sources. Needs Node.js and grep.
task: How long are backups kept?

inputs:
  folder: {type: string, default: workflows/samples/handbook}

mcp_servers:
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem@2026.8.31", "{{ inputs.folder }}"]

tools:
  search:
    description: List the lines that hold any of the words, each after its file's name. Fails if there is none.
    parameters:
      type: object
      properties:
        query: {type: string, minLength: 2, description: one or two telling words}
      required: [query]
    command:
      # After -e, whatever the model writes is a pattern, one a line, and never an option.
      argv: [grep, -r, -i, -I, -F, -m, "3", -e, "{{ args.query | split | join('\\n') }}", .]
      cwd: "{{ inputs.folder }}"
    timeout: 30s

agents:
  Manager:
    instructions: You lead a search of some documents. The answer is short, keeps to what they say, and ends with "Sources:" and the files' names.
    expect:
      # It names a file that the search found.
      - "{{ not facts.matches or facts.matches | lines | map('split', ':') | map('first') | map('replace', './', '') | select('in', answer) | list }}"
  Searcher:
    description: Finds which files mention a word.
    instructions: Always call search, with one or two telling words. Report the files' names.
    tools: [search]
  Reader:
    description: Reads a file that the search found.
    instructions: Always call files_read_text_file, with a file's name as the search gave it. Report what bears on the task, in two sentences.
    tools: [files.read_text_file]

flow:
  magentic:
    manager: Manager
    participants: [Searcher, Reader]
    gather: first
    facts:
      matches: {tool: search}
      document: {tool: files.read_text_file}
    finish_when: "{{ not missing_facts and rounds_since_new_fact >= 1 }}"

limits:
  max_rounds: 6
  max_tool_output: 8 KiB
