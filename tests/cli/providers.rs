//! Context providers, state and `output_schema`.

use crate::support::*;

const NOTES: &str = r#"
task: Take notes.
state:
  notes: {type: array, items: {type: string}, uniqueItems: true, maxItems: 3, default: []}
  last: {type: string, default: ""}
  before: {type: string, default: ""}
tools:
  note:
    parameters: {type: object, properties: {items: {type: array}}, required: [items]}
    template: "{{ args.items }}"
context:
  notes:
    add: {instructions: "Notes: {{ state.notes | join('+') }}"}
    after:
      - {tool: note, append: {notes: "{{ result }}"}}
      - {set: {last: "{{ reply }}", before: "{{ state.last }}"}}
agents: {A: {instructions: Be brief., grounding: warn, tools: [note], context: [notes]}}
flow: {loop: {agent: A, max_iterations: 2}}
"#;

const SCHEMA: &str = "
task: Count.
tools: {t: {template: three}}
agents:
  A: {grounding: warn, tools: [t], output_schema: {type: object, properties: {n: {type: integer}}, required: [n]}}
flow: {agent: A}
";

fn note(items: Value) -> Response {
    call("note", json!({"items": items}))
}

#[test]
fn state_is_shown_afresh_before_each_call_and_holds_no_duplicates() {
    let test = Test::new(NOTES).replies([
        note(json!(["a", "{{ b }}"])),
        text("one"),
        note(json!(["a", "${HOME}"])),
        text("two"),
    ]);
    let ran =
        test.run_with(&["--json"]).exit(0).stderr_has("notes: + a").stderr_has("last: one → two");
    assert_eq!(
        ran.json()["state"],
        json!({"notes": ["a", "{{ b }}", "${HOME}"], "last": "two", "before": "one"})
    );
    assert_eq!(ran.chats[3].messages()[0]["content"], "Be brief.\nNotes: a+{{ b }}+${HOME}");
    assert_eq!(ran.chats[3].text().matches("Notes:").count(), 1);
}

#[test]
fn a_change_that_fails_the_schema_is_dropped_and_the_run_falls_short() {
    let test = Test::new(NOTES).replies([
        note(json!(["a"])),
        note(json!(["b", "c", "d"])),
        text("one"),
        text("two"),
    ]);
    let summary = test
        .run_with(&["--json"])
        .exit(3)
        .stderr_has("a change to the state `notes` was dropped")
        .json();
    assert_eq!(summary["state"]["notes"], json!(["a"]));
}

#[test]
fn replace_can_filter_what_was_assembled() {
    let test = Test::new(NOTES).replies([text("one"), text("two")]);
    let ran = test
        .run_with(&["--set", "context.notes.replace.messages={{ context.messages[-1:] }}"])
        .exit(0)
        .withheld(1, "Take notes.");
    assert_eq!(ran.chats[1].messages().len(), 2);
}

#[test]
fn tools_and_a_schema_never_share_a_request() {
    let ran = Test::new(SCHEMA)
        .replies([call("t", json!({})), text("It is three."), value(json!({"n": 3}))])
        .run()
        .exit(0);
    let shapes: Vec<_> = ran
        .chats
        .iter()
        .map(|request| ["tools", "response_format"].map(|key| request.body.get(key).is_some()))
        .collect();
    assert_eq!(
        (ran.json(), shapes),
        (json!({"n": 3}), vec![[true, false], [true, false], [false, true]])
    );
}

#[test]
fn a_reply_that_already_fits_costs_no_further_call() {
    assert_eq!(
        Test::new(SCHEMA).replies([text("```json\n{\"n\": \"3\"}\n```")]).run().exit(0).json(),
        json!({"n": 3})
    );
}

#[test]
fn invalid_json_is_never_printed() {
    Test::new(SCHEMA)
        .model(|_| value(json!({"n": "many"})))
        .run()
        .exit(3)
        .calls(3)
        .stdout("")
        .stderr_has("does not fit `output_schema`");
}

#[test]
fn json_in_reasoning_counts_only_under_a_schema() {
    let musing =
        message(json!({"reasoning": "The format is {\"n\": 0}. I must call t first."}), "stop");
    assert_eq!(
        Test::new(SCHEMA)
            .replies([musing, shop::no_call(), value(json!({"n": 3}))])
            .run()
            .exit(0)
            .json(),
        json!({"n": 3})
    );
}

#[test]
fn a_request_never_ends_with_the_assistant() {
    let example =
        "context.notes.add.messages=[{role: user, content: Q}, {role: assistant, content: A}]";
    Test::new(NOTES)
        .replies([text("one"), text("two")])
        .run_with(&["--set", example])
        .exit(0)
        .sent(0, "Q\nA\nTake notes.");
}
