//! What happened in a run. The journal stores events as they are, and every report reads them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{EffectId, EndedItem, Usage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    Started {
        workflow: String,
        task: String,
    },
    FactSheet {
        text: String,
    },
    Plan {
        text: String,
    },
    PlanApproved {
        automatically: bool,
    },
    Round {
        round: u64,
        of: u64,
    },
    Ledger(Ledger),
    /// One ledger call in full, under `trace_ledger`.
    LedgerTrace {
        request: String,
        reply: String,
        parsed: Value,
    },
    Stall {
        stalls: u64,
        of: u64,
        why: String,
    },
    Replan {
        reset: u64,
        of: u64,
    },
    /// Code decided against the model.
    Overruled {
        what: String,
        why: String,
    },
    Turn {
        agent: String,
        instruction: String,
    },
    ToolCalled {
        agent: String,
        tool: String,
        args: Value,
    },
    ToolReturned {
        agent: String,
        tool: String,
        ok: bool,
        result: String,
    },
    Said {
        agent: String,
        text: String,
    },
    /// A fact was verified.
    Fact {
        name: String,
        args: Value,
        result: String,
        known: Vec<String>,
        missing: Vec<String>,
    },
    /// A reply was refused, and the model is asked again.
    Correction {
        agent: String,
        problem: String,
    },
    /// These model calls led to a reply that is still at fault, so a rerun makes them again.
    TurnFailed {
        calls: Vec<EffectId>,
    },
    /// The manager turns to the final answer.
    Finishing {
        why: String,
    },
    ModelCall {
        agent: String,
        purpose: Purpose,
        prompt_tokens: u64,
        completion_tokens: u64,
        ms: u64,
    },
    Warning {
        message: String,
    },
    Step {
        id: String,
    },
    StepSkipped {
        id: String,
    },
    Iteration {
        iteration: u64,
        of: u64,
    },
    StateSet {
        name: String,
        from: Value,
        to: Value,
    },
    StateAppended {
        name: String,
        items: Vec<Value>,
    },
    /// `items` tells an `each` from a `parallel`.
    Forked {
        branches: u64,
        items: bool,
    },
    /// All the items of a batch, before the first starts. Never stored.
    #[serde(skip)]
    ItemsListed {
        batch: String,
        fingerprints: Vec<String>,
    },
    BranchStarted {
        /// The fingerprint of a batch's item, by which a rerun knows it at another index.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        item: Option<String>,
    },
    BranchEnded {
        ok: bool,
        answer: String,
    },
    /// Never stored, so a resumed run tells it again.
    #[serde(skip)]
    ItemEnded(Box<EndedItem>),
    Joined,
    /// One answer of a chat.
    Answered {
        answer: Value,
    },
    /// In place of an answer.
    ReplyCancelled,
}

impl Event {
    /// The agent and what it spent, if this is a model call.
    pub fn usage(&self) -> Option<(&str, Usage)> {
        let Self::ModelCall { ref agent, prompt_tokens, completion_tokens, ms, .. } = *self else {
            return None;
        };
        Some((agent, Usage { model_calls: 1, prompt_tokens, completion_tokens, ms }))
    }
}

/// A progress ledger as it was read. A field that could not be read is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub satisfied: Option<bool>,
    pub in_loop: Option<bool>,
    pub progress: Option<bool>,
    pub speaker: Option<String>,
    pub instruction: Option<String>,
    /// Every field as `{answer, reason}`, with those that a custom schema adds.
    pub fields: Value,
}

/// Why a model is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    FactSheet,
    Plan,
    Ledger,
    Turn,
    ToolArguments,
    NextCall,
    Review,
    Working,
    Field,
    YesOrNo,
    Relevance,
    Link,
    Answer,
}

impl Purpose {
    pub fn words(self) -> &'static str {
        match self {
            Self::FactSheet => "fact sheet",
            Self::Plan => "plan",
            Self::Ledger => "ledger",
            Self::Turn => "turn",
            Self::ToolArguments => "tool arguments",
            Self::NextCall => "next call",
            Self::Review => "review",
            Self::Working => "working",
            Self::Field => "field",
            Self::YesOrNo => "yes or no",
            Self::Relevance => "relevance",
            Self::Link => "link",
            Self::Answer => "answer",
        }
    }
}
