//! What each refusal means. Servers word the same thing in many ways and send it under many
//! statuses, so both count.

use super::{Quirk, ServerError};
use crate::model::Feature;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::live::model) enum Meaning {
    /// The same request may pass the next time.
    Passing,
    /// It will pass once the model is loaded.
    Loading,
    RateLimit,
    Overflow,
    CapTooHigh,
    /// The flow has to ask without this.
    Unsupported(Feature),
    /// The same request has to be spelt in another way.
    Misspelt(Quirk),
    /// A tool's parameters are refused even in their plainest form.
    BadTool,
    /// Sending it again would not help. The text is the cure.
    Lasting(Blame, &'static str),
}

/// Which other requests would fail too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::live::model) enum Blame {
    /// None: the server objects to what this one says.
    Request,
    /// None: this one is too long, however it is cut.
    Length,
    /// All.
    Server,
    Unknown,
}

#[derive(Clone, Copy)]
enum Statuses {
    Any,
    Among(&'static [u16]),
    /// Those of a failure on the server's side, also in the middle of a reply.
    Faults,
}

#[derive(Clone, Copy)]
enum Words {
    Whatever,
    Say(&'static [&'static str]),
    /// A part of the request. An error may go on to quote all the others, so among such rows the
    /// one whose words come first wins.
    Name(&'static [&'static str]),
}

const BAD_REQUEST: Statuses = Statuses::Among(&[400, 422]);

const NO_QUOTA: &[&str] = &["insufficient_quota", "perday", "credit balance is too low"];
const RETRY_LATER: &[&str] =
    &["retrydelay", "retry in ", "try again in ", "per minute", "perminute"];
