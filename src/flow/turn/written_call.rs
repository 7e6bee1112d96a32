//! A call that an answer writes where its result should be, as in "It is [weather city:Oslo]".

use super::calls::OwnedTool;
use crate::flow::tools::{Offered, ToolUse};
use crate::text::json;

/// The tool of a call that `answer` writes, and that gave no result in this turn. An answer may
/// well credit a call that did.
pub(super) fn tool_in<'o>(
    answer: &str,
    tools: &'o [OwnedTool<'_>],
    uses: &[ToolUse],
) -> Option<&'o str> {
    let mut tools = tools.iter().map(|owned| &owned.tool);
    tools.find(|tool| is_left_to_call(answer, tool, uses)).map(|tool| tool.spec.name.as_str())
}

fn is_left_to_call(answer: &str, tool: &Offered<'_>, uses: &[ToolUse]) -> bool {
    let name = &tool.spec.name;
    let made = || uses.iter().filter(|used| used.tool == tool.key && used.has_result());
    answer.match_indices(name).any(|(at, _)| {
        match arguments_at(&answer[at + name.len()..], tool) {
            Some(written) => !made().any(|used| could_stand_for(written, used)),
            // `forecast` is an ordinary word too.
            None => name.contains('_') && made().next().is_none(),
        }
    })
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
