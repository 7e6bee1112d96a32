//! `runner chat`.

use crate::support::*;

#[test]
fn a_chat_keeps_its_thread_and_replays() {
    let test =
        Test::new("agents: {A: {}}\nflow: {agent: A}").replies([text("Hi, Ann."), text("Ann.")]);
    let ran = test.piping("I am Ann.\n\nWho am I?\n", &["chat", "team.yaml", "--record", JOURNAL]);
    ran.exit(0).stdout("Hi, Ann.\nAnn.\n").sent(1, "I am Ann.\nHi, Ann.\nWho am I?");
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(0).stdout("Hi, Ann.\nAnn.\n").requests(0);
}

#[test]
fn a_chat_goes_on_after_its_server_failed() {
    let test = Test::new(ONE_AGENT).replies([text("one"), error(401, "no")]);
    test.piping("1\n2\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(4).stdout("one\n");
    test.then([text("two"), text("three")])
        .piping("3\n", &["resume", JOURNAL])
        .exit(0)
        .stdout("two\nthree\n")
        .sent(1, "1\none\n2\ntwo\n3");
}

const STEPS: &str = "state: {turns: {type: integer, default: 0}}
agents: {A: {}}
flow: {steps: [{set: {turns: '{{ state.turns + 1 }}'}}, {agent: A, task: '{{ state.turns }} {{ history | tojson }} {{ task }}'}]}";

#[test]
fn steps_see_the_history_and_no_reply_is_shown_twice() {
    let test = Test::new(STEPS).replies([text("first reply"), text("second reply")]);
    let ran = test.piping("a\nb\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(0);
    let history = r#"[{"role":"user","content":"a"},{"role":"assistant","content":"first reply"}]"#;
    assert_eq!(ran.chats[0].last(), "1 [] a");
    assert_eq!(ran.chats[1].last().replace(": ", ":").replace(", ", ","), format!("2 {history} b"));
    assert!(!ran.stdout("first reply\nsecond reply\n").stderr.contains("second reply"));
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn a_manager_and_its_participants_are_told_the_earlier_turns() {
    let test =
        Test::new("agents: {M: {}, A: {}}\nflow: {magentic: {manager: M, participants: [A]}}");
    for answer in ["Kyoto is fine.", "Nara too."] {
        test.then([text("plan"), ledger("A"), text("done"), satisfied(), text(answer)]);
    }
    let earlier = "user: How is Kyoto?\nassistant: Kyoto is fine.";
    test.piping("How is Kyoto?\nAnd Nara?\n", &["chat", "team.yaml", "--record", JOURNAL])
        .exit(0)
        .withheld(0, "conversation")
        .sent(5, earlier)
        .sent(7, earlier);
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn a_value_that_only_an_earlier_answer_gave_is_warned_of_each_time() {
    let yaml = "tools: {t: {template: sunny}}\nagents: {A: {grounding: warn, tools: [t]}}\nflow: {agent: A}";
    let test = Test::new(yaml).replies([call("t", json!({})), text("31°C"), text("31°C")]);
    let ran = test.piping("Weather?\nAgain?\n", &["chat", "team.yaml"]).exit(0);
    assert_eq!(ran.stderr.matches("warning:").count(), 2, "{ran}");
}

#[test]
fn the_last_chat_goes_on_with_its_state_and_prints_nothing_again() {
    let test = Test::new(STEPS).file("other.yaml", ONE_AGENT);
    test.runner(&["chat", "--continue"]).exit(2).stderr_has("has no chat to go on with");
    test.then([text("one")]).piping("a\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(0);
    test.then([text("no chat")]).runner(&["other.yaml"]).exit(0);
    test.runner(&["chat", "--continue", "other.yaml"])
        .exit(2)
        .stderr_has("no chat with other.yaml");
    let ways = [&["--continue"][..], &["--continue", JOURNAL], &["team.yaml", "--continue"]];
    for (turn, way) in (2..).zip(ways) {
        let ran = test.then([text("next")]).piping("b\n", &[&["chat"], way].concat());
        ran.exit(0).stdout("next\n").sent(0, &format!("{turn} [")).sent(0, "one");
    }
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(0).stdout("one\nnext\nnext\nnext\n");
}

#[test]
fn a_killed_chat_finishes_its_reply_on_todays_server() {
    let test = Test::new(ONE_AGENT).replies([text("one"), silence()]);
    let mut child = test.spawn(&["chat", "team.yaml"]);
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"1\n2\n").unwrap();
    wait_until("the second call", || test.server.chats_so_far() == 2);
    child.kill().and_then(|()| child.wait()).unwrap();

    let moved =
        Server::start(
            |request| if request.is_chat() { text(&request.text()) } else { error(404, "no") },
        );
    let test = test.env("OPENAI_BASE_URL", &moved.url("/v1"));
    test.runner(&["chat", "--continue"]).exit(0).stdout("Be brief.\n1\none\n2\n");
}

#[test]
fn a_chat_goes_on_in_a_new_journal_after_an_edit_or_a_limit() {
    let test = Test::new(ONE_AGENT).replies([text("one")]);
    test.piping("1\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(0);
    let before = test.read(JOURNAL);
    test.edit("team.yaml", "Be brief.}}", "Be kind.}}\nlimits: {max_model_calls: 2}");
    test.then([text("two"), text("three")])
        .piping("2\n3\n4\n", &["chat", "--continue"])
        .exit(3)
        .stdout("two\nthree\n")
        .stderr_has("its workflow or its model has changed")
        .sent(0, "Be kind.\n1\none\n2");
    assert_eq!(test.read(JOURNAL), before);
    test.then([text("four")])
        .piping("4\n", &["chat", "--continue"])
        .exit(0)
        .stderr_has("reached a limit")
        .sent(0, "1\none\n2\ntwo\n3\nthree\n4");
    test.runner(&["test", ".runner/runs"]).exit(0);
}

#[test]
fn only_a_chat_can_be_continued() {
    let test = Test::new(ONE_AGENT).replies([text("one")]);
    test.run().exit(0);
    test.runner(&["chat", "--continue", JOURNAL]).exit(2).stderr_has("runner resume");
}

#[test]
fn an_edit_that_changes_no_request_loses_and_repeats_no_answer() {
    let plain =
        "state: {n: {type: integer, default: 0}}\nagents: {A: {}}\nflow: {steps: [{agent: A}]}";
    let counting = plain.replace("{agent: A}", "{agent: A}, {set: {n: '{{ state.n + 1 }}'}}");
    for (before, after) in [(plain, &*counting), (&counting, plain)] {
        let test = Test::new(before).model(|request| text(request.last()));
        test.piping("a\nb\nc\nd\n", &["chat", "team.yaml"]).exit(0);
        test.write("team.yaml", after);
        test.piping("e\nf\n", &["chat", "--continue"]).exit(0).stdout("e\nf\n");
    }
}

#[test]
fn a_replay_compares_each_answer() {
    let test = Test::new(ONE_AGENT).replies([text("one")]);
    test.piping("1\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(0);
    test.edit("team.yaml", "flow:", "answer: 'So: {{ answer }}'\nflow:");
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(5).stderr_has("+So: one");
}

#[test]
fn a_message_that_fails_twice_is_left_out() {
    let test = Test::new(ONE_AGENT).model(|request| match request.last() {
        "bad" => error(400, "the content filter objects"),
        _ => text(&request.text()),
    });
    test.piping("1\nbad\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(4);
    let ran = test.piping("2\n", &["chat", "--continue"]).exit(0);
    ran.stderr_has("has failed again, and is left out").stdout("Be brief.\n1\nBe brief.\n1\n2\n");
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn a_chat_that_goes_on_in_a_new_journal_keeps_its_state() {
    let test = Test::new(
        "state: {said: {type: array, default: []}}
context: {keep: {after: [{append: {said: '{{ task }}'}}]}}
agents: {A: {instructions: Be brief., context: [keep]}}
flow: {agent: A}
answer: '{{ state.said | join }}'",
    );
    let test = test.model(|_| text("Noted."));
    test.piping("a\nb\n", &["chat", "team.yaml"]).exit(0);
    test.edit("team.yaml", "brief", "kind");
    test.piping("c\n", &["chat", "--continue"]).exit(0).stderr_has("new journal").stdout("abc\n");
    test.piping("d\n", &["chat", "--continue"]).exit(0).stdout("abcd\n");
    test.runner(&["test", "last"]).exit(0);
}
