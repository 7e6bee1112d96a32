//! The chat endpoint, against the official Python package.

use std::sync::Barrier;

use super::{peer, report_of};
use crate::support::*;

const AT_ONCE: usize = 50;

#[test]
#[ignore = "needs the Python package openai"]
fn fifty_conversations_at_once_each_get_their_own_answers() {
    // No call is answered until every conversation has one open.
    let all_open = Barrier::new(AT_ONCE);
    let test =
        Test::new("agents: {A: {}}\nflow: {agent: A}").env("RUNNER_SERVE_TOKEN", "open-sesame");
    let test = test.model(move |request| {
        all_open.wait();
        text(&format!("({})", request.text().replace('\n', " ")))
    });
    let served = test.serve(&[]);
    let seen =
        report_of(peer("openai_client.py").args([&format!("{}v1", served.url()), "open-sesame"]));
    let last_answer = |n| format!("({n}a ({n}a) {n}b ({n}a ({n}a) {n}b) {n}c)");
    let answers: Vec<_> = (0..AT_ONCE).map(last_answer).collect();
    assert_eq!(seen, json!({"models": ["team"], "answers": answers, "refused": "tool_choice"}));
}
