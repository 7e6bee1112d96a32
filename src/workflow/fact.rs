//! A tool's result that a turn or a team must have before it answers.

use regex::Regex;

use super::Template;

pub(crate) struct FactRule {
    pub name: String,
    pub tool: String,
    pub required: bool,
    pub quote: Option<Regex>,
    /// A condition on `args` and `result`. A call that fails it has not given the fact.
    pub when: Option<Template>,
    /// In a Magentic team, the participants that have the tool, and never empty. Empty elsewhere.
    pub owners: Vec<String>,
}
