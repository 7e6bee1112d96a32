//! Why a run could not go on.

use serde::{Deserialize, Serialize};

use super::Status;

const DOUBT: &str =
    "\na call that failed may have taken effect, so resume asks before it repeats it";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "cause", content = "message", rename_all = "snake_case")]
pub(crate) enum Stop {
    #[error("{0}")]
    Server(String),
    /// The server objected to what one request said.
    #[error("{0}")]
    Rejected(String),
    /// A `tool` step failed.
    #[error("{0}")]
    ToolFailed(String),
    /// Holds the question.
    #[error("a question is waiting, and there is no terminal and no --reply")]
    Waiting(String),
    #[error("interrupted")]
    Interrupted,
    /// One reply of a chat, which then goes on.
    #[error("the reply was cancelled")]
    Cancelled,
    #[error("{0}")]
    Diverged(String),
    /// A mistake in the arguments, the workflow or a journal.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Local(String),
}

impl Stop {
    pub fn tool_failed(tool: &str, why: &str) -> Self {
        Self::ToolFailed(format!("the tool `{tool}` failed: {why}"))
    }

    /// Whether a call that ended so may have taken effect without anybody having seen it end.
    pub fn leaves_doubt(&self) -> bool {
        match self {
            Self::Interrupted => true,
            Self::ToolFailed(why) => super::ended_unseen(why),
            Self::Server(why) | Self::Local(why) => why.ends_with(DOUBT),
            _ => false,
        }
    }

    /// The same stop, for a call that may have taken effect. `None` if it has no way to say so.
    pub fn leaving_doubt(self) -> Option<Self> {
        match self {
            _ if self.leaves_doubt() => Some(self),
            Self::Server(why) => Some(Self::Server(why + DOUBT)),
            Self::Local(why) => Some(Self::Local(why + DOUBT)),
            _ => None,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Server(_) | Self::Rejected(_) => Status::ServerFailed,
            Self::Waiting(_) => Status::Waiting,
            Self::Interrupted | Self::Cancelled => Status::Interrupted,
            Self::Diverged(_) => Status::Diverged,
            Self::Invalid(_) => Status::Invalid,
            Self::Local(_) | Self::ToolFailed(_) => Status::LocalFailure,
        }
    }
}
