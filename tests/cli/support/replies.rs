//! What a scripted server can say.

use std::time::Duration;

use super::{Response, Value, json};

pub fn raw(status: u16, body: impl Into<Vec<u8>>) -> Response {
    Response { status, body: body.into(), ..Response::default() }
}

pub fn error(status: u16, message: &str) -> Response {
    raw(status, json!({"error": {"message": message}}).to_string())
}

pub fn events(chunks: &[Value]) -> Response {
    raw(200, chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect::<String>())
        .header("Content-Type", "text/event-stream")
}

pub fn delta(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})
}

pub fn message(message: Value, finish_reason: &str) -> Response {
    events(&[delta(message, None), delta(json!({}), Some(finish_reason))])
}

pub fn text(content: &str) -> Response {
    message(json!({"content": content}), "stop")
}

pub fn value(value: Value) -> Response {
    text(&value.to_string())
}

pub fn call(tool: &str, arguments: Value) -> Response {
    calls(&[(tool, arguments)])
}

/// Arguments that are a string are sent as they are.
pub fn calls(calls: &[(&str, Value)]) -> Response {
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        json!({"index": index, "id": format!("{index}"), "function": {"name": name, "arguments": arguments}})
    };
    message(
        json!({"tool_calls": calls.iter().enumerate().map(call).collect::<Value>()}),
        "tool_calls",
    )
}

pub fn ledger_json(satisfied: bool, progress: bool, speaker: &str) -> Value {
    let field = |answer: Value| json!({"answer": answer, "reason": "scripted reason"});
    json!({
        "is_request_satisfied": field(satisfied.into()),
        "is_in_loop": field(false.into()),
        "is_progress_being_made": field(progress.into()),
        "next_speaker": field(speaker.into()),
        "instruction_or_question": field("Do your part.".into()),
    })
}

pub fn ledger(speaker: &str) -> Response {
    value(ledger_json(false, true, speaker))
}

pub fn stalled(speaker: &str) -> Response {
    value(ledger_json(false, false, speaker))
}

pub fn satisfied() -> Response {
    value(ledger_json(true, true, ""))
}

/// A reply that outlasts every test.
pub fn silence() -> Response {
    text("too late").after(Duration::from_secs(600))
}

impl Response {
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn cut(self) -> Self {
        Self { is_cut: true, ..self }
    }
}
