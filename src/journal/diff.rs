//! Showing how a request differs from its recording.

use std::fmt::Write;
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
    let mut text = String::new();
    let write_field =
        |text: &mut String, name: &str, value: &Value| _ = writeln!(text, "{name}: {value:#}");
    for (name, value) in request.as_object().into_iter().flatten() {
        let Some(messages) = value.as_array().filter(|_| name == "messages") else {
            write_field(&mut text, name, value);
            continue;
        };
        for message in messages {
            let _ =
                writeln!(text, "[{}]\n{}", text_of(&message["role"]), text_of(&message["content"]));
            let rest = message.as_object().into_iter().flatten();
            rest.filter(|(name, _)| !["role", "content"].contains(&name.as_str()))
                .for_each(|(name, value)| write_field(&mut text, name, value));
        }
    }
    text
}
