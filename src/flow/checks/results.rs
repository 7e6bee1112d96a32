//! Whoever called tools must have had a result from one. Under `check` an answer always needs one,
//! and no look-up that it depends on may have failed.

use super::{Problem, Subject};
use crate::flow::run::{Scope, Sources};
use crate::flow::tools::{FailureKind, ToolUse};
use crate::text::json::leaves;
use crate::text::values::{Index, Mention, MentionKind};
use crate::text::{cut_middle, names};
use crate::workflow::Grounding;

pub(super) fn check(
    scope: &Scope<'_>,
    sources: &Sources,
    subject: &Subject<'_>,
    unsupported: &[Mention],
) -> Vec<Problem> {
    let uses = subject.uses;
    if !subject.is_final {
        return Vec::new();
    }
    let mut problems = Vec::new();
    let is_checked = subject.grounding >= Grounding::Check;
    if came_to_nothing(uses, unsupported) || (is_checked && !sources.has_result) {
        problems.push(Problem::NoResult);
    }
    if is_checked {
        for (position, used) in uses.iter().enumerate() {
            let problem = Problem::FailedCall {
                tool: used.tool.clone(),
                args: used.written_args(),
                failure: cut_middle(used.text().trim(), 300),
            };
            if is_unresolved(scope, uses, position) && !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    problems
}

/// A command that only acts prints nothing, so a blank result counts unless values were made of it.
fn came_to_nothing(uses: &[ToolUse], unsupported: &[Mention]) -> bool {
    let has_invented = unsupported.iter().any(|mention| mention.kind == MentionKind::Value);
    let counts = |used: &ToolUse| match &used.result {
        Ok(_) => used.has_result() || !has_invented,
        Err(failure) => failure.kind == FailureKind::Refused,
    };
    !uses.is_empty() && !uses.iter().any(counts)
}

/// Whether the call at `position` failed, and nothing has made up for it.
fn is_unresolved(scope: &Scope<'_>, uses: &[ToolUse], position: usize) -> bool {
    let used = &uses[position];
    let Some(failure) = used.result.as_ref().err().filter(|failure| failure.is_from_the_tool())
    else {
        return false;
    };
    let given = scope.workflow.tools.get(&used.tool).map_or(&[][..], |tool| &tool.given);
    let keys = match &failure.kind {
        FailureKind::NoRow(key) if names::fold(&scope.task).contains(&names::fold(key)) => {
            vec![key.clone()]
        }
        _ => given.iter().flat_map(|name| leaves(&used.args[name])).collect(),
    };
    let is_about_them = |other: &ToolUse| {
        let found = leaves(&other.args);
        other.has_result()
            && keys.iter().all(|key| found.iter().any(|found| is_same_thing(key, found)))
    };
    // A free argument, such as a query, may simply have been a poor one. A key names a real thing,
    // and only if another call knew that thing was the tool the wrong one.
    let has_gone_on = uses[position + 1..].iter().any(ToolUse::has_result);
    !(has_gone_on && uses.iter().any(is_about_them))
}

/// "Dr Ann Lee" is "Ann Lee", but A-17 is not A-1.
fn is_same_thing(one: &str, other: &str) -> bool {
    names::fold(one) == names::fold(other)
        || Index::of(one).has_whole(other)
        || Index::of(other).has_whole(one)
}
