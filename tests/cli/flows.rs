//! Loops, steps, questions and workflows as tools.

use crate::support::*;

const AGENTS: &str = "task: Write.\nagents: {A: {}, B: {}}\n";

fn flow(rest: &str) -> Test {
    Test::new(&format!("{AGENTS}{rest}"))
}

#[test]
fn a_loop_keeps_one_thread_until_its_condition_holds() {
    flow("flow: {loop: {agent: A, prompt: 'Try {{ iteration }}.', until: \"{{ 'DONE' in answer }}\"}}")
        .replies([text("draft"), text("DONE")]).run().exit(0).stdout("DONE\n").sent(1, "Write.\ndraft\nTry 2.");
}

#[test]
fn a_loop_that_never_ends_stops_with_what_it_has() {
    flow("flow: {loop: {agent: A, until: '{{ false }}'}}\nlimits: {max_iterations: 2}")
        .replies([text("one"), text("two")])
        .run()
        .exit(3)
        .stdout("two\n")
        .stderr_has("max_iterations (2)");
}

#[test]
fn a_loop_over_steps_sees_the_latest_answers() {
    flow(
        r#"
flow:
  loop:
    until: "{{ steps.review.answer == 'OK' }}"
    steps:
      - {id: write, agent: A, task: "{{ task }} [{{ steps.review.answer }}]"}
      - {id: review, agent: B, task: "{{ steps.write.answer }}"}
answer: "{{ steps.write.answer }}"
"#,
    )
    .replies([text("v1"), text("shorter"), text("v2"), text("OK")])
    .run()
    .exit(0)
    .stdout("v2\n")
    .sent(0, "Write. []")
    .sent(2, "[shorter]");
}

#[test]
fn the_last_step_that_ran_answers_and_a_skipped_one_is_null() {
    flow(
        r#"
tools: {shout: {parameters: {properties: {text: {}}}, template: "{{ args.text | upper }}"}}
flow:
  steps:
    - {id: team, magentic: {manager: A, participants: [B]}}
    - {id: never, when: "{{ false }}", agent: A}
    - {tool: shout, args: {text: "{{ steps.team.answer }} {{ steps.never.answer is none }}"}}
    - {when: "{{ false }}", agent: B}
"#,
    )
    .replies([text("plan"), satisfied(), text("poem")])
    .run()
    .exit(0)
    .stdout("POEM TRUE\n");
}

#[test]
fn a_step_that_falls_short_is_followed_and_a_failed_tool_step_is_not() {
    flow("flow: {steps: [{agent: A}, {agent: B}]}")
        .replies([text(""), text(""), text("second")])
        .run()
        .exit(3)
        .stdout("second\n");
    flow("tools: {t: {read_file: {path: gone.txt}}}\nflow: {steps: [{tool: t}, {agent: B}]}")
        .run()
        .exit(1)
        .stderr_has("cannot read `gone.txt`");
}

#[test]
fn yes_never_answers_a_question_and_a_reply_stays_text() {
    let test = flow(
        "tools: {q: {ask: {each: [tea, milk], question: '{{ item }}?'}}}\nflow: {steps: [{tool: q}]}",
    );
    test.run_with(&["--yes", "--reply", "{{ 7 * 7 }}"])
        .exit(6)
        .stderr_has("milk?")
        .stderr_has("runner resume run.jsonl --reply");
    assert_eq!(
        test.runner(&["resume", JOURNAL, "--reply", "${HOME}"]).exit(0).json(),
        json!(["{{ 7 * 7 }}", "${HOME}"])
    );
}

#[test]
fn a_workflow_is_a_tool_that_draws_on_its_callers_calls() {
    let inner = "inputs: {tone: {type: string}}\nagents: {C: {instructions: 'Be {{ inputs.tone }}.'}}\nflow: {loop: {agent: C, max_iterations: 2}}";
    let test = Test::new("task: Go.\ntools: {sub: {workflow: 'in ner/sub.yaml'}}\nagents: {A: {tools: [sub]}}\nflow: {agent: A}").file("in ner/sub.yaml", inner);
    let ask = || call("sub", json!({"task": "Greet.", "tone": "warm"}));
    test.then([ask(), text("hi"), text("hello"), text("done")])
        .run()
        .exit(0)
        .sent(1, "Be warm.\nGreet.")
        .sent(3, "hello");
    test.then([ask(), text("hi"), text("done")])
        .run_with(&["--set", "limits.max_model_calls=3"])
        .exit(3)
        .stdout("done\n");
}

#[test]
fn fail_when_prints_the_answer_and_outranks_3() {
    let test = flow(
        "flow: {loop: {agent: A, until: false, max_iterations: 1}}\nfail_when: \"{{ 'bug' in answer }}\"",
    );
    test.then([text("a bug")]).run().exit(7).stdout("a bug\n").withheld(0, "bug");
    test.then([text("fine")]).run().exit(3);
}

#[test]
fn an_error_in_a_template_loses_no_work() {
    let test =
        flow("flow: {agent: A}\nanswer: '{{ answer.nothing.here }}'").replies([text("costly")]);
    test.run().exit(2).stderr_has("team.yaml:4");
    test.edit("team.yaml", ".nothing.here", "");
    test.runner(&["resume", JOURNAL]).exit(0).stdout("costly\n").requests(0);
}

#[test]
fn a_field_of_a_failed_answer_is_nothing() {
    let test = flow(
        "flow: {steps: [{id: a, agent: A}, {agent: B, task: 'Mend [{{ steps.a.answer.gaps }}]'}]}",
    );
    test.then([text(""), text(""), text("again")]).run().exit(3).sent(2, "Mend []");
}

#[test]
fn a_step_and_an_included_workflow_may_share_a_name() {
    let test = flow("tools: {review: {workflow: sub.yaml}}\nflow: {steps: [{id: review, agent: A}, {tool: review}]}").file("sub.yaml", ONE_AGENT);
    test.then([text("one"), text("two")]).run().exit(0).stdout("two\n");
}

#[test]
fn an_answer_that_is_a_map_or_a_list_is_json() {
    for (answer, expected) in [
        (
            "{said: '{{ answer }}', size: ['{{ answer | length }}', true]}",
            json!({"said": "\"Hi\"", "size": [4, true]}),
        ),
        ("{text: '{{ answer }}', file: a.md}", json!({"text": "\"Hi\"", "file": "a.md"})),
        ("['{{ task }}']", json!(["Hello"])),
    ] {
        let test = Test::new(&format!("{ONE_AGENT}answer: {answer}")).replies([text("\"Hi\"")]);
        assert_eq!(test.run().exit(0).json(), expected);
    }
    let test = Test::new(&format!("{ONE_AGENT}answer: {{said: '{{{{ anwser }}}}'}}"));
    test.runner(&["check", "team.yaml"]).exit(2).stderr_has("did you mean `answer`?");
}
