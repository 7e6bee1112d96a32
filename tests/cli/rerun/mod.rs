//! `runner rerun`. What it pays for is counted at the server.

mod acts;
mod batches;
mod files;
mod folder;
mod tools;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::support::*;

const THREE_STEPS: &str = "
task: Go
agents: {A: {instructions: First.}, B: {instructions: Second.}, C: {instructions: Third.}}
flow: {steps: [{id: one, agent: A}, {id: two, agent: B}, {id: three, agent: C}]}
answer: '{{ steps.one.answer }} {{ steps.two.answer }} {{ steps.three.answer }}'
";

/// A model that never says the same thing twice.
fn counting(yaml: &str) -> Test {
    let calls = AtomicUsize::new(0);
    Test::new(yaml).model(move |_| text(&format!("r{}", calls.fetch_add(1, SeqCst))))
}

/// Reruns the newest run, and proves that the old journal is as it was and the new one is a test.
#[track_caller]
fn rerun(test: &Test, arguments: &[&str]) -> Ran {
    let runs = test.finish(test.spawn(&["runs", "--json"])).json();
    let old = runs[0]["journal"].as_str().unwrap();
    let before = test.read(old);
    let ran = test.runner(&[&["rerun", "last"], arguments].concat());
    assert_eq!(test.read(old), before);
    test.runner(&["test", "last"]).exit(0).requests(0);
    ran
}

#[test]
fn tokyo_costs_nothing_unchanged_and_one_call_after_an_edit_to_its_final_prompt() {
    let test = tokyo::with(|_| None);
    let first = tokyo::answers(&test);
    let all = format!("reused {0} of {0} model calls", first.chats.len());
    rerun(&test, &[]).exit(0).stdout(&first.stdout).requests(0).stderr_has(&all);

    test.edit("workflows/tokyo.yaml", "Name no place", "持ち物から書いてください。Name no place");
    test.then([text(tokyo::ANSWER)]);
    let summary = rerun(&test, &["--json"]).exit(0).calls(1).sent(0, "から書いて").json();
    assert_eq!(summary["live"]["model_calls"], 1);
    assert_eq!(summary["reused"]["model_calls"], first.chats.len() - 1);
}

#[test]
fn equal_requests_each_keep_their_own_result_wherever_they_now_stand() {
    let yaml = "task: Go\nstate: {all: {type: array, default: []}}\ncontext: {keep: {after: [{append: {all: '{{ reply }}'}}]}}\nagents: {A: {context: [keep]}}\nflow: {loop: {steps: [{id: draw, agent: A}], max_iterations: 3}}\nanswer: '{{ state.all | join }}'";
    let test = counting(yaml);
    test.run().stdout("r0r1r2\n");
    test.edit("team.yaml", "id: draw", "id: renamed");
    rerun(&test, &[]).calls(0).stdout("r0r1r2\n");
    rerun(&test, &["--set", "flow.loop.max_iterations=4"]).calls(1).stdout("r0r1r2r3\n");
}

#[test]
fn whatever_reaches_the_model_counts_as_a_change() {
    let test = counting(THREE_STEPS);
    test.run();
    for setting in ["instructions=Other.", "temperature=0.1", "max_tokens=99"] {
        test.runner(&["rerun", JOURNAL, "--set", &format!("agents.B.{setting}")]).exit(0).calls(1);
    }
    test.runner(&["rerun", JOURNAL, "--task", "Other"]).exit(0).calls(3);
    test.env("OPENAI_MODEL", "another").runner(&["rerun", JOURNAL]).exit(0).calls(3);
}

#[test]
fn it_goes_on_after_a_limit_was_raised() {
    let all = tokyo::answers(&tokyo::with(|_| None)).chats.len();
    let test = tokyo::with(|_| None).env("MAGENTIC_MAX_ROUNDS", "2");
    test.run().stderr_has("max_rounds").stderr_has("runner rerun run.jsonl").exit(3);
    let ran = rerun(&test.env("MAGENTIC_MAX_ROUNDS", "8"), &[]).exit(0);
    assert!(ran.chats.len() < all - 2, "{ran}");

    // A budget lowers each request's cap, which is no change to a reply that ended by itself.
    for (low, high) in [
        ("max_model_calls=2", "max_model_calls=9"),
        ("max_total_tokens=60", "max_total_tokens=9000"),
    ] {
        let test = counting(THREE_STEPS);
        let paid = test.run_with(&["--set", &format!("limits.{low}")]).exit(3).chats.len();
        assert!(paid > 0);
        rerun(&test, &["--set", &format!("limits.{high}")])
            .exit(0)
            .calls(3 - paid)
            .stdout("r0 r1 r2\n");
    }
}

