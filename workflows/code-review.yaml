# yaml-language-server: $schema=../schemas/workflow.schema.json
name: code-review
description: Reviews a git diff from two sides at once, and exits 7 on a serious finding.

inputs:
  base: {type: string, default: HEAD, description: "what to compare with, such as origin/main..."}

tools:
  git_diff:
    command:
      argv: [git, diff, --no-color, --no-ext-diff, --end-of-options, "{{ inputs.base }}", --]

x-reviewer: &reviewer
  max_tokens: 4000
  # A finding is an opinion, and may name what the diff does not.
  grounding: warn
  output_schema:
    type: object
    properties:
      findings:
        type: array
        items:
          type: object
          properties:
            file: {type: string}
            problem: {type: string}
            severity: {type: string, enum: [minor, serious]}
          required: [file, problem, severity]
          additionalProperties: false
    required: [findings]
    additionalProperties: false

agents:
  BugHunter:
    <<: *reviewer
    instructions: Find bugs in the diff's added lines, one sentence each. Wrong results and crashes are serious. Report nothing if there are none.
  SecurityReviewer:
    <<: *reviewer
    instructions: Find security holes in the diff's added lines, one sentence each. Those that can be exploited are serious. Report nothing if there are none.
  Editor:
    <<: *reviewer
    instructions: Merge the findings into one list. Join those that say the same, keep the higher severity, and add none.

flow:
  steps:
    - {id: diff, tool: git_diff}
    - id: reviews
      when: "{{ steps.diff.answer != '' }}"
      task: "{{ steps.diff.answer }}"
      parallel:
        - {id: bugs, agent: BugHunter}
        - {id: security, agent: SecurityReviewer}
    - id: merged
      when: &findings "{{ (steps.reviews.answer or []) | select | map(attribute='findings') | select | list }}"
      agent: Editor
      task: *findings

# If the merge failed, the reviewers' own lists are printed.
answer: |
  {% set reviews = [steps.merged.answer] if steps.merged.answer else steps.reviews.answer or [] %}
  {% for review in reviews %}
  {% for finding in (review.findings if review else []) %}
  - **{{ finding.severity }}** `{{ finding.file }}`: {{ finding.problem }}
  {% else %}
  {{ "A review found nothing." if review else "A review failed." }}
  {% endfor %}
  {% else %}
  No changes to review.
  {% endfor %}

# The reviewers count too, so that a merge which drops a serious finding cannot pass the change.
fail_when: >-
  {{ [] | chain(*(((steps.reviews.answer or []) + [steps.merged.answer]) | select | map(attribute='findings')))
     | selectattr('severity', 'eq', 'serious') | list }}
