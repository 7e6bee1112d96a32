//! Why a run could not go on.

use serde::{Deserialize, Serialize};

use super::Status;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "cause", content = "message", rename_all = "snake_case")]
pub(crate) enum Stop {
    #[error("{0}")]
    Server(String),
    /// The server objected to what one request said.
    #[error("{0}")]
    Rejected(String),
    /// What a request cannot do without is too long for the model's window.
    #[error("{0}")]
    TooLong(String),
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
    /// Another run has the journal, or has taken it over. So no journal holds this.
    #[error("{0}")]
    InUse(String),
    /// The database that holds the journals cannot be reached. No journal holds this either.
    #[error("{0}")]
    StoreAway(String),
    /// The call that this ended may have taken effect. The journal notes that, and passes on only
    /// the stop inside.
    #[error(transparent)]
    #[serde(skip)]
    InDoubt(Box<Stop>),
}

impl Stop {
    pub fn tool_failed(tool: &str, why: &str) -> Self {
        Self::ToolFailed(format!("the tool `{tool}` failed: {why}"))
    }

    /// Whether a call that ended so may have taken effect without anybody having seen it end.
    pub fn leaves_doubt(&self) -> bool {
        matches!(self, Self::Interrupted | Self::InDoubt(_))
    }

    pub fn in_doubt_if(self, may_have_acted: bool) -> Self {
        if may_have_acted && !self.leaves_doubt() { Self::InDoubt(Box::new(self)) } else { self }
    }

    pub fn without_doubt(self) -> Self {
        if let Self::InDoubt(stop) = self { *stop } else { self }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Server(_) | Self::Rejected(_) => Status::ServerFailed,
            Self::Waiting(_) => Status::Waiting,
            Self::Interrupted | Self::Cancelled => Status::Interrupted,
            Self::Diverged(_) => Status::Diverged,
            Self::Invalid(_) | Self::TooLong(_) | Self::InUse(_) => Status::Invalid,
            Self::Local(_) | Self::ToolFailed(_) | Self::StoreAway(_) => Status::LocalFailure,
            Self::InDoubt(stop) => stop.status(),
        }
    }
}
