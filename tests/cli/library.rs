//! The library's API.

use runner::{ErrorKind, Run};

use crate::support::*;

#[test]
fn a_program_runs_a_workflow_and_replays_it() {
    let yaml = "inputs: {n: {type: integer}}\ntools: {q: {ask: {question: Name?}}}\nagents: {A: {instructions: '{{ inputs.n + 1 }}'}}\nflow: {steps: [{tool: q}, {agent: A}]}";
    let test = Test::new(yaml).model(|request| text(&request.text()));
    let run = Run::new(test.path("team.yaml"))
        .task("Go.")
        .input("n", 1)
        .set("models.default.base_url", &test.server.url("/v1"))
        .set("models.default.api_key", "none");

    let unanswered = run.clone().record(test.path("waits.jsonl")).live().unwrap_err();
    assert_eq!(
        (unanswered.kind(), unanswered.journal()),
        (ErrorKind::Waiting, Some(&*test.path("waits.jsonl")))
    );
    let outcome = run.clone().reply("Ann").record(test.path(JOURNAL)).live().unwrap();
    assert_eq!((outcome.answer(), outcome.exit_code()), (&json!("2\nGo."), 0));
    assert_eq!(run.replay(outcome.journal()).unwrap().answer(), outcome.answer());
    assert_eq!(
        run.task("Stop.").replay(outcome.journal()).unwrap_err().kind(),
        ErrorKind::Diverged
    );
}