const FILTER: &[&str] = &["content_filter", "content management policy"];
const WRONG_KEY: &[&str] = &["invalid_api_key", "incorrect api key", "invalid api key"];
const NO_MODEL: &[&str] = &[
    "model_not_found",
    "no models loaded",
    "deploymentnotfound",
    "invalid model",
    "unknown model",
];
const NO_EFFORT: &[&str] = &["tools with reasoning_effort", "reasoning_effort to 'none'"];
const NO_TOOLS: &[&str] = &[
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
const ONE_CALL: &[&str] = &[
    "single tool-call",
    "single tool call",
    "one tool call",
    "one tool-call",
    "multiple tool calls",
];
const OVERFLOW: &[&str] = &[
    "context length",
    "context_length_exceeded",
    "context size",
    "exceed_context_size",
    "context window",
    "context limit",
    "tokens to keep",
    "input tokens exceed",
    "prompt is too long",
    "`inputs` tokens",
    "kv cache",
    "memory slot",
    // Ollama has cut the user's message away, and Qwen's template misses it.
    "no user query found",
];
const BAD_SAMPLE: &[&str] =
    &["error parsing tool call", "failed to parse input", "does not match the expected", "crashed"];
const CAP: &[&str] = &["max_tokens", "max_completion_tokens"];
const CAP_REACHED: &[&str] = &["could not finish the message", "output limit was reached"];
const CAP_NAME: &[&str] = &["parameter: 'max_", "_tokens' is not supported"];
const SCHEMA: &[&str] =
    &["response_format", "json_schema", "json schema", "structured output", "grammar", "guided"];
const BAD_SCHEMA: &[&str] = &[
    "invalid schema",
    "invalid json schema",
    "schema must",
    "schema conversion failed",
    "failed to parse grammar",
    "unsupported keyword",
    "features not supported",
];
const PARAMETERS: &[&str] =
    &["schema", "grammar", "function.parameters", "function_declarations", "tools[", "$ref"];
const CALL_ID: &[&str] = &["tool call id", "tool_call_id", "tool_use.id", "].id", "length 9"];
const WANTS_REASONING: &[&str] = &[
    "must be passed back",
    "reasoning_content is missing",
    "missing `reasoning_content`",
    "missing reasoning_content",
];
const PROVIDER_FIELDS: &[&str] = &["reasoning", "thinking", "extra_content", "provider_specific"];
const ROLES: &[&str] = &["must alternate", "should alternate", "unexpected role", "consecutive"];
const USER_FIRST: &[&str] = &["first message must", "start with a user", "begin with a user"];
const SYSTEM: &[&str] = &["system role", "only user and assistant", "does not support 'system'"];
const TEMPLATE: &[&str] = &["jinja", "error rendering prompt", "chat template", "template: :"];

const QUOTA_CURE: &str = "the account has no quota left: check its plan and billing";
const FILTER_CURE: &str = "the server's content filter stopped it: reword the task or the \
    instructions, or change the filter";
const KEY_CURE: &str = "check `api_key`, and that the key may use this model";
const PATH_CURE: &str = "check `base_url`: it usually ends in /v1";
const LOAD_CURE: &str = "load the model by hand to see why it fails; it may need more memory";
const MODEL_CURE: &str = "set `model` to a name that the server lists, and load that model";
const TOOLS_CURE: &str = "use a model that can call tools, and turn tool calls on in the server";
const CAP_CURE: &str =
    "the reply did not end within `max_tokens`, which reasoning counts against; raise it";
const NO_PLAINER_FORM: &str =
    "runner has no plainer form of this request; check the model's settings and its chat template";
const TEMPLATE_CURE: &str = "the model's chat template cannot render this request: update the \
    template on the server, or use another model";
const GENERAL_CURE: &str =
    "the server's log may say more; check the model's settings in the workflow";

/// The first row that matches, and that there is a way to act on, gives the meaning.
#[rustfmt::skip]
const TABLE: &[(Statuses, Words, Meaning)] = {
    use Meaning::*;
    use Statuses::*;
    use Words::*;
    &[
        // A server that is busy or away has not judged the request, whatever it quotes of it.
        (Among(&[503]), Say(&["loading model", "is loading"]), Loading),
        (Among(&[408, 502, 503, 504, 529]), Whatever, Passing),

        (Among(&[413, 429]), Say(&["request too large"]), CapTooHigh),
        (Among(&[413, 429]), Say(&["request too large"]), Overflow),
        (Any, Say(NO_QUOTA), Lasting(Blame::Server, QUOTA_CURE)),
        (Among(&[429]), Say(RETRY_LATER), RateLimit),
        (Any, Say(&["exceeded your current quota"]), Lasting(Blame::Server, QUOTA_CURE)),
        (Among(&[429]), Whatever, RateLimit),
        (Among(&[402]), Whatever, Lasting(Blame::Server, QUOTA_CURE)),

        (Any, Say(FILTER), Lasting(Blame::Request, FILTER_CURE)),
        (Any, Say(WRONG_KEY), Lasting(Blame::Server, KEY_CURE)),
        (Any, Say(&["unexpected endpoint"]), Lasting(Blame::Server, PATH_CURE)),
        (Any, Say(&["failed to load model"]), Lasting(Blame::Server, LOAD_CURE)),
        (Any, Say(NO_MODEL), Lasting(Blame::Server, MODEL_CURE)),

        (Any, Say(NO_EFFORT), Unsupported(Feature::ReasoningBesideTools)),
        (Any, Say(ONE_CALL), Misspelt(Quirk::OneCallAMessage)),
        (Any, Say(NO_TOOLS), Unsupported(Feature::Tools)),
        (Any, Say(NO_TOOLS), Lasting(Blame::Server, TOOLS_CURE)),
        (Among(&[401]), Whatever, Lasting(Blame::Server, KEY_CURE)),
        (Among(&[403]), Whatever, Lasting(Blame::Unknown, KEY_CURE)),

        (Any, Say(CAP_REACHED), Lasting(Blame::Request, CAP_CURE)),
        (Any, Say(OVERFLOW), Overflow),
        (Any, Say(BAD_SAMPLE), Passing),
        (Any, Say(WANTS_REASONING), Unsupported(Feature::ForgottenReasoning)),
        (Any, Say(WANTS_REASONING), Misspelt(Quirk::ReasoningBesideEveryCall)),

        (Any, Say(BAD_SCHEMA), Unsupported(Feature::ThisSchema)),

        (BAD_REQUEST, Name(CAP), CapTooHigh),
        (BAD_REQUEST, Name(CAP), Misspelt(Quirk::OtherCapName)),
        (Any, Name(CAP_NAME), Misspelt(Quirk::OtherCapName)),
        (Any, Name(&["stream_options"]), Misspelt(Quirk::NoStreamOptions)),
        (Any, Name(SCHEMA), Unsupported(Feature::Schema)),
        (Any, Name(PARAMETERS), Unsupported(Feature::RichParameters)),
        (Any, Name(PARAMETERS), BadTool),
        (Any, Name(&["tool_choice", "tool choice"]), Unsupported(Feature::RequiredTool)),
        (Any, Name(CALL_ID), Misspelt(Quirk::ShortCallIds)),
        (BAD_REQUEST, Name(PROVIDER_FIELDS), Misspelt(Quirk::NoProviderFields)),
        (Any, Name(ROLES), Unsupported(Feature::RepeatedRole)),
        (Any, Name(ROLES), Unsupported(Feature::OpeningReply)),
        (Any, Name(USER_FIRST), Unsupported(Feature::OpeningReply)),
        (Any, Name(SYSTEM), Unsupported(Feature::SystemMessage)),
        (Any, Say(ROLES), Lasting(Blame::Unknown, NO_PLAINER_FORM)),
        (Any, Say(SYSTEM), Lasting(Blame::Unknown, NO_PLAINER_FORM)),
        (Any, Say(TEMPLATE), Unsupported(Feature::RichParameters)),
        (Any, Say(TEMPLATE), Lasting(Blame::Unknown, TEMPLATE_CURE)),

        // The words say nothing that is known, so the status has to.
        (Among(&[404]), Say(&["model"]), Lasting(Blame::Server, MODEL_CURE)),
        (Among(&[404, 405]), Whatever, Lasting(Blame::Unknown, PATH_CURE)),
        (Among(&[413]), Whatever, Overflow),
        (Among(&[400, 422, 501]), Whatever, Unsupported(Feature::Schema)),
        (Among(&[400, 422, 501]), Whatever, Unsupported(Feature::RequiredTool)),
        (BAD_REQUEST, Whatever, Unsupported(Feature::RichParameters)),
        (Among(&[409]), Whatever, Passing),
        (Faults, Whatever, Passing),
    ]
};

impl ServerError {
    /// `applies` tells whether a meaning can be acted on, as dropping a schema cannot be for a
    /// request that has none.
    pub fn meaning(&self, applies: impl Fn(Meaning) -> bool) -> Meaning {
        let mut rows = TABLE.iter().filter_map(|&(statuses, words, meaning)| {
            let named_at = match words {
                _ if !statuses.has(self.status) => return None,
                Words::Whatever => None,
                Words::Say(phrases) => self.position_of(phrases).map(|_| None)?,
                Words::Name(phrases) => Some(self.position_of(phrases)?),
            };
            applies(meaning).then_some((named_at, meaning))
        });
        let row = match rows.next() {
            Some(first @ (Some(_), _)) => {
                let named = rows.filter(|(named_at, _)| named_at.is_some());
                [first].into_iter().chain(named).min_by_key(|(named_at, _)| *named_at)
            }
            other => other,
        };
        row.map_or(Meaning::Lasting(Blame::Unknown, GENERAL_CURE), |(_, meaning)| meaning)
    }
}

impl Statuses {
    fn has(self, status: u16) -> bool {
        match self {
            Self::Any => true,
            Self::Among(statuses) => statuses.contains(&status),
            Self::Faults => matches!(status, 200..300 | 500..),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_counts_as_well_as_the_words() {
        let applies = |meaning| !matches!(meaning, Meaning::CapTooHigh);
        let quota = Meaning::Lasting(Blame::Server, QUOTA_CURE);
        for (status, words, meaning) in [
            (400, "unknown field max_tokens", Meaning::Misspelt(Quirk::OtherCapName)),
            (500, "it broke; the request had max_tokens", Meaning::Passing),
            (503, "busy; the request had response_format, context length", Meaning::Passing),
            (429, "You exceeded your current quota. Please retry in 3s.", Meaning::RateLimit),
            (429, "You exceeded your current quota.", quota),
            (429, "GenerateRequestsPerDayPerProject. Please retry in 3s.", quota),
            (400, "no stream_options; got max_tokens", Meaning::Misspelt(Quirk::NoStreamOptions)),
            (500, "error parsing tool call: raw='{'", Meaning::Passing),
            (
                500,
                "Jinja Exception: roles must alternate",
                Meaning::Unsupported(Feature::RepeatedRole),
            ),
        ] {
            assert_eq!(ServerError::new(status, words).meaning(applies), meaning, "{words}");
        }
    }
}
