//! How a run ended.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Reuse, Stop};
use crate::text::values::MentionKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    #[default]
    Answered,
    LocalFailure,
    Invalid,
    Incomplete,
    ServerFailed,
    Diverged,
    Waiting,
    /// `fail_when` held.
    Flagged,
    Interrupted,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Answered => 0,
            Self::LocalFailure => 1,
            Self::Invalid => 2,
            Self::Incomplete => 3,
            Self::ServerFailed => 4,
            Self::Diverged => 5,
            Self::Waiting => 6,
            Self::Flagged => 7,
            Self::Interrupted => 130,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    /// Text, a parsed value under a schema, or null.
    pub answer: Value,
    pub warnings: Vec<String>,
    /// Those of the warnings that came from outside the flow, which a replay cannot find again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    pub state: Map<String, Value>,
    pub usage: Usage,
    /// The answer's values and names that no source has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsupported: Vec<Unsupported>,
    /// What was checked in the answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// A journal already holds them as events.
    #[serde(skip)]
    pub calls: Vec<CallSummary>,
    /// Each step that has an `id`, as templates see it.
    #[serde(skip)]
    pub steps: Map<String, Value>,
    /// The files that its file tools changed or made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<String>,
    /// Present for a rerun, whose `usage` counts the reused calls too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reuse: Option<Reuse>,
    /// A served task's caller has cancelled it, so a server that restarts leaves it alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
    /// Present if the run did not reach its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stop: Option<Stop>,
}

/// A value or a name in an answer that no source gave.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Unsupported {
    pub text: String,
    pub kind: MentionKind,
}

/// A value or a name in an answer, and what bears it out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub text: String,
    pub status: ClaimStatus,
    /// The tool whose result it rests on. `None` for the task, an input or the author's words.
    pub source: Option<String>,
    pub working: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClaimStatus {
    Quoted,
    Computed,
    OwnKnowledge,
    Unsupported,
}

/// One call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct CallSummary {
    /// `None` for a step.
    pub agent: Option<String>,
    pub tool: String,
    pub args: Value,
    pub ok: bool,
    /// The start and the end of the result, or why there is none.
    pub result: String,
}

impl Outcome {
    /// Whether a served task that came to this has nothing left to wait for or to go on with.
    #[cfg(any(feature = "a2a", feature = "mcp-server"))]
    pub fn is_over(&self) -> bool {
        self.is_settled() && (self.withdrawn || self.status != Status::Waiting)
    }

    /// Whether it is over or waits for its caller, so that no server is to take it up.
    pub fn is_settled(&self) -> bool {
        self.withdrawn || self.status != Status::Interrupted
    }

    /// This outcome, ended by `stop`. An answer in hand is kept.
    pub fn stopped(self, stop: Stop) -> Self {
        Self { status: stop.status(), stop: Some(stop), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub model_calls: u64,
    /// Counted by the server, or estimated where it did not say.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// The sum of the effects' durations, without waiting for a person.
    pub ms: u64,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }

    pub fn add(&mut self, other: Self) {
        self.model_calls += other.model_calls;
        self.prompt_tokens = self.prompt_tokens.saturating_add(other.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(other.completion_tokens);
        self.ms = self.ms.saturating_add(other.ms);
    }
}
