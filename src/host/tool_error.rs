//! Why a tool's call failed.

use serde::{Deserialize, Serialize};

/// Made where the failure happens, since only that code knows how far the call got.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ToolError {
    pub kind: ToolErrorKind,
    /// Nobody saw the call end, so it may have taken effect. Resume asks before it repeats it.
    pub may_have_acted: bool,
    /// For the model and the person. No code reads it.
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ToolErrorKind {
    /// The call never began.
    NotRun,
    /// The tool took the call, and answered with an error.
    Rejected,
    /// A command ended with a code that is not among its `ok_exit_codes`.
    Exit {
        code: i32,
        /// It printed nothing, on stdout or on stderr.
        is_silent: bool,
    },
    /// The call went well, and what it gave cannot be read.
    Unreadable,
    TimedOut,
    /// The program was killed, or the connection lost, during the call.
    BrokeOff,
    /// Its journal does not say, or is of a later release.
    #[default]
    #[serde(other)]
    Unknown,
}

impl ToolError {
    pub fn new(kind: ToolErrorKind, message: impl ToString) -> Self {
        use ToolErrorKind::*;
        let may_have_acted = match kind {
            NotRun | Rejected | Exit { .. } | Unreadable => false,
            TimedOut | BrokeOff | Unknown => true,
        };
        Self { kind, may_have_acted, message: message.to_string() }
    }

    pub fn not_run(message: impl ToString) -> Self {
        Self::new(ToolErrorKind::NotRun, message)
    }

    pub fn rejected(message: impl ToString) -> Self {
        Self::new(ToolErrorKind::Rejected, message)
    }

    pub fn unreadable(message: impl ToString) -> Self {
        Self::new(ToolErrorKind::Unreadable, message)
    }

    pub fn broke_off(message: impl ToString) -> Self {
        Self::new(ToolErrorKind::BrokeOff, message)
    }

    /// A journal stores a failure's words as its result, so that is all that serializing gives.
    pub(super) fn words<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.message)
    }
}
