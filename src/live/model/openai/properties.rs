//! Seeded properties of reading responses.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::read_reply;
use super::stream::Assembler;
use crate::model::ToolSpec;
use crate::model::properties::seeded;
use crate::text::json;

const KEYS: &[&str] = &[
    "choices",
    "message",
    "delta",
    "content",
    "text",
    "tool_calls",
    "function",
    "name",
    "arguments",
    "id",
    "index",
    "reasoning",
    "usage",
    "prompt_tokens",
    "finish_reason",
    "error",
];
const PIECES: &[&str] = &[
    "<think>",
    "</think>",
    "<tool_call>",
    "</tool_call>",
    "<|channel|>",
    "<|message|>",
    "<|start|>",
    "<|end|>",
    "final",
    " to=",
    "<function=",
    "<parameter=",
    ">",
    "[TOOL_CALLS]",
    "```",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "'",
    "\\",
    "/*",
    "\"name\":",
    "\"t\"",
    "東",
    "İ",
    " ",
    "\n",
];

fn markup() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..12).prop_map(|pieces| pieces.concat())
}

fn bent_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<f64>().prop_map(Value::from),
        markup().prop_map(Value::from)
    ];
    leaf.prop_recursive(5, 40, 4, |inner| {
        let fields = prop::collection::vec((prop::sample::select(KEYS), inner.clone()), 0..5);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::from),
            fields.prop_map(Value::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_response_is_read_and_leaves_no_marker(bent in bent_json(), content in markup()) {
        let tools = [ToolSpec::new("t", None, None)];
        let shaped = json!({"choices": [{"message": {"content": content, "tool_calls": bent}}]});
        for response in [bent, shaped] {
            let mut assembler = Assembler::default();
            assembler.push(&response);
            for reply in [read_reply(&response, &tools, false), read_reply(&assembler.into_response(), &tools, false)] {
                prop_assert!(!reply.text.contains("<|channel|>"), "{}", reply.text);
                prop_assert!(json::values_in(reply.json_text()).len() <= reply.json_text().len());
            }
        }
    }
}
