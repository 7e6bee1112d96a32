//! What a rerun does with tools, and what it asks first.

use super::{counting, rerun};
use crate::support::*;

pub const SENDING: &str = "
task: Go
tools:
  send:
    parameters: {type: object, properties: {text: {type: string}}}
    http: {method: POST, url: '${HOOK}/send', json: '{{ args.text }}'}
agents: {A: {instructions: Be brief.}}
flow: {steps: [{id: draft, agent: A}, {id: sent, tool: send, args: {text: '{{ steps.draft.answer }}'}}]}
";

pub fn sending(yaml: &str) -> Test {
    counting(yaml).env("HOOK", "SERVER").route("/send", raw(200, "sent"))
}

pub fn sent(ran: Ran) -> usize {
    ran.others.iter().filter(|request| request.path == "/send").count()
}

#[test]
fn a_side_effect_is_not_repeated_without_a_question() {
    for change in [&["--fresh-tools"][..], &["--from", "sent"], &["--task", "Other"]] {
        let test = sending(SENDING);
        assert_eq!(sent(test.run()), 1);
        assert_eq!(sent(rerun(&test, &[]).exit(0).stdout("sent\n")), 0);
        assert_eq!(sent(rerun(&test, change).exit(6).stderr_has("repeat what")), 0);
        assert_eq!(sent(test.runner(&["resume", "last"]).exit(6)), 0);
        assert_eq!(sent(rerun(&test, &[]).exit(6)), 0);
        assert_eq!(sent(test.runner(&["resume", "last", "--reply", "no"]).exit(1)), 0);
        assert_eq!(sent(test.runner(&["resume", "last", "--yes"]).exit(0).calls(0)), 1);
    }
}

#[test]
fn a_call_that_failed_or_never_ended_is_asked_about_too() {
    let test = counting(SENDING).env("HOOK", "SERVER").route("/send", raw(504, "late"));
    test.run().exit(1);
    assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(6)), 0);
    let whole = test.read(JOURNAL);
    test.write(JOURNAL, &whole[..whole.rfind("{\"effect\"").unwrap()]);
    assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(6)), 0);
}

#[test]
fn a_new_row_acts_unasked_and_an_old_one_does_not() {
    let (declarations, _) = SENDING.split_once("flow:").unwrap();
    let flow = "flow: {steps: [{each: [b, c], tool: send, args: {text: 'Hi {{ item }}'}}]}";
    let test = sending(&format!("{declarations}{flow}"));
    assert_eq!(sent(test.run()), 2);
    test.edit("team.yaml", "[b, c]", "[a, b, c]");
    assert_eq!(sent(rerun(&test, &[]).exit(0).never_shows("warning")), 1);
    test.edit("team.yaml", "Hi", "Hello");
    assert_eq!(sent(rerun(&test, &[]).exit(6)), 0);
}

#[test]
fn a_yes_that_only_the_journal_holds_lets_nothing_run() {
    let test = sending(&SENDING.replace("    http:", "    approval: ask\n    http:"));
    assert_eq!(sent(test.run_with(&["--yes"])), 1);
    assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(0)), 0);
    let changed = test.runner(&["rerun", JOURNAL, "--task", "Other", "--reply", "y"]);
    assert_eq!(sent(changed.exit(0)), 1);

    let journal = test.read(JOURNAL);
    test.write(JOURNAL, &journal[..journal.find("{\"started\"").unwrap()]);
    assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(6).stderr_has("approved only")), 0);
    assert_eq!(sent(test.runner(&["resume", "last"]).exit(6)), 0);
}

#[test]
fn a_result_that_may_be_out_of_date_is_warned_of() {
    let test = sending(&SENDING.replace("'}}]}", "'}}, {tool: send, args: {text: same}}]}"));
    test.run();
    assert_eq!(
        sent(rerun(&test, &["--task", "Other", "--yes"]).stderr_has("has run before it")),
        1
    );
}

