//! What a server's error means. It goes by the words, because statuses and shapes vary by release.

use serde_json::Value;

use super::finish::Finish;
use super::response::{finish_reason, message_of};
use crate::model::{Feature, Request, ToolChoice};
use crate::text::cut_middle;
use crate::text::json::{count, text_of};

#[derive(Debug, PartialEq)]
pub(in crate::live::model) enum Rejection {
    /// Worth sending again as it is.
    Passing,
    Overflow {
        window: Option<u64>,
        prompt: Option<u64>,
    },
    Unsupported(Feature),
    CapName,
    StreamOptions,
    /// The request is bad, and the words do not say whether every other would be.
    Unexplained,
    Lasting {
        cure: &'static str,
    },
}

impl Rejection {
    pub const TOOLS_CURE: &str =
        "use a model that can call tools, and turn tool calls on in the server";
    pub const GENERAL_CURE: &str =
        "the server's log may say more; check the model's settings in the workflow";
}

#[derive(Debug)]
pub(in crate::live::model) struct ServerError {
    pub status: u16,
    pub message: String,
    /// The whole error in lower case, since the telling part may be a code or a nested field.
    detail: String,
}

const OVERFLOW: &[&str] = &[
    "context length",
    "context_length_exceeded",
    "context size",
    "exceed_context_size",
    "context window",
    "tokens to keep",
    "input tokens exceed",
    "prompt is too long",
];
const BAD_SAMPLE: &[&str] =
    &["error parsing tool call", "failed to parse input", "does not match the expected", "crashed"];
const SCHEMA: &[&str] =
    &["response_format", "json_schema", "json schema", "structured output", "grammar", "guided"];
const ROLES: &[&str] = &["must alternate", "should alternate", "unexpected role", "consecutive"];
const SYSTEM: &[&str] = &["system role", "only user and assistant", "does not support 'system'"];
const TOOLS: &[&str] = &[
    "--jinja",
    "--enable-auto-tool-choice",
    "not support tools",
    "not support tool call",
    "not support function call",
    "support tool use",
    "tools are not supported",
    "tools is not supported",
    "tool use is not supported",
    "calling is not supported",
    "calling is not enabled",
];
const FILTER: &[&str] = &["content_filter", "content management policy"];
const KEY_CURE: &str = "check `api_key`, and that the key may use this model";
const PATH_CURE: &str = "check `base_url`: it usually ends in /v1";
const LASTING: &[(&[&str], &str)] = &[
    (
        &["insufficient_quota", "exceeded your current quota"],
        "the account has no quota left: check its plan and billing",
    ),
    (
        FILTER,
        "the server's content filter stopped it: reword the task or the instructions, or change the filter",
    ),
    (&["invalid_api_key", "incorrect api key", "invalid api key"], KEY_CURE),
    (&["unexpected endpoint"], PATH_CURE),
    (
        &["failed to load model"],
        "load the model by hand to see why it fails; it may need more memory",
    ),
    (
        &[
            "model_not_found",
            "no models loaded",
            "deploymentnotfound",
            "invalid model",
            "unknown model",
        ],
        MODEL_CURE,
    ),
];
const MODEL_CURE: &str = "set `model` to a name that the server lists, and load that model";
const TEMPLATE: &[&str] = &["jinja", "error rendering prompt", "chat template"];

impl ServerError {
    pub fn new(status: u16, body: &str) -> Self {
        let value = serde_json::from_str(body).unwrap_or(Value::Null);
        let value = value.get(0).unwrap_or(&value);
        let places =
            [&value["error"]["message"], &value["error"], &value["message"], &value["detail"]];
        let said = places.into_iter().map(text_of).find(|text| !text.is_empty());
        // An error inside a 200 may state the status that it would have had.
        let stated = count(&value["error"]["code"]).or(count(&value["code"]));
        let stated = stated.filter(|code| status < 300 && (400..600).contains(code));
        Self {
            status: stated.map_or(status, |code| code as u16),
            message: cut_middle(said.as_deref().unwrap_or(body).trim(), 2000),
            detail: body.to_lowercase().replace("\\\"", "\""),
        }
    }

    /// The error that a body or a chunk holds although its status said success.
    pub fn inside(body: &Value) -> Option<Self> {
        let states_error = match &body["error"] {
            Value::Null | Value::Bool(false) => body["object"] == "error",
            Value::String(text) => !text.is_empty(),
            Value::Object(fields) => fields.values().any(|value| !value.is_null() && value != ""),
            Value::Array(items) => !items.is_empty(),
            _ => true,
        };
        states_error.then(|| Self::new(200, &body.to_string()))
    }

    /// The error that a whole response amounts to, by the way it ended.
    pub fn at_end(response: &Value) -> Option<Self> {
        let ended = format!("the reply ended with finish_reason {}", finish_reason(response));
        let refusal = message_of(response)["refusal"].as_str().unwrap_or_default();
        let words = match Finish::of(response) {
            _ if !refusal.is_empty() => format!("the model refused (content_filter): {refusal}"),
            Finish::Whole | Finish::OutOfRoom => return None,
            Finish::Filtered if ended.contains("content_filter") => ended,
            Finish::Filtered => format!("{ended} (content_filter)"),
            Finish::Interrupted => ended,
        };
        Some(Self::new(200, &words))
    }

