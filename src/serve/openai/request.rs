//! Reading a chat request. A client's own tools are passed over, and what a team cannot honour is
//! refused by name.

use axum::http::StatusCode;
use serde_json::{Map, Value, json};

use super::ApiError;
use crate::model::{EarlierMessage, Role};
use crate::serve::ending::WITH_WARNINGS;

const OWN_TOOLS: &str =
    "cannot be honoured: the team calls only the tools that its workflow declares";

pub(super) struct ChatRequest {
    /// The last user message.
    pub task: String,
    pub history: Vec<EarlierMessage>,
    pub inputs: Map<String, Value>,
    pub delivery: Delivery,
}

#[derive(Clone, Copy)]
pub(super) struct Delivery {
    pub is_streamed: bool,
    pub wants_usage: bool,
}

impl ChatRequest {
    pub fn read(body: &[u8]) -> Result<Self, ApiError> {
        let fields: Map<String, Value> = serde_json::from_slice(body).map_err(|error| {
            ApiError::new(
                StatusCode::BAD_REQUEST,
                format!("the body is not a JSON object: {error}"),
            )
        })?;
        let body = Value::from(fields);
        refuse_unsupported(&body)?;
        let mut history = messages(&body["messages"])?;
        // Some clients put a system message, or an empty reply to be filled in, after the user's.
        let is_turn = |message: &EarlierMessage| {
            message.role == Role::User
                || (message.role == Role::Assistant && !message.content.is_empty())
        };
        let last =
            history.iter().rposition(is_turn).filter(|last| history[*last].role == Role::User);
        let last =
            last.ok_or_else(|| ApiError::in_field("messages", "must end with one from the user"))?;
        let task = history.remove(last).content;
        history.retain(|message| !message.content.trim().is_empty());
        let inputs = match &body["inputs"] {
            Value::Null => Map::new(),
            Value::Object(inputs) => inputs.clone(),
            _ => return Err(ApiError::in_field("inputs", "must be an object")),
        };
        let is_streamed = match body["stream"] {
            Value::Null => false,
            Value::Bool(is_streamed) => is_streamed,
            _ => return Err(ApiError::in_field("stream", "must be true or false")),
        };
        let wants_usage = body["stream_options"]["include_usage"] == true;
        Ok(Self { task, history, inputs, delivery: Delivery { is_streamed, wants_usage } })
    }
}

fn refuse_unsupported(body: &Value) -> Result<(), ApiError> {
    let is_one_of = |value: &Value, harmless: &[Value]| value.is_null() || harmless.contains(value);
    let demands_call = |field: &&str| {
        !is_one_of(&body[field], &["none".into(), "auto".into()]) && !only_allows(&body[field])
    };
    let mut choices = ["tool_choice", "function_call", "web_search_options"].into_iter();
    if let Some(field) = choices.find(demands_call) {
        Err(ApiError::in_field(field, OWN_TOOLS))
    } else if !is_one_of(&body["n"], &[1.into()]) {
        Err(ApiError::in_field("n", "must be 1: a run has one answer"))
    } else if !is_one_of(&body["modalities"], &[json!(["text"])]) {
        Err(ApiError::in_field("modalities", "can only be text"))
    } else if !is_one_of(&body["response_format"], &[json!({"type": "text"})]) {
        Err(ApiError::in_field(
            "response_format",
            "is not supported: the workflow's `output_schema` decides that",
        ))
    } else {
        Ok(())
    }
}

fn only_allows(tool_choice: &Value) -> bool {
    tool_choice["allowed_tools"]["mode"] == "auto"
}

fn messages(list: &Value) -> Result<Vec<EarlierMessage>, ApiError> {
    let list = list.as_array().ok_or_else(|| ApiError::in_field("messages", "must be a list"))?;
    list.iter()
        .enumerate()
        .filter(|(_, written)| !matches!(written["role"].as_str(), Some("tool" | "function")))
        .map(|(index, written)| message(written, &format!("messages[{index}]")))
        .collect()
}

fn message(written: &Value, place: &str) -> Result<EarlierMessage, ApiError> {
    let refuse =
        |field: &str, complaint: &str| ApiError::in_field(&format!("{place}.{field}"), complaint);
    let role = match written["role"].as_str() {
        Some("system" | "developer") => Role::System,
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        _ => return Err(refuse("role", "must be system, developer, user or assistant")),
    };
    let content = match &written["content"] {
        Value::String(text) => Some(text.clone()),
        Value::Null if role == Role::Assistant => Some(String::new()),
        Value::Array(parts) => {
            let texts: Option<Vec<_>> = parts.iter().map(|part| part["text"].as_str()).collect();
            texts.map(|texts| texts.join("\n"))
        }
        _ => None,
    };
    let content = content.ok_or_else(|| {
        refuse("content", "must be text; pictures, sound and files are not taken")
    })?;
    // A model that is shown runner's warnings as its own words goes on to imitate them.
    let has_warnings = role == Role::Assistant && content.starts_with(WITH_WARNINGS);
    let content = match content.split_once("\n\n").filter(|_| has_warnings) {
        Some((_, answer)) => answer.to_owned(),
        None => content,
    };
    Ok(EarlierMessage { role, content })
}