#[test]
fn a_result_that_was_cut_is_fetched_again() {
    let yaml = "task: Go\ntools: {read: {read_file: {path: long.txt}}}\nagents: {A: {tools: [read]}}\nflow: {agent: A}";
    let test = Test::new(yaml).file("long.txt", format!("{0}middle{0}", "word ".repeat(200)));
    test.then([call("read", json!({})), text("part")])
        .run_with(&["--set", "limits.max_tool_output=300"])
        .withheld(1, "middle");
    rerun(test.then([text("all")]), &["--set", "limits.max_tool_output=9000"])
        .exit(0)
        .sent(0, "middle");
}

#[test]
fn a_result_that_the_flow_refused_is_fetched_again() {
    let shaped = "tools: {get: {http: {url: '${HOOK}/value', result: '{{ response.json.v }}'}}}";
    let as_step = format!("{shaped}\nflow: {{steps: [{{each: [1], tool: get}}]}}");
    let as_fact = "
task: Go
tools: {get: {http: {url: '${HOOK}/value'}}}
agents: {A: {tools: [get], facts: {value: {tool: get, when: \"{{ 'busy' not in result }}\"}}}}
flow: {agent: A}
";
    for yaml in [&as_step, as_fact] {
        let test =
            Test::new(yaml).env("HOOK", "SERVER").route("/value", raw(200, r#"{"e": "busy"}"#));
        let test = test.model(|request| match request.messages().len() {
            1 => call("get", json!({})),
            _ => text("Sorry."),
        });
        test.run().exit(3);
        let summary = rerun(&test, &["--yes", "--json"]).exit(3).json();
        assert_eq!(summary["reused"]["tool_calls"], 0);
        assert_ne!(summary["live"]["tool_calls"], 0);
    }
}

#[test]
fn a_refusal_is_not_reused() {
    let test = sending(&SENDING.replace("    http:", "    approval: ask\n    http:"));
    assert_eq!(sent(test.run_with(&["--reply", "no"])), 0);
    assert_eq!(sent(test.runner(&["rerun", JOURNAL]).exit(6)), 0);
    assert_eq!(sent(test.runner(&["rerun", JOURNAL, "--yes"]).exit(0).calls(0)), 1);
}

#[test]
fn a_result_that_came_with_a_secret_is_warned_of() {
    let yaml = SENDING.replace("method: POST,", "method: POST, headers: {X-Key: '${SITE_KEY}'},");
    let test = sending(&yaml).env("SITE_KEY", "staging-8f3a91c2");
    test.run();
    let test = test.env("SITE_KEY", "live-77d0e4b6");
    assert_eq!(sent(rerun(&test, &[]).exit(0).stderr_has("uses the secret SITE_KEY")), 0);
    assert_eq!(sent(rerun(&test, &["--fresh-tools", "--yes"]).never_shows("SITE_KEY kept")), 1);
}

#[test]
fn a_read_that_takes_a_secret_is_made_again() {
    let yaml = SENDING.replace(
        "    http: {",
        "    read_only: true\n    http: {headers: {X-Key: '${SITE_KEY}'}, ",
    );
    let test = sending(&yaml).env("SITE_KEY", "staging-8f3a91c2");
    test.run().exit(0);
    let test = test.env("SITE_KEY", "live-77d0e4b6");
    assert_eq!(sent(rerun(&test, &[]).exit(0).calls(0).never_shows("warning")), 1);
}

#[test]
fn a_post_that_only_reads_is_made_again_after_a_new_act() {
    let test = sending(
        "tools:
  save: {write_file: {path: a.txt, content: old}}
  query: {read_only: true, http: {method: POST, url: '${HOOK}/send'}}
flow: {steps: [{tool: save}, {tool: query}]}",
    );
    test.run().exit(0);
    assert_eq!(sent(rerun(&test, &[]).exit(0)), 0);
    test.edit("team.yaml", "old", "new");
    assert_eq!(sent(rerun(&test, &["--yes"]).exit(0).never_shows("warning")), 1);
}