    pub fn classify(&self, request: &Request) -> Rejection {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| self.detail.contains(phrase));
        let lasting = |cure| Rejection::Lasting { cure };
        let has_schema = request.schema.is_some();
        let requires_tool = request.tool_choice == Some(ToolChoice::Required);
        // An error may go on to quote the whole request, so what it names first is its subject.
        let first =
            |phrases: &[&str]| phrases.iter().filter_map(|phrase| self.detail.find(phrase)).min();
        let other = first(&[SCHEMA, ROLES, SYSTEM, &["tool_choice", "stream_options"]].concat());
        let is_about_cap = first(&["max_tokens", "max_completion_tokens"])
            .is_some_and(|cap| other.is_none_or(|other| cap < other));
        if let Some((_, cure)) = LASTING.iter().find(|(phrases, _)| says(phrases)) {
            return lasting(cure);
        }
        match self.status {
            _ if says(TOOLS) => Rejection::Unsupported(Feature::Tools),
            401 | 403 => lasting(KEY_CURE),
            429 => Rejection::Passing,
            _ if says(OVERFLOW) => self.overflow(),
            _ if says(BAD_SAMPLE) => Rejection::Passing,
            _ if is_about_cap && !says(&["too large", "at most"]) => Rejection::CapName,
            _ if first(&["stream_options"]).is_some_and(|at| Some(at) == other) => {
                Rejection::StreamOptions
            }
            _ if has_schema && says(SCHEMA) => Rejection::Unsupported(Feature::Schema),
            _ if requires_tool && says(&["tool_choice", "tool choice"]) => {
                Rejection::Unsupported(Feature::RequiredTool)
            }
            _ if says(ROLES) => Rejection::Unsupported(Feature::RepeatedRole),
            _ if says(SYSTEM) => Rejection::Unsupported(Feature::SystemMessage),
            _ if says(TEMPLATE) => lasting(
                "the model's chat template cannot render this request: update the template on the \
                 server, or use another model",
            ),
            404 if says(&["model"]) => lasting(MODEL_CURE),
            300..=399 | 404 | 405 => lasting(PATH_CURE),
            413 => self.overflow(),
            400 | 422 | 501 if has_schema => Rejection::Unsupported(Feature::Schema),
            400 | 422 | 501 if requires_tool => Rejection::Unsupported(Feature::RequiredTool),
            400 | 422 => Rejection::Unexplained,
            200..=299 | 408 | 409 | 500.. => Rejection::Passing,
            _ => lasting(Rejection::GENERAL_CURE),
        }
    }

    /// Whether the server objects to what this request says, and would take another.
    pub fn is_about_content(&self) -> bool {
        self.status == 413
            || OVERFLOW.iter().chain(FILTER).any(|phrase| self.detail.contains(phrase))
    }

    fn overflow(&self) -> Rejection {
        let number_after = |leads: &[&str]| {
            let mut rests = leads.iter().flat_map(|lead| self.detail.split(lead).skip(1));
            rests.find_map(|rest| {
                let digits = rest.trim_start().chars().filter(|c| *c != ',');
                let number = digits.take_while(char::is_ascii_digit).collect::<String>().parse();
                number.ok().filter(|number| *number > 0)
            })
        };
        Rejection::Overflow {
            window: number_after(&[
                "\"n_ctx\":",
                "n_ctx:",
                "context size (",
                "context length is",
                "context length of only",
                "context length of",
                "only supports",
                "configured limit of",
            ]),
            prompt: number_after(&[
                "\"n_prompt_tokens\":",
                "request (",
                "input has",
                "keep the first",
                "resulted in",
                "contains at least",
                "prompt contains",
                "tokens (",
            ]),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn classify(status: u16, message: &str) -> Rejection {
        let request = serde_json::from_value(json!({"model": "m", "messages": []})).unwrap();
        ServerError::new(status, &json!({"error": message}).to_string()).classify(&request)
    }

    #[test]
    fn overflow_gives_both_sizes_in_every_wording() {
        for message in [
            r#"Engine protocol predict request returned 400: {"error":{"type":"exceed_context_size_error","n_prompt_tokens":5000,"n_ctx":4096}}"#,
            "Input does not fit in context length. The input has 5000 tokens, but the context length only supports 4096 tokens.",
            "Trying to keep the first 5000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens",
            "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it",
            "This model's maximum context length is 4096 tokens. However, you requested 7000 tokens (5000 in the messages, 2000 in the completion).",
            "This model's maximum context length is 4,096 tokens. However, you requested 9 output tokens and your prompt contains at least 5000 input tokens",
            "Input tokens exceed the configured limit of 4096 tokens. Your messages resulted in 5000 tokens.",
        ] {
            let expected = Rejection::Overflow { window: Some(4096), prompt: Some(5000) };
            assert_eq!(classify(400, message), expected, "{message}");
        }
        let silent = Rejection::Overflow { window: None, prompt: None };
        assert_eq!(classify(500, "Context size has been exceeded"), silent);
    }

    #[test]
    fn a_500_is_retried_unless_it_will_repeat() {
        assert_eq!(classify(500, "error parsing tool call: raw='{'"), Rejection::Passing);
        assert!(matches!(classify(500, "Jinja Exception: no"), Rejection::Lasting { .. }));
        assert_eq!(
            classify(500, "Jinja Exception: conversation roles must alternate"),
            Rejection::Unsupported(Feature::RepeatedRole)
        );
    }
}
