//! What a scripted server can say.

use std::time::Duration;

use super::{Request, Response, Value, json};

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

/// A model for any workflow, whose words do not matter. It calls no tool, and fills in any schema.
pub fn obliging(request: &Request) -> Response {
    match request.body.pointer("/response_format/json_schema/schema") {
        Some(schema) => value(example_of(schema, schema)),
        None => text("Done."),
    }
}

fn example_of(schema: &Value, root: &Value) -> Value {
    let referred = schema["$ref"].as_str().and_then(|target| root.pointer(&target[1..]));
    if let Some(inner) = referred.or(schema["anyOf"].as_array().and_then(|all| all.last())) {
        return example_of(inner, root);
    } else if let Some(choice) = schema.get("const").or(schema["enum"].get(0)) {
        return choice.clone();
    }
    match schema["type"].as_str() {
        Some("object") => (schema["properties"].as_object().into_iter().flatten())
            .map(|(name, inner)| (name.clone(), example_of(inner, root)))
            .collect(),
        Some("array") => json!([]),
        Some("boolean") => true.into(),
        Some("integer" | "number") => 1.into(),
        Some("string") => "Done.".into(),
        _ => Value::Null,
    }
}
