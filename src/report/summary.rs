//! How a run ended, for stdout and for `--json`.

use std::path::Path;

use serde_json::{Value, json};

use super::text::{counted, duration};
use crate::host::{Outcome, Reuse, Status, Stop, Usage};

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
    let mut summary = json!({
        "status": outcome.status,
        "exit_code": outcome.status.exit_code(),
        "answer": outcome.answer,
        "warnings": outcome.warnings,
        "unsupported": outcome.unsupported,
        "claims": outcome.claims,
        "calls": outcome.calls,
        "state": outcome.state,
        "question": question,
        "journal": journal.map(Path::to_string_lossy),
        "usage": usage_json(outcome.usage),
        "error": outcome.stop.as_ref().map(Stop::to_string),
    });
    if !outcome.changed_files.is_empty() {
        summary["changed_files"] = json!(outcome.changed_files);
    }
    if let Some(Reuse { reused, live, .. }) = outcome.reuse {
        (summary["reused"], summary["live"]) = (json!(reused), json!(live));
    }
    summary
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
    closing_line_after(outcome, outcome.usage.ms)
}

pub(super) fn closing_line_after(outcome: &Outcome, ms: u64) -> String {
    let (usage, code) = (outcome.usage, outcome.status.exit_code());
    let status = status_words(outcome.status);
    let (calls, tokens) =
        (counted(usage.model_calls, "model call"), counted(usage.tokens(), "token"));
    let reuse = outcome.reuse.map(reuse_words).unwrap_or_default();
    format!("{status} (exit {code}): {calls}, {tokens}, {}{reuse}", duration(ms))
}

pub(super) fn status_words(status: Status) -> String {
    json!(status).as_str().unwrap_or_default().replace('_', " ")
}

fn reuse_words(Reuse { reused, live, .. }: Reuse) -> String {
    let part = |reused: u64, live: u64, noun| {
        format!("{reused} of {}", counted(reused.saturating_add(live), noun))
    };
    let calls = part(reused.model_calls, live.model_calls, "model call");
    match (reused.tool_calls, live.tool_calls) {
        (0, 0) => format!("; reused {calls}"),
        (reused, live) => format!("; reused {calls} and {}", part(reused, live, "tool result")),
    }
}
