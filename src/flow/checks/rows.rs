//! An answer from a query must say what the query gave. A small model may run a good query, and then
//! answer with a name from the question or from the table's description.

use super::{Evidence, Problem, Verdict};
use crate::text::json::leaves;
use crate::workflow::BuiltInTool;

/// A longer result is there to be summed up.
const MOST_CELLS: usize = 3;

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let Some(used) = evidence.uses.last().filter(|_| evidence.is_checked() && evidence.is_final)
    else {
        return;
    };
    let tool = evidence.workflow.tools.get(&used.tool).and_then(|tool| tool.kind.built_in());
    let (Some(BuiltInTool::Sql { .. }), Ok(found)) = (tool, &used.result) else { return };
    let cells = leaves(&found.value);
    // A count of nothing may be put as "none".
    let is_short = cells.len() <= MOST_CELLS && cells != ["0"];
    if is_short && verdict.answer.is_string() && !verdict.draws_on(used) {
        verdict.problems.extend(cells.into_iter().take(1).map(Problem::Quote));
    }
}
