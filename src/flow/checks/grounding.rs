//! An answer's values and names should come from a source. Under `check`, its values must.

use serde_json::Value;

use super::{Problem, Subject};
use crate::flow::run::Sources;
use crate::text::json::leaves;
use crate::text::values::{self, Mention, MentionKind};
use crate::workflow::Grounding;

/// More than this many would only bury the correction.
const MOST_NAMED: usize = 10;

pub(super) fn unsupported(
    sources: &Sources,
    subject: &Subject<'_>,
    answer: &Value,
) -> Vec<Mention> {
    let is_looked_for = match subject.grounding {
        Grounding::Off => false,
        Grounding::Warn => subject.is_final,
        Grounding::Check | Grounding::Cite => true,
    };
    if !is_looked_for {
        return Vec::new();
    }
    // Set off, so that a number at the start of a line is not taken for a list's numbering.
    let text = if let Value::String(text) = answer {
        text.clone()
    } else {
        format!("| {} |", leaves(answer).join(" | "))
    };
    values::unsupported(&text, |mention| sources.support(mention))
}

pub(super) fn check(subject: &Subject<'_>, unsupported: &[Mention]) -> Vec<Problem> {
    if subject.grounding < Grounding::Check {
        return Vec::new();
    }
    let values = unsupported.iter().filter(|mention| mention.kind == MentionKind::Value);
    values.take(MOST_NAMED).map(|mention| Problem::Unsupported(mention.text.clone())).collect()
}
