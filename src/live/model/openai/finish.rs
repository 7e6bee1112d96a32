//! What a `finish_reason` says. Only a known good one, or none, is a whole reply.

use serde_json::Value;

use crate::text::{json, names};

const WHOLE: &[&str] = &[
    "",
    "stop",
    "stopsequence",
    "stopword",
    "stopstringfound",
    "eos",
    "eostoken",
    "eosfound",
    "end",
    "endturn",
    "endofturn",
    "complete",
    "completed",
    "finished",
    "done",
    "toolcall",
    "toolcalls",
    "tooluse",
    "functioncall",
];
const FILTERED: &[&str] = &[
    "filter",
    "safety",
    "recitation",
    "prohibited",
    "blocklist",
    "sensitive",
    "refusal",
    "guardrail",
];

#[derive(PartialEq)]
pub(super) enum Finish {
    Whole,
    /// The output cap or the window.
    OutOfRoom,
    Filtered,
    Interrupted,
}

impl Finish {
    pub fn of(reason: &Value) -> Self {
        let reason = names::letters(&json::text_of(reason));
        if WHOLE.contains(&reason.as_str()) {
            Self::Whole
        } else if ["length", "max", "window"].iter().any(|word| reason.contains(word)) {
            Self::OutOfRoom
        } else if FILTERED.iter().any(|word| reason.contains(word)) {
            Self::Filtered
        } else {
            Self::Interrupted
        }
    }
}
