//! Seeded properties of reading replies and fitting requests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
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

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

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

/// A reply, or a call with its result, each with a priority and a length.
fn history() -> impl Strategy<Value = Vec<(u8, Priority, usize)>> {
    let priority = prop::sample::select(&[Priority::Spent, Priority::Old, Priority::Context][..]);
    prop::collection::vec((0..3u8, priority, 1..400usize), 0..12)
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
            for reply in [Reply::read(&response, &tools), Reply::read(&assembler.into_response(), &tools)] {
                prop_assert!(!reply.text.contains("<|channel|>"), "{}", reply.text);
                prop_assert!(json::values_in(reply.json_text()).len() <= reply.json_text().len());
            }
        }
    }

    #[test]
    fn a_fitted_request_keeps_what_is_essential_and_stays_well_formed(history in history(), window in 100..3000u64) {
        let mut entries = vec![Entry::user("TASK", Priority::Essential)];
        for (number, (kind, priority, length)) in history.into_iter().enumerate() {
            let (id, text) = (number.to_string(), "語 a".repeat(length));
            let call = ToolCall { id: id.clone(), name: "t".into(), arguments: json!({}) };
            match kind {
                0 => entries.push(Entry::user(text, priority)),
                1 => entries.push(Entry::assistant(text, priority)),
                _ => entries.extend([Message::calls(vec![call], String::new(), None), Message::tool_result(&id, text)].map(|message| Entry::new(message, priority))),
            }
        }
        entries.extend([Entry::user("FACTS", Priority::Essential), Entry::user("QUESTION", Priority::Essential)]);

        let (cap, _) = fit(&mut entries, Room { window, cap: 2000, fixed: 0, scale: 1.0 });
        let size: u64 = entries.iter().map(Entry::tokens).sum();
        let can_shrink = entries.iter().any(|entry| entry.priority < Priority::Context || estimate_tokens(&entry.message.content) > 24);
        prop_assert!(cap >= window / 4 && (size + cap <= window || !can_shrink));

        let messages = assemble(entries, Layout::default());
        prop_assert!(messages[0].content.starts_with("TASK") && messages.last().unwrap().content.ends_with("FACTS\n\nQUESTION"));
        for pair in messages.windows(2) {
            prop_assert_ne!(pair[0].role, pair[1].role);
            prop_assert_eq!(pair[0].tool_calls.first().map(|call| &call.id), pair[1].tool_call_id.as_ref());
        }
    }
}
