//! Whoever called tools must have had a result from one. Under `check`, no look-up that the answer
//! depends on may have failed.

use super::leads::is_key;
use super::{Evidence, Problem, Verdict};
use crate::flow::tools::{FailureKind, ToolUse};
use crate::text::json::leaves;
use crate::text::values::Index;
use crate::text::{cut_middle, names};

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    if !evidence.is_final {
        return;
    }
    if came_to_nothing(evidence.uses, verdict) {
        verdict.add(Problem::NoResult);
    }
    for (position, used) in evidence.uses.iter().enumerate() {
        if evidence.is_checked() && is_unresolved(evidence, position) {
            verdict.add(Problem::FailedCall {
                tool: used.tool.clone(),
                args: used.written_args(),
                failure: cut_middle(used.text().trim(), 300),
            });
        }
    }
}

/// A command that only acts prints nothing, so a blank result counts unless values were made of it.
fn came_to_nothing(uses: &[ToolUse], verdict: &Verdict) -> bool {
    let has_invented =
        verdict.claims.iter().any(|claim| claim.is_unsupported() && claim.is_value());
    let counts = |used: &ToolUse| match &used.result {
        Ok(_) => used.has_result() || !has_invented,
        Err(failure) => failure.kind == FailureKind::Refused,
    };
    !uses.is_empty() && !uses.iter().any(counts)
}

/// Whether the call at `position` failed, and nothing has made up for it.
fn is_unresolved(evidence: &Evidence<'_>, position: usize) -> bool {
    let (uses, used) = (evidence.uses, &evidence.uses[position]);
    let Some(failure) = used.result.as_ref().err().filter(|failure| failure.is_from_the_tool())
    else {
        return false;
    };
    let given = evidence.workflow.tools.get(&used.tool).and_then(|tool| tool.given.as_ref());
    let keys = match (&failure.kind, given) {
        (FailureKind::NoRow(key), _) if names::fold(evidence.task).contains(&names::fold(key)) => {
            vec![key.clone()]
        }
        (_, Some(given)) => given.iter().flat_map(|name| leaves(&used.args[name])).collect(),
        (_, None) => {
            let is_real = |value: &String| is_key(value) && evidence.sources.have_whole(value);
            leaves(&used.args).into_iter().filter(is_real).collect()
        }
    };
    let is_about_them = |other: &ToolUse| {
        let found = leaves(&other.args);
        other.has_result()
            && keys.iter().all(|key| found.iter().any(|found| is_same_thing(key, found)))
    };
    // A free argument, such as a query, may simply have been a poor one. A key names a real thing,
    // and only if another call knew that thing was the tool the wrong one.
    let has_gone_on = uses[position + 1..].iter().any(|later| later.result.is_ok());
    !(has_gone_on && (keys.is_empty() || uses.iter().any(is_about_them)))
}

/// "Dr Ann Lee" is "Ann Lee", but A-17 is not A-1.
fn is_same_thing(one: &str, other: &str) -> bool {
    names::fold(one) == names::fold(other)
        || Index::of(one).has_whole(other)
        || Index::of(other).has_whole(one)
}
