//! What a model writes is kept whole, or refused.

use crate::support::*;

const FINDER: &str = "
tools:
  find: {description: Finds., parameters: {type: object, properties: {q: {type: string}}}, template: 'found <{{ args.q }}>'}
agents: {A: {instructions: Be brief., grounding: warn, tools: [find]}}
flow: {agent: A}
task: Find it.
";

fn written_call(name: &str, arguments: &str) -> Response {
    let call = json!({"id": "1", "function": {"name": name, "arguments": arguments}});
    message(json!({"tool_calls": [call]}), "tool_calls")
}

#[test]
fn an_argument_reaches_its_tool_as_it_was_written() {
    for (name, arguments, meant) in [
        ("find", r#"{"q": 2.50}"#, "2.50"),
        ("find", r#"{"q": 123456789012345678901234}"#, "123456789012345678901234"),
        ("find", r#"{"q": "\w+\.rs"}"#, r"\w+\.rs"),
        ("find", r#"{"q": "a</think>b<|end|>"}"#, "a</think>b<|end|>"),
        (r#"find({"q": "nails"})"#, "", "nails"),
    ] {
        let test = Test::new(FINDER).replies([written_call(name, arguments), text("Done.")]);
        let ran = test.run().exit(0);
        assert_eq!(ran.chats[1].last(), format!("found <{meant}>"));
    }
}

#[test]
fn a_tool_does_not_run_on_arguments_in_doubt() {
    for (name, arguments) in [
        ("find", r#"{"q": "C:\temp\docs"}"#),
        ("find", r#"{"q": "nails", "q": "screws"}"#),
        ("find<arg_key>q</arg_key><arg_value>nails</arg_value>", "{}"),
    ] {
        let good = call("find", json!({"q": "glue"}));
        let test = Test::new(FINDER).replies([written_call(name, arguments), good, text("Done.")]);
        test.run().exit(0).withheld(1, "found <").sent(2, "found <glue>");
    }
}

#[test]
fn a_providers_own_fields_go_back_with_its_call() {
    let thought = |text| json!([{"type": "reasoning.text", "index": 0, "text": text}]);
    let signature = json!({"google": {"thought_signature": "abc"}});
    let function = json!({"name": "find", "arguments": r#"{"q": "glue"}"#});
    let call = json!({"index": 0, "id": "1", "function": function, "extra_content": signature});
    let calling = events(&[
        delta(json!({"reasoning_details": thought("Look ")}), None),
        delta(
            json!({"reasoning_details": thought("it up."), "tool_calls": [call]}),
            Some("tool_calls"),
        ),
    ]);
    let ran = Test::new(FINDER).replies([calling, text("Done.")]).run().exit(0);
    let sent =
        ran.chats[1].messages().iter().find(|message| message["role"] == "assistant").unwrap();
    assert_eq!(sent["reasoning_details"], thought("Look it up."));
    assert_eq!(sent["tool_calls"][0]["extra_content"], signature);
}

#[test]
fn the_halves_of_an_emoji_are_joined() {
    let chunk =
        |text| format!("data: {{\"choices\": [{{\"delta\": {{\"content\": \"{text}\"}}}}]}}\n\n");
    let body =
        [r"\\ud83d \ud83c", r"\udf27\ud83c", r"\udf08"].map(chunk).concat() + "data: [DONE]\n\n";
    Test::new(ONE_AGENT).replies([raw(200, body)]).run().exit(0).stdout("\\ud83d 🌧🌈\n");
}

#[test]
fn a_streamed_refusal_is_shown_whole() {
    let piece = |text, finish| delta(json!({"refusal": text}), finish);
    let refusal = events(&[piece("That", None), piece(" is not for me.", Some("stop"))]);
    Test::new(ONE_AGENT).replies([refusal]).run().exit(4).stderr_has("That is not for me.");
}

#[test]
fn only_a_known_good_finish_reason_is_a_whole_reply() {
    let ending = |reason| message(json!({"content": "Half"}), reason);
    Test::new(ONE_AGENT).replies([ending("END_TURN")]).run().exit(0).stdout("Half\n");
    Test::new(ONE_AGENT).replies([ending("SAFETY")]).run().exit(4).stdout("").stderr_has("SAFETY");
    let test = Test::new(ONE_AGENT).replies([ending("preempted"), text("Whole")]);
    test.run().exit(0).stdout("Whole\n").stderr_has("preempted");
}

#[test]
fn control_tokens_and_reasoning_are_no_part_of_an_answer() {
    for written in [
        "<|begin_of_box|>Glue<|end_of_box|> holds.",
        "Glue holds.<｜end▁of▁sentence｜><｜User｜>And nails?",
        "Nails? No.\n<channel|>Glue holds.",
        "<|im_start|>assistant\n<think>Nails? No.</think>Glue holds.",
    ] {
        Test::new(ONE_AGENT).replies([text(written)]).run().exit(0).stdout("Glue holds.\n");
    }
    for written in [
        "thought\nIs it nails? No.\nGlue holds.",
        "Let me see.\n<｜DSML｜invoke name=\"find\">\n</｜DSML｜invoke>\nJust wait.",
    ] {
        let test = Test::new(ONE_AGENT).replies([text(written), text("Glue holds.")]);
        test.run().exit(0).stdout("Glue holds.\n");
    }
}

#[test]
fn a_call_that_was_cut_off_does_not_run_and_a_delimiter_reaches_no_tool() {
    let cut = json!({"id": "1", "function": {"name": "find", "arguments": r#"{"q": "gl"}"#}});
    let cut = message(json!({"tool_calls": [cut]}), "length");
    let whole = call("find", json!({"q": "glue<|\"|>"}));
    let test = Test::new(FINDER).replies([cut, whole, text("Done.")]);
    test.run().exit(0).withheld(1, "found <").sent(2, "found <glue>");
}
