//! Seeded properties of reading responses.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::read_reply;
use super::stream::Assembler;
use crate::model::{Reply, ToolSpec};
use crate::seeded::seeded;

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
    fn any_response_is_read(bent in bent_json(), content in markup()) {
        let tools = [ToolSpec::new("t", None, None)];
        let shaped = json!({"choices": [{"message": {"content": content, "tool_calls": bent}}]});
        for response in [bent, shaped] {
            let mut assembler = Assembler::default();
            assembler.push(&response);
            for response in [assembler.into_response(), response] {
                let reply = read_reply(&response, &tools, false);
                prop_assert!(!reply.garbled_call || reply.text.is_empty());
                prop_assert_eq!(&serde_json::from_value::<Reply>(json!(reply)).unwrap(), &reply);
            }
        }
    }

    #[test]
    fn markup_shown_as_code_is_kept_whole(shown in markup()) {
        let shown = shown.replace('`', "");
        for text in [
            format!("It writes\n```\n{shown}\n```\nand stops."),
            format!("It writes `a{}` and stops.", shown.replace('\n', "")),
        ] {
            prop_assert_eq!(read(json!({"content": text})).text, text);
        }
    }

    #[test]
    fn a_json_answer_is_kept_whole(payload in markup()) {
        let text = json!({"answer": payload}).to_string();
        prop_assert_eq!(read(json!({"content": text})).text, text);
    }

    #[test]
    fn arguments_keep_every_character_or_are_refused(payload in markup()) {
        let meant = json!({"a": payload});
        let native = read(json!({"tool_calls": [{"name": "t", "arguments": meant.to_string()}]}));
        match native.calls[0].arguments.clone() {
            Ok(arguments) => prop_assert_eq!(&Value::from(arguments), &meant),
            Err(why) => prop_assert!(why.contains("ends in the control token")),
        }
        for message in [
            json!({"tool_calls": [{"name": format!("t<arg_key>a</arg_key><arg_value>{payload}")}]}),
            json!({"content": format!("<tool_call>{}</tool_call>", json!({"name": "t", "arguments": meant}))}),
            json!({"content": format!("<function=t>\n<parameter=a>\n{payload}\n</parameter>\n</function>")}),
            json!({"content": format!("<|channel|>commentary to=functions.t<|message|>{meant}<|call|>")}),
        ] {
            let reply = read(message.clone());
            prop_assert_eq!(reply.text, "", "{}", message);
            for arguments in reply.calls.into_iter().filter_map(|call| call.arguments.ok()) {
                prop_assert_eq!(&Value::from(arguments), &meant, "{}", message);
            }
        }
    }
}

fn read(message: Value) -> Reply {
    read_reply(
        &json!({"choices": [{"message": message}]}),
        &[ToolSpec::new("t", None, None)],
        false,
    )
}
