//! Steps that steer a run, and an agent as a tool.

use crate::support::shop::*;
use crate::support::*;

#[test]
fn a_step_that_may_fail_gives_its_error_and_the_run_goes_on() {
    let yaml = r#"
tools: {notes: {read_file: {path: notes.txt}}}
flow: {steps: [{id: read, tool: notes, may_fail: true}]}
answer: "{{ steps.read.error or steps.read.answer }}"
"#;
    let test = Test::new(yaml);
    test.run().exit(0).stdout_has("cannot read `notes.txt`");
    test.file("notes.txt", "Here.").run().exit(0).stdout("Here.\n");
}

#[test]
#[cfg(unix)]
fn a_commands_result_sees_its_exit_code_and_both_outputs() {
    let yaml = r#"
tools:
  tests:
    command:
      argv: [sh, -c, "printf out; printf err >&2; exit 1"]
      ok_exit_codes: [0, 1]
      result: "{{ {'passed': exit_code == 0, 'log': stdout ~ stderr} }}"
flow: {steps: [{tool: tests}]}
"#;
    assert_eq!(Test::new(yaml).run().exit(0).json(), json!({"passed": false, "log": "outerr"}));
}

#[test]
fn set_changes_the_state_and_stop_ends_the_run_from_inside_a_loop() {
    let yaml = r#"
state: {count: {type: integer, default: 0}}
agents: {A: {}}
flow:
  steps:
    - loop:
        steps:
          - set: {count: "{{ state.count + 2 }}"}
          - {when: "{{ state.count > 4 }}", stop: "Reached {{ state.count }}."}
    - {agent: A, task: Never.}
answer: Never.
"#;
    Test::new(yaml).run().exit(0).stdout("Reached 6.\n").requests(0);
    let test = Test::new("flow: {steps: [{parallel: [{stop: Now.}]}]}");
    test.run().exit(2).stderr_has("`stop` cannot end the run from inside");
}

#[test]
fn a_rule_follows_a_tool_that_a_step_calls() {
    let yaml = r#"
tools: {pick: {template: kettle}}
state: {picked: {type: array, default: []}}
context: {memory: {after: [{tool: pick, append: {picked: "{{ result }}"}}]}}
flow: {steps: [{tool: pick}, {tool: pick}]}
answer: "{{ state.picked | join(' ') }}"
"#;
    Test::new(yaml).run().exit(0).stdout("kettle kettle\n").never_shows("warning");
}

#[test]
fn an_expression_routes_to_the_agent_that_it_names() {
    let yaml = r#"
task: My bill is wrong.
agents: {Router: {}, Billing: {instructions: You know bills.}, Repairs: {}}
flow: {steps: [{id: route, agent: Router}, {agent: "{{ steps.route.answer }}"}]}
"#;
    let test = Test::new(yaml);
    test.then([text("billing."), text("Sorry.")])
        .run()
        .exit(0)
        .sent(1, "You know bills.")
        .stdout("Sorry.\n");
    test.then([text("Sales")]).run().exit(3).stderr_has("`Sales` is none of the agents");
}

fn lead() -> Test {
    let test = shop("description: Knows orders.", "{agent: Manager}");
    test.edit("team.yaml", "Manager: {}", "Manager: {tools: [Clerk]}");
    test
}

#[test]
fn an_agent_as_a_tool_has_a_fresh_thread_and_its_results_are_sources() {
    lead()
        .replies([
            call("Clerk", json!({"task": "Look up A-17."})),
            call("get_order", json!({"id": "A-17"})),
        ])
        .replies([text("It is K-204."), text("The item is K-204.")])
        .run()
        .exit(0)
        .withheld(1, "What does the item")
        .sent(3, "It is K-204.")
        .never_shows("no tool gave");
}

#[test]
fn what_passes_between_two_agents_is_no_source() {
    lead()
        .replies([
            call("Clerk", json!({"task": "Is it $12?"})),
            text("No, $77."),
            text("$12 or $77."),
        ])
        .run_with(&[
            "--set",
            "agents.Manager.grounding=warn",
            "--set",
            "agents.Clerk.grounding=warn",
        ])
        .stderr_has("Manager's answer has values that no tool gave: $12, $77");
}

#[test]
fn agents_that_call_each_other_are_refused_before_any_call() {
    let yaml = "task: Go.\nagents: {A: {tools: [B]}, B: {tools: [A]}}\nflow: {agent: A}";
    Test::new(yaml).run().exit(2).stderr_has("`A` is among its own tools").requests(0);
}

#[test]
fn a_lookup_takes_whole_words_and_the_longer_of_two_matches() {
    let test = Test::new(
        r#"
tools:
  capital:
    lookup:
      key: "{{ task }}"
      rows: [{match: [Sudan], result: Khartoum}, {match: [South Sudan], result: Juba}, {match: [Mali], result: Bamako}]
flow: {steps: [{tool: capital}]}
"#,
    );
    test.run_with(&["in south sudan"]).exit(0).stdout("Juba\n");
    test.run_with(&["Sudan, please"]).exit(0).stdout("Khartoum\n");
    test.run_with(&["The Sudan"]).exit(0).stdout("Khartoum\n");
    test.run_with(&["French Sudan"]).exit(1).stderr_has("nothing is known");
    test.run_with(&["Somalia"]).exit(1).stderr_has("nothing is known about `Somalia`");
}
