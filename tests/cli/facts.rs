//! `facts` outside a team, and what counts as a fact and as its quote.

use crate::support::shop::*;
use crate::support::*;

/// One agent, whose fact `f` is a tool that gives `result`.
fn fact(result: &str, keys: &str) -> Test {
    Test::new(&format!(
        "task: Go.\ntools: {{t: {{template: '{result}'}}}}
agents: {{A: {{grounding: warn, tools: [t], facts: {{f: {{tool: t, {keys}}}}}}}}}\nflow: {{agent: A}}"
    ))
}

#[test]
fn runner_calls_the_tool_of_an_agent_that_skips_its_fact() {
    clerk("facts: {order: {tool: get_order}}")
        .replies([text("A teapot."), value(json!({"id": "A-17"})), text("A kettle.")])
        .run()
        .exit(0)
        .stdout("A kettle.\n")
        .withheld(2, "teapot");
}

#[test]
fn a_providers_facts_hold_while_its_when_does() {
    let yaml = "task: Go.\ninputs: {on: {type: boolean}}\ntools: {t: {template: rolled}}
context: {c: {when: '{{ inputs.on }}', add: {tools: [t], facts: {f: {tool: t}}}}}
agents: {A: {context: [c]}}\nflow: {agent: A}";
    let test = Test::new(yaml);
    test.then([text("No.")]).run_with(&["--input", "on=false"]).exit(0).stdout("No.\n");
    test.then([text("No."), text("Yes.")])
        .run_with(&["--input", "on=true"])
        .exit(0)
        .stdout("Yes.\n")
        .sent(1, "rolled");
}

#[test]
fn a_result_that_is_blank_or_fails_its_when_is_no_fact() {
    for (result, keys) in [(" ", ""), ("error: down", r#"when: "{{ 'error' not in result }}""#)] {
        fact(result, keys)
            .replies([call("t", json!({}))])
            .model(|_| text("All is well."))
            .run()
            .exit(3)
            .stderr_has("the required fact `f` is missing");
    }
}

#[test]
fn a_quote_is_the_whole_number() {
    for (given, other) in
        [("-5°C", "5°C"), ("21.5°C", "5°C"), ("1,200°C", "200°C"), ("5°C", "Low:\n-5°C")]
    {
        let test = fact(&format!("It is {given}."), r"quote: '\d+°C'");
        test.then([call("t", json!({})), text(given)]).run().exit(0).never_shows("corrected");
        test.then([call("t", json!({})), text(other), text(other)])
            .run()
            .exit(3)
            .stderr_has(&format!("lacks the verified value {given}"));
    }
}

#[test]
fn one_tools_miss_does_not_unseat_anothers_fact() {
    clerk("grounding: warn, facts: {order: {tool: get_order}, item: {tool: get_item}}")
        .replies([call("get_order", json!({"id": "A-17"})), call("get_item", json!({"id": "One"}))])
        .replies([call("get_item", json!({"id": "K-204"})), text("$38.50")])
        .run()
        .exit(0)
        .never_shows("not taken as a fact");
}
