//! Seeded properties of fitting requests.

use proptest::prelude::*;
use serde_json::Map;

use super::*;
use crate::seeded::seeded;

/// A reply, or a call with its result, each with a priority and a length.
fn history() -> impl Strategy<Value = Vec<(u8, Priority, usize)>> {
    let priority = prop::sample::select(&[Priority::Spent, Priority::Old, Priority::Context][..]);
    prop::collection::vec((0..3u8, priority, 1..400usize), 0..12)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_fitted_request_keeps_what_is_essential_and_stays_well_formed(history in history(), window in 100..3000u64) {
        let mut entries = vec![Entry::user("TASK", Priority::Essential)];
        for (number, (kind, priority, length)) in history.into_iter().enumerate() {
            let (id, text) = (number.to_string(), "語 a".repeat(length));
            let call = ToolCall::answering(&id, &Call::new("t", Map::new()));
            match kind {
                0 => entries.push(Entry::user(text, priority)),
                1 => entries.push(Entry::assistant(text, priority)),
                _ => entries.extend([Message::calls(vec![call], &Reply::default()), Message::tool_result(&id, text)].map(|message| Entry::new(message, priority))),
            }
        }
        entries.extend([Entry::user("FACTS", Priority::Essential), Entry::user("QUESTION", Priority::Essential)]);

        let (cap, _) = fit(&mut entries, Room { window, cap: 2000, fixed: 0, scale: 1.0 });
        let size: u64 = entries.iter().map(Entry::tokens).sum();
        let can_shrink = entries.iter().any(|entry| entry.priority < Priority::Context || estimate_tokens(&entry.message.text()) > 24);
        prop_assert!(cap >= window / 4 && (size + cap <= window || !can_shrink));

        let messages = assemble(entries, Layout::default());
        prop_assert!(messages[0].text().starts_with("TASK") && messages.last().unwrap().text().ends_with("FACTS\n\nQUESTION"));
        for pair in messages.windows(2) {
            prop_assert_ne!(pair[0].role, pair[1].role);
            prop_assert_eq!(pair[0].tool_calls.first().map(|call| &call.id), pair[1].tool_call_id.as_ref());
        }
    }
}
