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
      allow: [locate, edit, revert]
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
    timeout: 5m
    command:
      argv: "{{ inputs.test | split }}"
      cwd: "{{ inputs.folder }}"
      # Python's cache would miss an edit that is put back within a second.
      env: {PYTHONDONTWRITEBYTECODE: "1"}

state:
  # What fails, and the code that may be at fault.
  fault: {type: object, default: {}}
  # One of those suspects, and the text that takes its place.
  target: {type: object, default: {}}
  new: {type: string, default: ""}
  diffs: {type: array, default: []}

agents:
  Fixer:
    # It rewrites a function whole, since a small model miscopies the text to be replaced.
    instructions: You mend bugs. Give the whole function in one code block, with no comments and no examples.
    grounding: "off"

flow:
  steps:
    - {id: before, tool: tests, may_fail: true}
    - {when: "{{ steps.before.error is none }}", stop: The tests pass.}
    - {id: first, tool: project.locate, args: {trace: "{{ inputs.test }}\n{{ steps.before.error }}"}}
    - set: {fault: "{{ steps.first.answer }}"}
    - loop:
        max_iterations: 3
        # Only `stop` ends this loop with exit 0, and only the tests can reach it.
        until: false
        steps:
          - when: "{{ state.fault.suspects }}"
            steps:
              - id: change
                agent: Fixer
                # Shown faulty code, a small model tends to copy it. So every other try hides it.
                task: |
                  {% set top = state.fault.suspects[0] %}
                  {% set anew = iteration is even and top.name in top.code | lines | first %}
                  {% for context in state.fault.suspects | map(attribute='context') | unique %}
                  {{ context | replace(top.code, '') | trim if anew else context }}

                  {% endfor %}
                  The tests fail:
                  {{ state.fault.failure }}

                  {{ task }}
                  {% if anew %}
                  Write a correct implementation of `{{ top.code | lines | first }}`. Code only.
                  {% elif iteration == 1 %}
                  The code has a bug. Give the corrected function. Code only.
                  {% else %}
                  Say in one sentence which line is wrong, and why. Then give the corrected function, and stop.
                  {% endif %}
              - set:
                  target: >-
                    {{ state.fault.suspects | selectattr('name', 'in', steps.change.answer | definitions)
                    | rejectattr('code', 'in', steps.change.answer) | first | default(state.fault.suspects[0]) }}
              - set:
                  new: |-
                    {% set reply = steps.change.answer %}
                    {% set block = ((reply | split('```'))[1] | lines)[1:] | join('\n') if '```' in reply else reply %}
                    {% for line in (reply | definitions)[state.target.name] | default(block) | lines %}
                    {{ '\n' if not loop.first }}{{ state.target.indent ~ line if line }}
                    {%- endfor %}
              - id: edit
                tool: project.edit
                may_fail: true
                args: {path: "{{ state.target.path }}", old: "{{ state.target.text }}", new: "{{ state.new }}"}
              - when: "{{ steps.edit.error is none }}"
                steps:
                  - set: {diffs: "{{ state.diffs + [state.target.path ~ ', from line ' ~ state.target.line ~ ':\n' ~ state.target.text | diff(state.new)] }}"}
                  - {id: after, tool: tests, may_fail: true}
                  - when: "{{ steps.after.error is none }}"
                    stop: "The tests pass.\n\n{{ state.diffs | join('\n\n') }}"
                  - {id: next, tool: project.locate, args: {trace: "{{ inputs.test }}\n{{ steps.after.error }}"}}
                  - set: {fault: "{{ steps.next.answer }}"}
                  # An edit stays only if the failure has moved on to other code.
                  - when: "{{ not state.fault.suspects or state.target.name in state.fault.suspects | map(attribute='name') }}"
                    steps:
                      - {tool: project.revert}
                      - set: {fault: "{{ steps.first.answer }}", diffs: []}
    - {id: reverted, tool: project.revert}

answer: |
  The tests still fail{{ ", and point to no code that may be changed" if not steps.first.answer.suspects }}. No edit was kept.
  {{ steps.first.answer.failure }}
