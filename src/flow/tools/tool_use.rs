//! One call of a tool, with what came of it.

use serde::Serialize;
use serde_json::Value;

use crate::flow::answer::Fault;
use crate::flow::run::Renderer;
use crate::host::Stop;
use crate::model::Picture;
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::Prompt;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) struct ToolUse {
    /// Its name in the workflow.
    pub tool: String,
    pub args: Value,
    pub result: ToolResult,
    /// The names of the facts that the result verifies.
    pub verifies: Vec<String>,
    /// runner made the call for a lead, and no model chose it.
    pub is_runners: bool,
}

pub(in crate::flow) type ToolResult = Result<Found, ToolFailure>;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) struct Found {
    pub value: Value,
    pub from: FoundIn,
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::flow) enum FoundIn {
    /// A program, a server or a file. All of it is a source.
    Outside,
    /// The workflow's own template or table, or the person. Those note their own sources.
    Workflow,
    /// A lookup's row that the task does not name.
    UnaskedRow,
    /// A nested workflow's answer, which a model may have written, with its fault.
    Answer(Option<Fault>),
}

impl Found {
    pub fn new(value: Value, from: FoundIn) -> Self {
        Self { value, from, pictures: Vec::new() }
    }

    pub fn from_outside(value: Value) -> Self {
        Self::new(value, FoundIn::Outside)
    }

    pub fn in_workflow(value: Value) -> Self {
        Self::new(value, FoundIn::Workflow)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) struct ToolFailure {
    pub kind: FailureKind,
    /// What the model and the person are told.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) enum FailureKind {
    UnknownTool,
    BadArguments,
    /// An argument under `given` occurs in no source.
    NotGiven,
    /// The person did not approve it.
    Refused,
    /// The tool ran, and failed.
    Failed,
    /// The tool ran, and had nothing for these arguments.
    FoundNothing,
    /// A lookup has no row for this key.
    NoRow(String),
}

/// A failure that runner itself finds. The `tool_failure` prompt words it.
#[derive(Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub(in crate::flow) enum Cause<'c> {
    UnknownTool,
    NotAnObject {
        written: &'c str,
    },
    NotGiven {
        argument: &'c str,
        value: &'c str,
    },
    /// No source has this URL.
    UnknownAddress {
        value: &'c str,
    },
    /// No source has this part of a memory.
    Unfounded {
        value: &'c str,
    },
    Refused {
        answer: &'c str,
    },
    NoRow {
        key: &'c str,
    },
    NoTask,
    LikeAnOption {
        value: &'c str,
    },
    TooLong {
        limit: usize,
    },
    UnexpectedResponse {
        response: &'c str,
    },
    Blank,
    /// A command ended with 1 and printed nothing, as `grep` does without a match.
    NoMatch,
    FailsCondition {
        result: &'c str,
    },
    Flagged {
        answer: &'c str,
    },
    Undecided,
}

impl ToolFailure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub async fn of(renderer: &mut Renderer<'_, '_>, cause: Cause<'_>) -> Result<Self, Stop> {
        let kind = match cause {
            Cause::UnknownTool => FailureKind::UnknownTool,
            Cause::NotAnObject { .. } | Cause::LikeAnOption { .. } | Cause::NoTask => {
                FailureKind::BadArguments
            }
            Cause::NotGiven { .. } | Cause::UnknownAddress { .. } | Cause::Unfounded { .. } => {
                FailureKind::NotGiven
            }
            Cause::Refused { .. } => FailureKind::Refused,
            Cause::NoRow { key } => FailureKind::NoRow(key.to_owned()),
            Cause::Blank | Cause::NoMatch => FailureKind::FoundNothing,
            Cause::TooLong { .. }
            | Cause::UnexpectedResponse { .. }
            | Cause::FailsCondition { .. }
            | Cause::Flagged { .. }
            | Cause::Undecided => FailureKind::Failed,
        };
        let message =
            renderer.prompt(Prompt::ToolFailure, &TemplateContext::of("failure", cause)).await?;
        Ok(Self { kind, message })
    }

    /// Whether the tool was really asked, as opposed to called wrongly or not allowed to run.
    pub fn is_from_the_tool(&self) -> bool {
        matches!(self.kind, FailureKind::Failed | FailureKind::FoundNothing | FailureKind::NoRow(_))
    }
}

impl ToolUse {
    pub fn failed(tool: String, args: Value, failure: ToolFailure) -> Self {
        Self { tool, args, result: Err(failure), verifies: Vec::new(), is_runners: false }
    }

    /// Whether it gave something that is not blank.
    pub fn has_result(&self) -> bool {
        self.result.as_ref().is_ok_and(|found| !is_blank(&found.value))
    }

    pub fn failed_as(&self, kind: &FailureKind) -> bool {
        self.result.as_ref().is_err_and(|failure| failure.kind == *kind)
    }

    /// The result, or why there is none.
    pub fn text(&self) -> String {
        self.result
            .as_ref()
            .map_or_else(|failure| failure.message.clone(), |found| text_of(&found.value))
    }

    /// The arguments without those that were left out.
    pub fn written_args(&self) -> Value {
        let args = self.args.as_object().into_iter().flatten();
        args.filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name, value.clone()))
            .collect()
    }
}

pub(super) fn is_blank(result: &Value) -> bool {
    match result {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Bool(_) | Value::Number(_) | Value::Array(_) | Value::Object(_) => false,
    }
}
