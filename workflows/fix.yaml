# yaml-language-server: $schema=../schemas/workflow.schema.json
name: fix
description: Edits files until a test command passes. Each edit is shown first, unless you give --yes.
task: Make the tests pass. Change the code, and never the tests.

inputs:
  folder: {type: string, description: The project's path., default: .}
  test: {type: string, description: "The command, such as `cargo test`. It is split at spaces."}

tools:
  project:
    approval: ask
    files:
      root: "{{ inputs.folder }}"
      allow: [list, read, edit]
      protect:
        - "{test,tests,spec,specs,__tests__,__snapshots__,testdata,fixtures}"
        - "{test,tests,conftest}.*"
        - "test[_-]*"
        - "*[._-]{test,tests,spec}.*"
        - "*{Test,Tests}.{java,kt,cs,php,swift}"
        # What says which tests run.
        - "{Makefile,package.json,pytest.ini,tox.ini}"
        # The script that the command runs, as in `python3 check.py`.
        - >-
          {% for word in (inputs.test | split | reject('startingwith', '-') | list)[:2] if '.' in word[2:] -%}
          {{ word if loop.last }}
          {%- endfor %}
  tests:
    command: {argv: "{{ inputs.test | split }}", cwd: "{{ inputs.folder }}"}

agents:
  Finder:
    instructions: Name the one file whose code is at fault, as it is listed. Never name a test.
    grounding: "off"
    output_schema: {type: object, properties: {path: {type: string}}, required: [path]}
  Fixer:
    # A small model miscopies anything longer than a line.
    instructions: You mend code, one line at a time. Copy the single line that is at fault, and write it mended.
    grounding: "off"
    output_schema:
      type: object
      properties: {faulty_line: {type: string}, mended_line: {type: string}}
      required: [faulty_line, mended_line]

flow:
  loop:
    max_iterations: 5
    # Only `stop` ends this loop with exit 0, and only the tests can reach it.
    until: false
    steps:
      - {id: tests, tool: tests, may_fail: true}
      - {when: "{{ steps.tests.error is none }}", stop: The tests pass.}
      # The last round only tests, so that no edit is left untried.
      - when: "{{ iteration < 5 }}"
        steps:
          - {id: files, tool: project.list}
          - id: culprit
            agent: Finder
            task: |
              The files:
              {{ steps.files.answer }}

              The tests failed:
              {{ steps.tests.error[-2000:] }}
          - {id: source, tool: project.read, args: {path: "{{ steps.culprit.answer.path }}"}}
          - id: change
            agent: Fixer
            task: |
              {{ task }}

              The tests failed:
              {{ steps.tests.error[-2000:] }}
              {% if steps.edit.error %}

              Your last edit was not made: {{ steps.edit.error }}
              {% endif %}

              {{ steps.culprit.answer.path }}:
              {{ steps.source.answer }}
          - id: edit
            tool: project.edit
            may_fail: true
            args:
              path: "{{ steps.culprit.answer.path }}"
              old: "{{ steps.change.answer.faulty_line }}"
              new: "{{ steps.change.answer.mended_line }}"

answer: |
  The tests still fail:
  {{ steps.tests.error }}
