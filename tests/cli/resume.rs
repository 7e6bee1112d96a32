//! `runner resume`.

use crate::support::*;

const STEPS: &str = r#"
task: 始め
tools: {echo: {template: 響き}}
agents: {A: {tools: [echo]}, B: {}}
flow:
  steps:
    - {id: a, agent: A}
    - {id: b, each: [一, 二], jobs: 2, agent: B, task: "{{ item }} {{ steps.a.answer }}"}
"#;

fn steps() -> Test {
    Test::new(STEPS).model(|request| {
        if request.last() == "始め" {
            call("echo", json!({}))
        } else {
            text(&format!("<{}>", request.last()))
        }
    })
}

fn count(journal: &str, what: &str) -> usize {
    journal
        .split_inclusive('\n')
        .filter(|line| line.contains(what) && line.parse::<Value>().is_ok())
        .count()
}

#[test]
fn a_journal_cut_anywhere_resumes_to_the_same_answer_and_repeats_nothing() {
    let test = steps();
    let live = test.run().exit(0).calls(4);
    let whole = test.read(JOURNAL);
    let ends: Vec<usize> = whole.match_indices('\n').map(|(at, _)| at + 1).collect();
    let inside = ends.windows(2).flat_map(|line| [line[0].midpoint(line[1]), line[1] - 1]);
    let in_character = whole.rfind('響').unwrap() + 1;
    for cut in ends.iter().copied().chain(inside).chain([in_character]) {
        let kept = &whole.as_bytes()[..cut];
        test.write(JOURNAL, kept);
        let done = count(&String::from_utf8_lossy(kept), r#""kind":"chat""#);
        test.runner(&["resume", JOURNAL]).exit(0).stdout(&live.stdout).calls(4 - done);
        let resumed = test.read(JOURNAL);
        assert_eq!(count(&resumed, r#"{"event":"#), count(&whole, r#"{"event":"#), "cut at {cut}");
        assert!(resumed.lines().all(|line| line.parse::<Value>().is_ok()), "cut at {cut}");
    }
}

#[test]
fn a_killed_run_resumes() {
    let test = tokyo::once(tokyo::is_answer, silence());
    let mut child = test.spawn(&["workflows/tokyo.yaml", "--record", JOURNAL, "-q"]);
    wait_until("the answer is asked for", || test.server.chats_so_far() == 12);
    child.kill().unwrap();
    test.finish(child);
    test.runner(&["test", JOURNAL]).exit(5).stdout_has("never ended");
    test.runner(&["resume", JOURNAL])
        .exit(0)
        .stdout_has(tokyo::ANSWER)
        .calls(1)
        .never_shows("Round 1");
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn a_run_goes_on_at_a_server_that_moved_with_todays_key() {
    let test = Test::new(ONE_AGENT).replies([error(401, "a key is needed")]);
    test.run().exit(4);
    let moved = Server::start(|_| text("hi"));
    let test = test.env("OPENAI_API_KEY", "sk-0123456789");
    test.runner(&[
        "resume",
        JOURNAL,
        "--set",
        &format!("models.default.base_url={}", moved.url("/v1")),
    ])
    .exit(0)
    .stdout("hi\n")
    .requests(0);
    assert_eq!(moved.take_requests()[0].headers["authorization"], "Bearer sk-0123456789");
}

#[test]
fn a_finished_journal_only_prints_its_answer_again() {
    let test = steps();
    let live = test.run();
    let whole = test.read(JOURNAL);
    test.runner(&["resume", JOURNAL]).exit(0).stdout(&live.stdout).requests(0);
    assert_eq!(test.read(JOURNAL), whole);
}

#[test]
fn a_journal_that_an_editor_saved_resumes() {
    let test = steps();
    let live = test.run();
    let half: String = test.read(JOURNAL).split_inclusive('\n').take(12).collect();
    for saved in resaved(&half) {
        test.write(JOURNAL, saved);
        test.runner(&["resume", JOURNAL]).exit(0).stdout(&live.stdout);
        test.runner(&["test", JOURNAL]).exit(0);
    }
}

#[test]
fn no_branch_goes_live_if_another_no_longer_matches() {
    let yaml = "task: Go.\nagents: {A: {instructions: First.}, B: {instructions: Second.}}\nflow: {steps: [{parallel: [{agent: A}, {agent: B}]}]}";
    let test = Test::new(yaml).model(|request| {
        if request.text().contains("First") { error(401, "no") } else { text("b") }
    });
    test.run().exit(4);
    let before = test.read(JOURNAL);
    test.edit("team.yaml", "Second.", "Changed.");
    test.runner(&["resume", JOURNAL]).exit(5).requests(0).stderr_has("+Changed.");
    assert_eq!(test.read(JOURNAL), before);
}

#[test]
fn a_run_killed_while_recording_over_a_journal_is_the_one_resumed() {
    let test = Test::new(ONE_AGENT).replies([text("old")]);
    test.run();
    test.write(
        "run.jsonl.partial",
        test.read(JOURNAL).split_inclusive('\n').take(2).collect::<String>(),
    );
    test.then([text("new")]).runner(&["resume", JOURNAL]).exit(0).stdout("new\n");
}

#[test]
fn a_run_that_failed_while_recording_over_a_journal_is_the_one_resumed() {
    let test = Test::new(ONE_AGENT).replies([text("old")]);
    test.run();
    test.then([error(401, "no")]).runner(&["team.yaml", "--record", JOURNAL]).exit(4);
    test.then([text("new")]).runner(&["resume", JOURNAL]).exit(0).stdout("new\n");
}

#[test]
fn a_resumed_run_says_why_its_earlier_part_fell_short() {
    let test = Test::new("task: Go.\nagents: {A: {}}\nflow: {steps: [{agent: A}, {agent: A}]}");
    test.then([text(""), text(""), error(401, "no")]).run().exit(4);
    test.then([text("late")]).runner(&["resume", JOURNAL, "-q"]).exit(3).stderr_has("it is empty");
}
