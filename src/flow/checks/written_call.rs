//! A call that an answer writes where its result should be, as in "It is [weather city:Oslo]". An
//! answer may well credit a call that was made, or offer one by its name.

use super::{Evidence, Problem, Verdict};
use crate::flow::tools::{Offered, ToolUse};
use crate::text::json;

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    if evidence.agent.output_schema.is_none() && is_pick_from_menu(&verdict.text, evidence) {
        verdict.add(Problem::GarbledCall);
    }
    let mut tools = evidence.tools.iter().map(|owned| &owned.tool);
    if evidence.is_checked()
        && let Some(tool) = tools.find(|tool| is_left_to_call(&verdict.text, tool, evidence.uses))
    {
        verdict.add(Problem::StillNeeded(Some(tool.spec.name.clone())));
    }
}

/// A model that was asked for call after call may give one more, when it is asked for its answer.
fn is_pick_from_menu(answer: &str, evidence: &Evidence<'_>) -> bool {
    evidence.is_asked_for_calls
        && json::data(json::unfenced(answer))
            .is_ok_and(|pick| pick["tool"].is_string() && pick["arguments"].is_object())
}

fn is_left_to_call(answer: &str, tool: &Offered<'_>, uses: &[ToolUse]) -> bool {
    let name = &tool.spec.name;
    let made = || uses.iter().filter(|used| used.tool == tool.key && used.has_result());
    let mut written = answer
        .match_indices(name)
        .filter_map(|(at, _)| arguments_at(&answer[at + name.len()..], tool));
    !tool.is_for_acting()
        && written.any(|written| !made().any(|used| could_stand_for(written, used)))
}

/// The arguments that `text` starts with: in brackets, or from one of the tool's parameters on.
fn arguments_at<'t>(text: &'t str, tool: &Offered<'_>) -> Option<&'t str> {
    let from_key = text.trim_start_matches([' ', '{', '"']);
    let is_keyed = from_key.split_once([':', '=']).is_some_and(|(key, _)| {
        tool.spec.parameters["properties"].get(key.trim_end_matches('"')).is_some()
    });
    let arguments = text.strip_prefix('(').or(is_keyed.then_some(from_key))?;
    arguments.split([')', ']', '}', '>', '\n']).next()
}

fn could_stand_for(written: &str, used: &ToolUse) -> bool {
    written.is_empty() || json::leaves(&used.args).iter().all(|value| written.contains(value))
}
