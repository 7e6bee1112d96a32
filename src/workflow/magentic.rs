//! The settings of a Magentic flow.

use serde_json::Value;

use super::{FactRule, Prompts, Template};

pub(crate) const LEDGER_FIELDS: [&str; 5] = [
    "is_request_satisfied",
    "is_in_loop",
    "is_progress_being_made",
    "next_speaker",
    "instruction_or_question",
];
pub(super) const LEDGER_SCHEMA: &str = include_str!("../../schemas/progress_ledger.json");

/// What every template of a Magentic flow sees.
pub(crate) const MAGENTIC_NAMES: &[&str] = &[
    "team",
    "facts",
    "missing_facts",
    "unavailable_facts",
    "fact_sheet",
    "plan",
    "ledger",
    "round",
    "stalls",
    "resets",
    "rounds_since_new_fact",
];

pub(crate) struct Magentic {
    pub manager: String,
    pub participants: Vec<String>,
    pub plan_review: bool,
    pub auto_approve: bool,
    pub trace_ledger: bool,
    pub facts: Vec<FactRule>,
    /// `None` if the author has left it to the default.
    pub gather: Option<Gather>,
    pub finish_when: Option<Template>,
    pub prompts: Prompts,
    /// With the participants as the choices for the next speaker.
    pub ledger_schema: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gather {
    Managed,
    First,
}
