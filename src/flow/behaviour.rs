//! Behaviour versions. A journal replays only if the run sends and decides what it did when it was
//! recorded, so each change to that is named here, with the version that brought it.

use std::fmt;

/// The rules that one run follows. One number serves a whole release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Behaviour(u32);

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// A schema is described in the prompt even when the server enforces it.
    SchemaInPrompt,
    /// A value that fails its schema is explained in runner's words, and not the validator's.
    OwnSchemaErrors,
    /// A model that skips or garbles a call is asked for its calls under a schema.
    CallsUnderSchema,
    /// An answer is held against its sources, and needs a result if any tool was called.
    Grounding,
    /// A blank result is no fact, a quote is a whole number in any spelling of its unit, and a
    /// miss concerns only its own tool.
    StrictFacts,
    /// A team leaves out the calls whose replies would change nothing.
    LeanTeam,
    /// A condition that reads a failed answer does not hold.
    GuardsFailClosed,
    /// Text that a model never read makes the run fall short.
    UnreadText,
    /// An MCP server's tools whose names become the same for a model are numbered.
    NumberedTools,
    /// An event names the calls of a turn that failed. A resumed run counts its events.
    FailedTurnEvent,
    /// `after` rules also follow a tool that a step calls.
    RulesAfterSteps,
    /// In a chat, a team is told the earlier turns, and each reply has its own warnings.
    Conversations,
}

impl Change {
    fn since(self) -> u32 {
        match self {
            Self::SchemaInPrompt
            | Self::OwnSchemaErrors
            | Self::CallsUnderSchema
            | Self::Grounding
            | Self::StrictFacts
            | Self::LeanTeam
            | Self::GuardsFailClosed
            | Self::UnreadText
            | Self::NumberedTools
            | Self::FailedTurnEvent
            | Self::RulesAfterSteps
            | Self::Conversations => 2,
        }
    }
}

impl Behaviour {
    pub const LATEST: Self = Self(2);

    /// `None` if this runner does not know it.
    pub fn numbered(number: u32) -> Option<Self> {
        (1..=Self::LATEST.0).contains(&number).then_some(Self(number))
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub(super) fn has(self, change: Change) -> bool {
        self.0 >= change.since()
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
