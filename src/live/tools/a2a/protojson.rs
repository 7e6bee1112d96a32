//! A2A's JSON is that of protocol buffers, which may spell a name, a number or an enum in two
//! ways, and leave out whatever is empty. The protocol's Rust types read only the usual spelling.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub(crate) const CARD_PATH: &str = "/.well-known/agent-card.json";

const CONTENTS: [&str; 4] = ["text", "raw", "url", "data"];
/// By their numbers in `a2a.proto`.
const ROLES: [&str; 3] = ["UNSPECIFIED", "USER", "AGENT"];
const STATES: [&str; 9] = [
    "UNSPECIFIED",
    "SUBMITTED",
    "WORKING",
    "COMPLETED",
    "FAILED",
    "CANCELED",
    "INPUT_REQUIRED",
    "REJECTED",
    "AUTH_REQUIRED",
];

pub(crate) fn read<T: DeserializeOwned>(value: Value) -> serde_json::Result<T> {
    serde_json::from_value(usual("", value))
}

/// `value`, which stands under `key`, in the usual spelling.
fn usual(key: &str, value: Value) -> Value {
    match (key, value) {
        // What is inside these is the sender's own.
        ("data" | "metadata", value) => with_integers(value),
        // No file's bytes are used, so it does not matter which base64 they are in.
        ("raw", Value::String(_)) => "".into(),
        (_, Value::Array(items)) => items.into_iter().map(|item| usual(key, item)).collect(),
        (_, Value::Object(fields)) => usual_object(key, fields).into(),
        ("role", Value::Number(number)) => named("ROLE", &ROLES, &number),
        ("state" | "status", Value::Number(number)) => named("TASK_STATE", &STATES, &number),
        ("pageSize" | "historyLength", Value::String(text)) => text.parse().unwrap_or(text.into()),
        (_, value) => value,
    }
}

fn usual_object(key: &str, written: Map<String, Value>) -> Map<String, Value> {
    let is_left_out = |name: &str, value: &Value| match name {
        "data" => false,
        "text" => value.is_null(),
        _ => value.is_null() || value == "",
    };
    let mut fields = Map::new();
    for (name, value) in written.into_iter().filter(|(name, value)| !is_left_out(name, value)) {
        let name = camel_case(&name);
        let value = usual(&name, value);
        fields.insert(name, value);
    }
    // A part that is two things at once is then refused as one that is none.
    if key == "parts" && CONTENTS.iter().filter(|name| fields.contains_key(**name)).count() > 1 {
        fields.clear();
    }
    let required = match key {
        "message" | "history" => json!({"messageId": "", "role": "", "parts": []}),
        "artifacts" => json!({"artifactId": "", "parts": []}),
        "status" => json!({"state": ""}),
        _ if fields.get("status").is_some_and(Value::is_object) => json!({"contextId": ""}),
        _ => Value::Null,
    };
    for (name, empty) in required.as_object().into_iter().flatten() {
        fields.entry(name).or_insert_with(|| empty.clone());
    }
    fields
}

/// Protocol buffers hold every number of a data part as a float, so 3 arrives as 3.0.
fn with_integers(value: Value) -> Value {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Array(items) => items.into_iter().map(with_integers).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, with_integers(value))).collect()
        }
        Value::Number(ref number) if number.is_f64() => {
            let whole =
                number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() <= EXACT);
            whole.map_or(value, |whole| (whole as i64).into())
        }
        other => other,
    }
}

fn named(kind: &str, names: &[&str], number: &serde_json::Number) -> Value {
    let name = number.as_u64().and_then(|number| names.get(usize::try_from(number).ok()?));
    name.map_or_else(|| number.clone().into(), |name| format!("{kind}_{name}").into())
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        joined.extend(
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters),
        );
    }
    joined
}

#[cfg(test)]
mod tests {
    use a2a::{ListTasksRequest, Role, SendMessageRequest, Task, TaskState};

    use super::*;

    #[test]
    fn every_spelling_is_read_and_data_is_left_alone() {
        let parts =
            json!([{"text": ""}, {"data": {"due_date": "", "role": 1}, "media_type": null}]);
        let sent = json!({
            "message": {"message_id": "m", "task_id": "", "role": 1, "parts": parts},
            "configuration": {"history_length": "2"},
        });
        let SendMessageRequest { message, configuration, .. } = read(sent).unwrap();
        assert_eq!((&*message.message_id, message.task_id, message.role), ("m", None, Role::User));
        assert_eq!(
            json!(message.parts),
            json!([{"text": ""}, {"data": {"due_date": "", "role": 1}}])
        );
        assert_eq!(configuration.unwrap().history_length, Some(2));

        let task = json!({"id": "t", "status": {"state": 3, "message": {}}, "artifacts": [{}]});
        assert_eq!(read::<Task>(task).unwrap().status.state, TaskState::Completed);
        let list: ListTasksRequest = read(json!({"status": 6})).unwrap();
        assert_eq!((list.status, list.context_id), (Some(TaskState::InputRequired), None));
    }
}
