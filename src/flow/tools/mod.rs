//! Tools: which are on offer, and what comes of calling one.

mod action;
mod built_in;
mod call;
mod delegate;
mod execute;
mod lookup;
mod nested;
mod offer;
mod parts;
mod quotable;
mod terms;
mod tool_use;

use std::time::Duration;

use crate::workflow::FactRule;
pub(super) use call::{call_tool, complete_arguments, report};
pub(super) use offer::{Listings, Offered, Origin, describe, offer, offer_one};
pub(super) use parts::argv;
pub(super) use tool_use::{Cause, Failure, FailureKind, Found, FoundIn, ToolResult, ToolUse};

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy)]
pub(super) enum Caller<'c> {
    Agent {
        name: &'c str,
        /// The facts that hold in its turn.
        facts: &'c [&'c FactRule],
        /// Its models can be shown pictures.
        sees: bool,
    },
    /// Takes the result whole or not at all.
    Step,
}

impl<'c> Caller<'c> {
    fn is_step(self) -> bool {
        matches!(self, Self::Step)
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
