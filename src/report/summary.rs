//! How a run ended, for stdout and for `--json`.

use std::path::Path;

use serde_json::{Value, json};

use super::text::{counted, duration};
use crate::host::{Outcome, Stop, Usage};

/// The answer as it is printed: text as it is, any other value as JSON.
pub(crate) fn answer_text(answer: &Value) -> String {
    let text = match answer {
        Value::Null => return String::new(),
        Value::String(text) => text.clone(),
        other => format!("{other:#}"),
    };
    if text.ends_with('\n') || text.is_empty() { text } else { text + "\n" }
}

pub(crate) fn json_summary(outcome: &Outcome, journal: Option<&Path>) -> Value {
    let question =
        if let Some(Stop::Waiting(question)) = &outcome.stop { Some(question) } else { None };
    json!({
        "status": outcome.status,
        "exit_code": outcome.status.exit_code(),
        "answer": outcome.answer,
        "warnings": outcome.warnings,
        "unsupported": outcome.unsupported,
        "calls": outcome.calls,
        "state": outcome.state,
        "question": question,
        "journal": journal.map(Path::to_string_lossy),
        "usage": usage_json(outcome.usage),
        "error": outcome.stop.as_ref().map(Stop::to_string),
    })
}

pub(super) fn usage_json(usage: Usage) -> Value {
    json!({
        "model_calls": usage.model_calls,
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.completion_tokens,
        "total_tokens": usage.tokens(),
        "seconds": usage.ms as f64 / 1000.0,
    })
}

pub(crate) fn closing_line(outcome: &Outcome) -> String {
    let (usage, code) = (outcome.usage, outcome.status.exit_code());
    let status = json!(outcome.status).as_str().unwrap_or_default().replace('_', " ");
    let (calls, tokens) =
        (counted(usage.model_calls, "model call"), counted(usage.tokens(), "token"));
    format!("{status} (exit {code}): {calls}, {tokens}, {}", duration(usage.ms))
}
