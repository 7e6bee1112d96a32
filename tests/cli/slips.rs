//! Slips and limits that would otherwise pass for a right answer.

use crate::support::*;

#[test]
fn a_key_that_a_schema_would_ignore_is_refused() {
    let check = |schema: &str| {
        let yaml =
            format!("task: Go\nagents: {{A: {{output_schema: {schema}}}}}\nflow: {{agent: A}}");
        Test::new(&yaml).runner(&["check", "team.yaml"])
    };
    for (schema, cure) in [
        ("{city: {type: string}}", "properties: {city:"),
        ("{type: object, city: string}", "properties: {city:"),
        ("{type: array, items: {city: the name}}", "properties: {city:"),
        ("{type: object, requried: [city]}", "`required`"),
        ("{properties: {city: {type: string, min_length: 2}}}", "`minLength`"),
    ] {
        check(schema).exit(2).stderr_has(cure);
    }
    check("{type: string, example: Oslo, unit: none, x-note: {a: b}}").exit(0);
}

#[test]
fn an_answer_with_the_one_field_text_is_refused_and_other_braces_stay() {
    let with_answer = |answer| Test::new(&format!("{ONE_AGENT}answer: {answer}"));
    with_answer("{text: '{{ answer }}'}").run().exit(2).requests(0).stderr_has("with its braces");
    let cured = with_answer(r#""{{ {'text': answer} }}""#).replies([text("Hi")]);
    assert_eq!(cured.run().exit(0).json(), json!({"text": "Hi"}));
    with_answer("{text: 'Dear {{Name}}'}").replies([text("Hi")]).run().stdout("Dear {{Name}}\n");
}

#[test]
fn a_change_of_state_that_is_dropped_makes_the_run_fall_short() {
    let declared = "task: Go\nstate: {all: {type: array, maxItems: 1, default: []}}
context: {keep: {after: [{append: {all: '{{ reply }}'}}]}}\nagents: {A: {context: [keep]}}";
    for steps in ["{agent: A}, {agent: A}", "{each: [1, 2], agent: A}"] {
        let test =
            Test::new(&format!("{declared}\nflow: {{steps: [{steps}]}}")).model(|_| text("a"));
        test.run().exit(3).stderr_has("`all` was dropped");
    }
}

#[test]
fn a_schema_that_is_refused_costs_no_other_its_enforcement() {
    for (first, refusal, reply) in [
        ("{type: array}", "response_format is wrong", json!([])),
        ("{type: object, minProperties: 1}", "Invalid schema: minProperties", json!({"a": 1})),
    ] {
        let test = Test::new(&format!(
            "task: Go\nagents: {{A: {{output_schema: {first}}}, B: {{output_schema: {{type: object}}}}}}
flow: {{steps: [{{agent: A}}, {{agent: A}}, {{agent: B}}]}}"
        ));
        test.then([error(400, refusal), value(reply.clone()), value(reply), value(json!({}))]);
        let chats = test.run().exit(0).chats;
        let enforced = chats.iter().map(|chat| chat.body.get("response_format").is_some());
        assert_eq!(Vec::from_iter(enforced), [true, false, false, true]);
    }
}

#[test]
fn a_task_too_long_for_the_window_is_no_failure_of_the_server() {
    let test = Test::new(&format!("{ONE_AGENT}models: {{default: {{context_length: 1024}}}}"));
    let ran = test.run_with(&[&"word ".repeat(3000)]).exit(2).calls(0);
    ran.stderr_has("shorten the task").stderr_has("runner rerun").never_shows("server fail");
}

#[test]
fn a_long_chat_still_sends_its_first_message_and_as_many_of_the_last_as_fit() {
    let test = Test::new(&format!("{ONE_AGENT}models: {{default: {{context_length: 1024}}}}"));
    let said: String = (0..40).map(|turn| format!("<{turn}> {}\n", "word ".repeat(80))).collect();
    let ran = test.model(|_| text("Yes.")).piping(&said, &["chat", "team.yaml"]).exit(0);
    assert_eq!(ran.chats[39].messages().len(), ran.chats[12].messages().len());
    ran.sent(39, "<0>").sent(39, "<36>").withheld(39, "<20>");
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_earlier_report_whole() {
    let test = Test::new(ONE_AGENT).replies([text("Hi")]);
    test.run().exit(0);
    test.runner(&["report", JOURNAL]).exit(0);
    let page = test.read("run.html");
    let limited = "trap '' XFSZ; ulimit -f 2; exec \"$0\" report run.jsonl";
    let child = test.command("sh").args(["-c", limited, env!("CARGO_BIN_EXE_runner")]).spawn();
    test.finish(child.unwrap()).exit(1).stderr_has("cannot write run.html");
    assert_eq!(test.read("run.html"), page);
}

#[test]
fn a_pick_from_the_menu_is_no_answer() {
    let pick = || value(json!({"tool": "sky", "arguments": {}}));
    let yaml = "task: How is the sky?\nmodels: {default: {tool_calls: schema}}
tools: {sky: {template: It is clear.}}\nagents: {A: {tools: [sky]}}\nflow: {agent: A}";
    let test = Test::new(yaml).replies([pick(), pick(), text("It is clear.")]);
    test.run().exit(0).stdout("It is clear.\n").sent(2, "reply in words");
}
