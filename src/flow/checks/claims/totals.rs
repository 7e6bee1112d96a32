//! A task that asks for a total or a count is not answered by the parts. A small model lists them, or
//! picks a number that one of the records happens to have.

use super::working::Blank;
use super::{Claim, Place, asks_for_a_count, tables};
use crate::flow::checks::{Evidence, FollowUp, Problem, Verdict};
use crate::text::records::List;
use crate::text::words::IN_TOTAL;
use crate::text::{cut_middle, names};

/// Has the model write a query for it, and holds the answer to what that gives.
pub(super) fn check(evidence: &Evidence<'_>, claims: &[Claim], verdict: &mut Verdict) {
    let is_settled = claims.iter().any(|claim| claim.is_computed() || claim.is_unsupported());
    let task = evidence.task.to_lowercase();
    let asks_for_a_total = IN_TOTAL.iter().any(|words| task.contains(words));
    if is_settled
        || !(asks_for_a_total || asks_for_a_count(&task))
        || !evidence.is_final
        || evidence.agent.output_schema.is_some()
        || !evidence.uses.iter().any(|used| used.has_result())
        || evidence.uses.iter().any(|used| evidence.is_query(used))
    {
        return;
    }
    let states = |amount: f64| claims.iter().any(|claim| claim.mention.admits(amount));
    let tables = tables::of(evidence.sources);
    let is_miscounted = |list: &List| {
        let meant = Place::new(&task, "").rows_meant(list).len();
        meant > 1 && !states(meant as f64)
    };
    let has_total = |list: &List| {
        let mut words = list.columns().into_iter().flat_map(names::words);
        words.any(|word| ["total", "sum"].contains(&word.as_str())) && list.rows.len() == 1
    };
    let mut lists = tables.iter().map(|table| &table.list);
    let is_in_doubt = match asks_for_a_total {
        true => !tables.is_empty() && !lists.any(has_total),
        false => lists.any(is_miscounted),
    };
    if !is_in_doubt {
        return;
    }
    match evidence.follow_ups.workings.iter().find(|working| working.claim.is_empty()) {
        None => verdict.ask(FollowUp::Working(Blank {
            claim: String::new(),
            sentence: format!("{} ___", cut_middle(evidence.task, 600)),
            range: 0..0,
        })),
        Some(working) => {
            if let Some(found) = working.calculated(evidence.sources).filter(|it| !states(*it)) {
                verdict.add(Problem::WorkedOut(found.to_string()));
            }
        }
    }
}
