//! What can be wrong with a reply. A person reads these words; the `repair` prompt has the model's.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub(in crate::flow) enum Problem {
    Empty,
    CutShort,
    GarbledCall,
    Schema(String),
    Expect(String),
    /// A verified value that the answer lacks.
    Quote(String),
    /// The total, the count or the record that the task asks for, which the answer lacks.
    WorkedOut(String),
    /// A value of the kind that a fact's tool should have given, and did not.
    Invented(String),
    /// A value that no source has.
    Unsupported(String),
    /// A sentence that rests on no sentence of a result.
    Uncited(String),
    /// The task's language, which the answer is not in.
    Language(&'static str),
    Ledger(String),
    /// A required fact, with its tool's last failure.
    MissingFact {
        name: String,
        failure: Option<String>,
    },
    NoResult,
    /// A tool did not know what it was asked about.
    FailedCall {
        tool: String,
        args: Value,
        failure: String,
    },
    /// The task asks for something that no result has. The model may have named it.
    StillNeeded(Option<String>),
    /// This tool could take a value that has come up, and the model has not been offered it.
    OpenLead(String),
}

/// What could cure a problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::flow) enum Remedy {
    /// Writing the reply again.
    Reword,
    /// Pressing for a required fact.
    Fetch,
    /// Offering the model a call that it may not need.
    Offer,
    /// A further call, and nothing else.
    Call,
    /// A further call or, failing that, a reply that does without it.
    CallThenReword,
}

impl Problem {
    pub fn remedy(&self) -> Remedy {
        match self {
            Self::Empty
            | Self::CutShort
            | Self::GarbledCall
            | Self::Schema(_)
            | Self::Expect(_)
            | Self::Quote(_)
            | Self::WorkedOut(_)
            | Self::Invented(_)
            | Self::Language(_)
            | Self::Ledger(_) => Remedy::Reword,
            Self::MissingFact { .. } => Remedy::Fetch,
            Self::OpenLead(_) => Remedy::Offer,
            Self::NoResult | Self::FailedCall { .. } | Self::StillNeeded(_) => Remedy::Call,
            Self::Unsupported(_) | Self::Uncited(_) => Remedy::CallThenReword,
        }
    }
}

impl Remedy {
    pub fn rewords(self) -> bool {
        matches!(self, Self::Reword | Self::CallThenReword)
    }

    /// Whether only a call can cure it.
    pub fn takes_a_call(self) -> bool {
        matches!(self, Self::Offer | Self::Call)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("it is empty"),
            Self::CutShort => f.write_str("it was cut short by `max_tokens` or the window"),
            Self::GarbledCall => f.write_str("it is a tool call that cannot be run"),
            Self::Schema(why) => write!(f, "it does not fit `output_schema`: {why}"),
            Self::Expect(condition) => write!(f, "it fails `expect`: {condition}"),
            Self::Quote(value) => write!(f, "it lacks the verified value {value}"),
            Self::WorkedOut(value) => write!(f, "it lacks {value}, which the results work out to"),
            Self::Invented(value) | Self::Unsupported(value) => {
                write!(f, "it states {value}, which no tool gave")
            }
            Self::Uncited(sentence) => write!(f, "no result says \"{sentence}\""),
            Self::Language(language) => write!(f, "it is not in {language}, as the task is"),
            Self::Ledger(why) => f.write_str(why),
            Self::MissingFact { name, failure: None } => {
                write!(f, "the required fact `{name}` is missing")
            }
            Self::MissingFact { name, failure: Some(why) } => {
                write!(f, "the required fact `{name}` is missing: {why}")
            }
            Self::NoResult => f.write_str("no tool gave a result for it to rest on"),
            Self::FailedCall { tool, failure, .. } => write!(f, "`{tool}` failed: {failure}"),
            Self::StillNeeded(Some(what)) => write!(f, "this was not found: {what}"),
            Self::StillNeeded(None) => f.write_str("no result has what the task asks for"),
            Self::OpenLead(tool) => write!(f, "`{tool}` could tell more, and was not called"),
        }
    }
}

pub(in crate::flow) fn describe(problems: &[Problem]) -> String {
    problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
