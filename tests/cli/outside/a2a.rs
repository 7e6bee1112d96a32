//! A2A in both directions, against the official Python package.

use super::{Listening, peer, report_of};
use crate::support::*;

#[test]
#[ignore = "needs the Python package a2a-sdk"]
fn the_official_client_streams_answers_gets_and_cancels() {
    let yaml = "inputs: {days: {type: integer, default: 1}}
tools: {city: {ask: {question: Which city?}}}
agents: {A: {expect: [\"{{ 'Atlantis' not in answer }}\"]}}
flow: {steps: [{id: city, tool: city}, {agent: A, task: '{{ steps.city.answer }} for {{ inputs.days }}'}]}";
    let test = Test::new(yaml).env("RUNNER_SERVE_TOKEN", "open-sesame").model(|request| {
        let task = request.messages()[0]["content"].as_str().unwrap();
        if task.starts_with("Slow") { silence() } else { text(task) }
    });
    let served = test.serve(&[]);
    let seen = report_of(peer("a2a_client.py").args([&served.url(), "open-sesame"]));
    insta::assert_snapshot!(format!("{seen:#}"));
}

#[test]
#[ignore = "needs the Python package a2a-sdk"]
fn an_agent_on_the_official_server_answers_asks_and_fails() {
    let agent = Listening::start(&mut peer("a2a_agent.py"));
    let yaml = "agents: {R: {a2a: '${REMOTE}'}}
flow: {steps: [{each: [東京, message, ask, fail], agent: R, task: '{{ item }}'}]}";
    let test = Test::new(yaml).env("REMOTE", &agent.url);
    let ran = test.run_with(&["--reply", "Nara"]).exit(3).stderr_has("its task failed: out of ink");
    assert_eq!(ran.json(), json!(["heard 東京", "no task needed", "heard Nara", null]));
    drop(agent);
    test.runner(&["test", JOURNAL]).exit(0);
    test.run().exit(3).stderr_has("no agent answers at");
}
