//! All that a reply is held against.

use super::claims::working::{Blank, Working};
use super::facts::Facts;
use super::fields::{FieldQuestion, FieldReplies};
use super::leads::Lead;
use crate::flow::run::Sources;
use crate::flow::tools::{OwnedTool, ToolUse};
use crate::workflow::{Agent, BuiltInTool, Grounding, Workflow};

pub(in crate::flow) struct Evidence<'e> {
    pub workflow: &'e Workflow,
    pub task: &'e str,
    /// The message that the turn answers.
    pub text: &'e str,
    pub agent: &'e Agent,
    pub grounding: Grounding,
    /// False for a participant, whose work others go on from.
    pub is_final: bool,
    pub sources: &'e Sources,
    /// Those that can still be called.
    pub tools: &'e [OwnedTool<'e>],
    /// The model makes no call unless it is asked for one.
    pub is_asked_for_calls: bool,
    /// The calls of the turn, or of the whole team if its manager is answering.
    pub uses: &'e [ToolUse],
    pub leads: &'e [Lead],
    pub facts: Vec<&'e Facts<'e>>,
    /// The agent's conditions that the reply fails. They are templates, and may read the clock.
    pub failed_expects: &'e [String],
    pub follow_ups: &'e FollowUps,
}

impl Evidence<'_> {
    pub fn is_checked(&self) -> bool {
        self.grounding >= Grounding::Check
    }

    /// Whether this is an answer in words, from results that no query of the model's has sifted.
    pub fn is_read_by_eye(&self) -> bool {
        self.is_final
            && self.agent.output_schema.is_none()
            && self.uses.iter().any(ToolUse::has_result)
            && !self.uses.iter().any(|used| self.is_query(used))
    }

    /// Whether it is a call of an `sql` tool.
    pub fn is_query(&self, used: &ToolUse) -> bool {
        let tool = self.workflow.tools.get(&used.tool).and_then(|tool| tool.kind.built_in());
        matches!(tool, Some(BuiltInTool::Sql { .. }))
    }
}

/// A narrow question that a check needs the model to answer.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) enum FollowUp {
    /// Is a further look-up needed?
    Review,
    /// Which query gives the blanked value?
    Working(Blank),
    /// Which of the text's values is this field's?
    Field(FieldQuestion),
    /// Does this quotation answer the task with yes, or with no?
    YesOrNo { quotation: String },
    /// What is the answer, from this quotation alone?
    Relevance { quotation: String, question: String },
}

/// What the model has said to runner's own questions.
#[derive(Clone, Default)]
pub(in crate::flow) struct FollowUps {
    /// A new result outdates this, and `next_call`.
    pub review: Option<Review>,
    pub next_call: Option<NextCall>,
    pub workings: Vec<Working>,
    pub fields: FieldReplies,
    /// Each quotation that was asked about. `None` if it says neither.
    pub yes_or_no: Vec<(String, Option<bool>)>,
    /// Each quotation that was asked about, and the answer from it alone. `None` if that cannot be read.
    pub relevance: Vec<(String, Option<String>)>,
    /// The claims that it was told to leave out, and the reply that had them.
    pub left_out: Option<(Vec<String>, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) enum Review {
    Complete,
    /// With what is needed, if the model named it.
    Incomplete(Option<String>),
}

/// Why no call came of offering the tools.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::flow) enum NextCall {
    /// The model chose "none".
    None,
    Unreadable,
}
