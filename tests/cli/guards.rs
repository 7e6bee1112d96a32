//! A condition that reads a failed answer lets nothing run.

use crate::support::*;

/// A review that never fits its schema, and then `rest`.
fn after_failed_review(rest: &str) -> Test {
    Test::new(&format!(
        "task: Review.
tools: {{ship: {{write_file: {{path: shipped, content: 'yes'}}}}}}
agents:
  Reviewer: {{output_schema: {{type: array, items: {{type: string}}}}}}
flow:
  steps:
{rest}"
    ))
    .model(|_| text(r#"["a leak", "#))
}

#[test]
fn a_step_whose_when_reads_a_failed_answer_is_left_out() {
    for when in ["not steps.review.answer", "steps.review.answer | length == 0"] {
        let test = after_failed_review(&format!(
            "    - {{id: review, agent: Reviewer}}\n    - {{when: '{{{{ {when} }}}}', tool: ship}}"
        ));
        test.run().exit(3).stderr_has("the step was left out");
        assert!(!test.path("shipped").exists(), "{when}");
    }
}

#[test]
fn a_step_for_the_case_of_a_failure_still_runs() {
    for when in
        ["steps.review.answer is none", "steps.review.answer is none or steps.review.answer"]
    {
        let test = after_failed_review(&format!(
            "    - {{id: review, agent: Reviewer}}\n    - {{when: '{{{{ {when} }}}}', tool: ship}}"
        ));
        test.run().exit(3);
        assert!(test.path("shipped").exists(), "{when}");
    }
}

#[test]
fn what_a_tool_makes_of_a_failed_answer_is_in_doubt_too() {
    let count = "{{ (steps.review.answer or []) | length }}";
    for (task, key) in [("Count.", count), (count, "{{ task }}")] {
        let test = after_failed_review(&format!(
            "    - {{id: review, agent: Reviewer}}\n    - {{id: n, tool: count, task: '{task}'}}
    - {{when: '{{{{ steps.n.answer == \"clean\" }}}}', tool: ship}}"
        ));
        let tool = format!(
            "tools.count={{lookup: {{key: '{key}', rows: [{{match: ['0'], result: clean}}]}}}}"
        );
        test.run_with(&["--set", &tool]).exit(3).stderr_has("the step was left out");
        assert!(!test.path("shipped").exists(), "{task}");
    }
}

#[test]
fn a_loop_does_not_pass_on_a_failed_answer() {
    let test = after_failed_review(
        "    - loop:
        steps: [{id: review, agent: Reviewer}]
        until: '{{ not steps.review.answer }}'
        max_iterations: 2
    - {tool: ship}",
    );
    test.run().exit(3);
    assert!(!test.path("shipped").exists());
}