#[test]
fn from_goes_live_at_a_step_or_a_call_and_lists_what_exists() {
    let test = counting(THREE_STEPS);
    test.run();
    test.runner(&["rerun", JOURNAL, "--from", "two"]).stdout("r0 r3 r4\n");
    test.runner(&["rerun", JOURNAL, "--from", "three/C/chat#1"]).stdout("r0 r1 r5\n");
    test.runner(&["rerun", JOURNAL, "--from", "thre"])
        .exit(2)
        .requests(0)
        .stderr_has("did you mean `three`?")
        .stderr_has("its steps: one, two, three")
        .stderr_has("two/B/chat#1");
    test.edit("team.yaml", "two", "second");
    test.runner(&["rerun", JOURNAL, "--from", "two"])
        .calls(0)
        .stderr_has("never came to --from two");
}

#[test]
fn a_failed_test_is_mended_by_the_commands_that_it_offers() {
    let test = counting(THREE_STEPS);
    test.run();
    test.edit("team.yaml", "Third.", "Last.");
    test.runner(&["rerun", JOURNAL, "--record", "./run.jsonl"]).exit(2).requests(0);
    let advice = test.runner(&["test", JOURNAL]).exit(5).stdout;
    let offered = advice.lines().filter_map(|line| Some(line.split_once(": runner rerun ")?.1));
    let paid = offered.map(|rest| {
        let command: Vec<_> = ["rerun"].into_iter().chain(rest.split(' ')).collect();
        test.runner(&command).exit(0).chats.len()
    });
    assert_eq!(Vec::from_iter(paid), [1, 0]);
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn replies_that_no_model_gave_to_their_requests_are_not_reused() {
    let test = counting(THREE_STEPS);
    test.run();
    test.edit("team.yaml", "Third.", "Last.");
    test.runner(&["test", JOURNAL, "--accept"]).exit(0);
    rerun(&test, &[]).exit(0).calls(3).stderr_has("--accept rewrote");
}

#[test]
fn a_rerun_that_stopped_still_draws_on_its_origin() {
    for command in ["resume", "rerun"] {
        let test = counting(THREE_STEPS);
        test.run();
        test.edit("team.yaml", "Second.", "Other.");
        test.then([error(401, "no")]).runner(&["rerun", JOURNAL]).exit(4);
        test.runner(&[command, "last"]).exit(0).calls(1).stdout("r0 r3 r2\n");
        test.runner(&["test", "last"]).exit(0);

        test.then([error(401, "no")]).runner(&["rerun", JOURNAL]).exit(4);
        test.edit(JOURNAL, "r2", "forged");
        test.runner(&[command, "last"]).exit(0).calls(2).stderr_has("is gone or has changed");
    }
}

#[test]
fn a_chat_and_a_persons_answers_are_reused() {
    let test = counting(ONE_AGENT);
    test.piping("one\ntwo\n", &["chat", "team.yaml"]).stdout("r0\nr1\n");
    rerun(&test, &[]).exit(0).requests(0).stdout("r0\nr1\n");

    let test = Test::new(
        "tools: {city: {ask: {question: 'Which city?'}}}\nflow: {steps: [{id: asked, tool: city}]}",
    );
    test.run_with(&["--reply", "Oslo"]).stdout("Oslo\n");
    rerun(&test, &[]).exit(0).stdout("Oslo\n");
    rerun(&test, &["--from", "asked", "--reply", "Lisbon"]).exit(0).stdout("Lisbon\n");
}

#[test]
fn last_is_no_run_of_an_eval_and_a_setting_that_is_kept_is_shown() {
    let test = counting(ONE_AGENT);
    test.run_with(&["--set", "agents.A.temperature=0.5"]);
    test.runner(&["eval", "team.yaml", "--runs", "1", "--vary", "agents.A.instructions=x,y"])
        .exit(0);
    rerun(&test, &["--quiet"])
        .calls(0)
        .stdout("r0\n")
        .stderr_has("keeps the journal's --set agents.A.temperature=0.5");
    rerun(&test, &["--set", "agents.A.temperature=0"]).calls(1).never_shows("warning");
}
