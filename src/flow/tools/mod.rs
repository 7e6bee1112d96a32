//! Tools: which are on offer, and what comes of calling one.

mod action;
mod built_in;
mod call;
mod delegate;
mod execute;
mod lookup;
mod nature;
mod nested;
mod offer;
mod parts;
mod quotable;
mod source;
mod terms;
mod tool_use;
mod unfounded;

use crate::workflow::FactRule;
pub(super) use built_in::memory_file;
pub(super) use call::{call_tool, complete_arguments, report};
pub(super) use offer::{Listings, Offered, OwnedTool, describe, offer, offer_all, offer_one};
pub(super) use parts::argv;
pub(super) use quotable::passages_of;
pub(super) use tool_use::{Cause, FailureKind, Found, FoundIn, ToolFailure, ToolResult, ToolUse};

#[derive(Clone, Copy)]
pub(super) enum Caller<'c> {
    Agent {
        name: &'c str,
        /// The facts that hold in its turn.
        facts: &'c [&'c FactRule],
        /// Its models can be shown pictures.
        sees: bool,
        /// Its turn is checked, so it may not make up an id.
        is_checked: bool,
        /// runner makes the call for it, in case it is needed.
        is_runners: bool,
    },
    /// Takes the result whole or not at all.
    Step,
}

impl<'c> Caller<'c> {
    fn is_step(self) -> bool {
        matches!(self, Self::Step)
    }

    /// Whether a result that is too long is a failure, and is not cut.
    fn needs_all(self) -> bool {
        matches!(self, Self::Step | Self::Agent { is_runners: true, .. })
    }

    fn sees(self) -> bool {
        matches!(self, Self::Agent { sees: true, .. })
    }

    /// Empty for a step.
    fn agent(self) -> &'c str {
        match self {
            Self::Agent { name, .. } => name,
            Self::Step => "",
        }
    }
}
