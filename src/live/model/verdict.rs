//! What becomes of a call that is not sent again as it is: a result that the flow can react to, or
//! a failure with its cure.

use super::openai::{self, Blame, Dialect, Meaning, ServerError};
use crate::host::{Chat, Output};

/// Halving a lower cap than this frees too little to be the cure.
const LEAST_CAP_TO_HALVE: u64 = 1024;
const MOST_TOOLS_NAMED: usize = 20;

pub(super) struct Failure {
    pub why: String,
    pub blame: Blame,
}

impl Failure {
    pub fn new(blame: Blame, what: &str, cure: &str) -> Self {
        Self { why: format!("{what}\n{cure}"), blame }
    }
}

/// Whether there is a way to act on `meaning`, for a call that was sent in `dialect`.
pub(super) fn applies(
    meaning: Meaning,
    error: &ServerError,
    chat: &Chat,
    dialect: &Dialect,
) -> bool {
    let body = |dialect| openai::request_body(&chat.request, &chat.endpoint, dialect);
    match meaning {
        Meaning::Unsupported(feature) => chat.can_drop.contains(&feature),
        Meaning::Misspelt(quirk) => body(&(dialect | &Dialect::from([quirk]))) != body(dialect),
        Meaning::CapTooHigh => chat.can_shrink && error.highest_cap(cap_of(chat)).is_some(),
        Meaning::BadTool => chat.request.tools.iter().any(|tool| tool.takes_arguments()),
        Meaning::Passing
        | Meaning::Loading
        | Meaning::RateLimit
        | Meaning::Overflow
        | Meaning::Lasting(..) => true,
    }
}

pub(super) fn said(error: &ServerError) -> String {
    format!("{} (HTTP {})", error.message, error.status)
}

/// Slots that share a window fail together, and their server has no one size to state.
pub(super) fn may_be_shared(overflow: &ServerError) -> bool {
    overflow.status != 413 && overflow.stated_window().or(overflow.stated_prompt(0)).is_none()
}

pub(super) fn cap_too_high(error: ServerError, chat: &Chat) -> Output {
    let cap = error.highest_cap(cap_of(chat));
    Output::Overflow { message: error.message, window: None, prompt: None, cap }
}

pub(super) fn overflow(error: ServerError, chat: &Chat) -> Result<Output, Failure> {
    let (cap, (estimate, known_window)) = (cap_of(chat), chat.sizes);
    let (window, prompt) = (error.stated_window(), error.stated_prompt(cap));
    if !chat.can_shrink {
        let cure = chat.request.too_long(prompt.unwrap_or(estimate), window.or(known_window));
        return Err(Failure::new(Blame::Length, &said(&error), &format!("the request {cure}")));
    }
    // With no window to go by, a request that is mostly its cap is too long because of that.
    let is_mostly_cap = window.or(known_window).is_none() && cap > estimate.max(LEAST_CAP_TO_HALVE);
    let cap = is_mostly_cap.then(|| (cap / 2).min(4 * LEAST_CAP_TO_HALVE));
    Ok(Output::Overflow { message: error.message, window, prompt, cap })
}

pub(super) fn bad_tool(error: &ServerError, chat: &Chat) -> Failure {
    let suspects = error.suspects(&chat.request.tools);
    let named = suspects[..suspects.len().min(MOST_TOOLS_NAMED)].join("`, `");
    let which = match suspects.len() {
        1 => format!("the tool `{named}`"),
        2..=MOST_TOOLS_NAMED => format!("one of the tools `{named}`"),
        count => format!("one of {count} tools, such as `{named}`"),
    };
    let cure = format!(
        "the server refuses the parameters of {which}, in their plainest form too; take it off \
         {}'s `tools`, or set the model's `tool_calls` to `schema`",
        chat.agent
    );
    Failure::new(Blame::Server, &said(error), &cure)
}

fn cap_of(chat: &Chat) -> u64 {
    chat.request.sampling.max_tokens.unwrap_or_default()
}
