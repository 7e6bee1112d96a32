//! Who approved a tool's call. A yes that only a journal holds lets nothing run.

use std::collections::HashMap;

use crate::host::EffectId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Approver {
    Person,
    Journal,
}

/// By the path of the tool, whose question is `PATH/question#1` and whose call is `PATH/call#1`.
#[derive(Default)]
pub(super) struct Approvals(HashMap<String, Approver>);

impl Approvals {
    pub fn note(&mut self, question: &EffectId, approver: Approver) {
        self.0.insert(tool_path(question).to_owned(), approver);
    }

    /// A workflow that is a tool makes its calls under `PATH()`.
    pub fn of(&self, call: &EffectId) -> Option<Approver> {
        let mut outer = call.0.match_indices("()").filter_map(|(at, _)| self.0.get(&call.0[..at]));
        let own = self.0.get(tool_path(call));
        own.or_else(|| outer.find(|approver| **approver == Approver::Journal)).copied()
    }
}

fn tool_path(id: &EffectId) -> &str {
    id.0.rsplit_once('/').map_or("", |(path, _)| path)
}
