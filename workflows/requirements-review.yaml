# yaml-language-server: $schema=../schemas/workflow.schema.json
name: requirements-review
description: Writes the requirements for a wish, then designs and reviews until the review passes.
task: Build me a web scraper.

# LM Studio or any server like it, unless Azure's endpoint is set. Each key goes only to its own.
x-model: &model default${AZURE_OPENAI_ENDPOINT:+-azure}
models:
  default:
    max_tokens: 4000
  default-azure:
    api: azure
    base_url: ${AZURE_OPENAI_ENDPOINT:-}
    api_version: ${AZURE_OPENAI_API_VERSION:-}
    model: ${AZURE_OPENAI_CHAT_DEPLOYMENT_NAME:-}
    api_key: ${AZURE_OPENAI_API_KEY:-}
    max_tokens: 4000

tools:
  analyse:
    workflow: requirements.yaml

agents:
  Designer:
    model: *model
    instructions: Design a system for the requirements, in their language, as a list of at most five components with one sentence each.
    # Its job is to think of things that nobody has said.
    grounding: off
  Reviewer:
    model: *model
    instructions: Review the design. List only requirements that no component covers, and approve if there are none.
    grounding: off
    output_schema:
      type: object
      properties:
        gaps: {type: array, items: {type: string}}
        approved: {type: boolean}
      required: [gaps, approved]
      additionalProperties: false

flow:
  steps:
    - id: specification
      tool: analyse
      args: {task: "{{ task }}"}
    - loop:
        until: "{{ steps.review.answer.approved }}"
        max_iterations: 3
        steps:
          - id: design
            agent: Designer
            task: |
              {{ steps.specification.answer }}
              {% if steps.review.answer %}
              Your last design:
              {{ steps.design.answer }}

              Write it again, so that it also covers: {{ steps.review.answer.gaps | join("; ") }}
              {% endif %}
          - id: review
            agent: Reviewer
            task: |
              {{ steps.specification.answer }}
              # Design

              {{ steps.design.answer }}

answer: |
  {{ steps.specification.answer }}
  # Design

  {{ steps.design.answer }}

  # Review

  {{ "Approved." if steps.review.answer and steps.review.answer.approved else "Not approved." }}
  {% for gap in (steps.review.answer.gaps if steps.review.answer else []) %}
  - {{ gap }}
  {% endfor %}
