//! A run's ending, as a completion.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{ApiError, question};
use crate::host::{Status, Stop, Usage};
use crate::report::answer_text;
use crate::serve::ending::Ending;

/// The fields that a whole completion and each of its chunks have.
pub(super) struct CompletionFrame {
    run: String,
    model: String,
    created: i64,
}

pub(super) struct Said {
    pub text: String,
    usage: Usage,
    /// How the run ended, for a client that knows of runner.
    pub details: Value,
}

impl Said {
    pub fn plain(text: String) -> Self {
        Self { text, usage: Usage::default(), details: Value::Null }
    }

    pub fn usage(&self) -> Value {
        json!({
            "prompt_tokens": self.usage.prompt_tokens,
            "completion_tokens": self.usage.completion_tokens,
            "total_tokens": self.usage.tokens(),
        })
    }
}

impl CompletionFrame {
    pub fn new(run: String, model: &str) -> Self {
        Self { run, model: model.into(), created: jiff::Timestamp::now().as_second() }
    }

    /// A chat window shows no exit code, so whatever is amiss stands in the text, before the answer.
    pub fn said_by(&self, ending: Ending) -> Result<Said, ApiError> {
        let answer = answer_text(&ending.outcome.answer).trim_end().to_owned();
        let remarks = ending.remarks().unwrap_or_default();
        let text = match (ending.outcome.status, &ending.question) {
            (_, Some(open)) => question::put(open, &self.run),
            (Status::Answered, _) if remarks.is_empty() => answer,
            (Status::Answered | Status::Incomplete | Status::Flagged, _) => {
                format!("{remarks}\n\n{answer}").trim_end().to_owned()
            }
            _ if matches!(ending.outcome.stop, Some(Stop::TooLong(_))) => {
                return Err(ApiError::new(StatusCode::BAD_REQUEST, remarks));
            }
            (Status::ServerFailed, _) => {
                return Err(ApiError::new(StatusCode::BAD_GATEWAY, remarks));
            }
            (Status::Interrupted, _) => {
                return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, remarks));
            }
            _ => return Err(ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, remarks)),
        };
        Ok(Said { text, usage: ending.outcome.usage, details: ending.details().collect() })
    }

    pub fn whole(&self, said: &Said) -> Value {
        let message = json!({"role": "assistant", "content": said.text});
        let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
        let mut whole = self.object("chat.completion", vec![choice]);
        (whole["usage"], whole["runner"]) = (said.usage(), said.details.clone());
        whole
    }

    pub fn chunk(&self, delta: &Value, finish_reason: Option<&str>) -> Value {
        self.chunk_of(vec![json!({"index": 0, "delta": delta, "finish_reason": finish_reason})])
    }

    pub fn chunk_of(&self, choices: Vec<Value>) -> Value {
        self.object("chat.completion.chunk", choices)
    }

    fn object(&self, kind: &str, choices: Vec<Value>) -> Value {
        let Self { run, model, created } = self;
        let id = format!("chatcmpl-{run}");
        json!({"id": id, "object": kind, "created": created, "model": model, "choices": Value::Array(choices)})
    }
}
