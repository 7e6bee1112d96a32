//! A model's `tool_calls`: native, under a schema, or native until that fails.

use crate::support::shop::*;
use crate::support::*;

fn asked(way: &str, test: &Test) -> Ran {
    test.run_with(&["--set", &format!("models.default.tool_calls={way}")])
}

#[test]
fn under_a_schema_no_request_offers_tools() {
    let ran = asked("schema", &clerk("grounding: warn").model(guesser))
        .exit(0)
        .stdout("It costs $38.50.\n")
        .sent(0, "get_order(id)")
        .sent(2, "Still needed: the price");
    let names: Vec<_> = ran.chats.iter().map(schema_name).collect();
    assert_eq!(names, ["next_call", "review", "next_call", "review", ""]);
    assert!(ran.chats.iter().all(|chat| chat.body.get("tools").is_none()));
}

#[test]
fn under_a_schema_a_question_that_needs_no_tool_gets_words() {
    let test = clerk("").replies([no_call(), text("Hello.")]);
    test.run_with(&["Hi!", "--set", "models.default.tool_calls=schema"]).exit(0).stdout("Hello.\n");
}

#[test]
fn auto_turns_to_a_schema_when_a_call_is_swallowed_or_left_as_text() {
    for failed in [text(""), text("<<invoke>>get_order{id:A-17}<<end>>")] {
        asked("auto", &clerk("").replies([failed]).model(guesser))
            .exit(0)
            .stdout("It costs $38.50.\n")
            .stderr_has("calls are asked for under a schema from now on");
    }
}

#[test]
fn native_stays_native() {
    let ran = asked("native", &clerk("").model(guesser)).exit(3);
    assert!(ran.chats.iter().all(|chat| schema_name(chat) != "next_call"));
}
