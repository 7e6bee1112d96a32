//! Failures, in the shape that OpenAI's clients read.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::host::Stop;
use crate::serve::STORE_AWAY;

pub(in crate::serve) struct ApiError {
    status: StatusCode,
    message: String,
    /// The field of the request that is at fault.
    param: Option<String>,
    /// A later try would go on with this one's run.
    is_resumable: bool,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), param: None, is_resumable: false }
    }

    /// `complaint` follows the field's name.
    pub(super) fn in_field(param: &str, complaint: &str) -> Self {
        Self {
            param: Some(param.into()),
            ..Self::new(StatusCode::BAD_REQUEST, format!("`{param}` {complaint}"))
        }
    }

    pub(super) fn resumable_if(self, has_other_copies: bool) -> Self {
        let is_resumable = has_other_copies && self.status == StatusCode::SERVICE_UNAVAILABLE;
        Self { is_resumable, ..self }
    }

    pub(super) fn body(&self) -> Value {
        let kind = match self.status {
            StatusCode::UNAUTHORIZED => "authentication_error",
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            status if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        json!({"error": {"message": self.message, "type": kind, "param": self.param, "code": null}})
    }
}

/// For what keeps a run from starting.
impl From<Stop> for ApiError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::InUse(_) => {
                Self::new(StatusCode::CONFLICT, "another request is going on with this run")
            }
            _ => Self::new(StatusCode::SERVICE_UNAVAILABLE, STORE_AWAY),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        // OpenAI's clients would else send the request again, and the team's tools would run twice.
        let would_repeat = self.status.is_server_error() && !self.is_resumable;
        let no_retry = would_repeat.then_some([("x-should-retry", "false")]);
        (self.status, no_retry, Json(self.body())).into_response()
    }
}
