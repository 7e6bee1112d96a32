name: requirements-review
description: Writes the requirements for a wish, then designs and reviews until the review passes.
task: Build me a web scraper.

models:
  default:
    base_url: ${AZURE_OPENAI_ENDPOINT:-${OPENAI_BASE_URL:-http://localhost:1234/v1}}
    api: ${AZURE_OPENAI_ENDPOINT:+azure}
    api_version: ${AZURE_OPENAI_API_VERSION:-}
    model: ${AZURE_OPENAI_CHAT_DEPLOYMENT_NAME:-${OPENAI_MODEL:-openai/gpt-oss-20b}}
    api_key: ${AZURE_OPENAI_API_KEY:-${OPENAI_API_KEY:-}}
    max_tokens: 4000

tools:
  analyse:
    workflow: requirements.yaml

agents:
  Designer:
    instructions: Design a system for the requirements, in their language, as a list of at most five components with one sentence each.
  Reviewer:
    instructions: Review the design. List only requirements that no component covers, and approve if there are none.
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
