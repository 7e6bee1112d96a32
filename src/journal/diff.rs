//! Showing how a request differs from its recording.

use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;

use crate::text::cut_middle;
use crate::text::json::text_of;

const MAX_LINES: usize = 60;
const MAX_LINE: usize = 1000;

pub(crate) fn between(recorded: &str, now: &str) -> String {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(recorded, now);
    let text = diff
        .unified_diff()
        .context_radius(2)
        .missing_newline_hint(false)
        .header("recorded", "now")
        .to_string();
    let mut lines: Vec<String> =
        text.lines().take(MAX_LINES + 1).map(|line| cut_middle(line, MAX_LINE)).collect();
    if let Some(last) = lines.get_mut(MAX_LINES) {
        *last = "…".into();
    }
    lines.join("\n")
}

/// A request with each message as its own lines, so that a changed prompt is a changed line.
pub(super) fn readable(request: &Value) -> String {
    let field = |name: &str, value: &Value| format!("{name}: {value:#}\n");
    let mut text = String::new();
    for (name, value) in request.as_object().into_iter().flatten() {
        let ("messages", Value::Array(messages)) = (name.as_str(), value) else {
            text += &field(name, value);
            continue;
        };
        for message in messages {
            text += &format!("[{}]\n{}\n", text_of(&message["role"]), text_of(&message["content"]));
            for (name, value) in message.as_object().into_iter().flatten() {
                if name != "role" && name != "content" {
                    text += &field(name, value);
                }
            }
        }
    }
    text
}
