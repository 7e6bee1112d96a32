//! A task that asks for a total or a count is not answered by the parts. A small model lists them, or
//! picks a number that one of the records happens to have.

use super::tables::Table;
use super::working::Working;
use super::{Basis, Claim, Place, tables};
use crate::flow::checks::{Evidence, Problem, Verdict};
use crate::text::denial::denies;
use crate::text::names;
use crate::text::questions::{asks_for_a_count, asks_for_a_total, asks_what_mounted_up};
use crate::text::records::{List, Rank, Record, cells_described};
use crate::text::terms::stems;
use crate::text::values::Form;

/// Has the model write a query for it, and holds the answer to what that gives.
pub(super) fn check(evidence: &Evidence<'_>, claims: &[Claim], verdict: &mut Verdict) {
    let task = evidence.task.to_lowercase();
    let says_total = asks_for_a_total(&task);
    let asks_for_a_total = says_total || asks_what_mounted_up(&task);
    if !(asks_for_a_total || asks_for_a_count(&task)) || !evidence.is_read_by_eye() {
        return;
    }
    let states = |amount: f64| claims.iter().any(|claim| claim.mention.admits(amount));
    let tables = tables::of(evidence.sources);
    // A wrong number is mended in its place, and a right sum stands. But an answer about a file may
    // have left rows out or made some up, so it is written again.
    let is_of_a_file = tables.iter().any(|table| table.is_last_read);
    let settles = |claim: &Claim| match claim.basis {
        Basis::Computed { tool: Some(_), .. } => true,
        _ => !is_of_a_file && (claim.is_computed() || claim.is_unsupported()),
    };
    if claims.iter().any(settles) {
        return;
    }
    let asked = stems(&task);
    let numbers = || claims.iter().filter(|claim| claim.mention.form() == Form::Number);
    let is_stated = |row: &Record| {
        row.values().filter_map(Rank::of).any(|it| matches!(it, Rank::Amount(it) if states(it)))
    };
    // The answer is from this table, or from nowhere, and the task does not single out one row of it.
    let has_more_such_rows = |list: &List| {
        (list.rows.iter().any(is_stated)
            || numbers().any(|it| it.is_computed() || it.is_unsupported()))
            && list.best_described(&asked).len() > 1
    };
    let is_miscounted = |table: &Table| {
        // A number that stands in the lines is more likely the answer than their count is.
        if table.is_of_lines {
            return numbers().all(Claim::is_unsupported);
        }
        // "How many spades?" may be answered by a cell in the row of spades.
        let has_it = |row: &Record| is_stated(row) && cells_described(row, &asked) > 0;
        let meant = match Place::new(&task, "").rows_meant(&table.list).len() {
            0 if table.is_last_read && !table.list.rows.iter().any(has_it) => table.list.rows.len(),
            meant => meant,
        };
        meant > 1 && !states(meant as f64)
    };
    let has_total = |list: &List| {
        let mut words = list.columns().into_iter().flat_map(names::words);
        words.any(|word| ["total", "sum"].contains(&word.as_str())) && list.rows.len() == 1
    };
    let lists = || tables.iter().filter(|table| !table.is_of_lines).map(|table| &table.list);
    let is_in_doubt = match asks_for_a_total {
        true if !says_total => lists().any(has_more_such_rows),
        true => lists().next().is_some() && !lists().any(has_total),
        false => tables.iter().any(is_miscounted),
    };
    if !is_in_doubt {
        return;
    }
    let is_only_a_list = tables.iter().any(|table| table.is_of_lines)
        && numbers().next().is_none()
        && !verdict.text.contains(char::is_numeric)
        && !denies(&verdict.text);
    let is_only_parts = asks_for_a_total
        && is_of_a_file
        && numbers().count() > 2
        && !numbers().any(|claim| claim.is_computed() || claim.is_unsupported());
    let Some(working) = Working::of_the_task(evidence, verdict) else { return };
    match working.calculated(evidence.sources) {
        Some(found) if !states(found) => verdict.add(Problem::WorkedOut(found.to_string())),
        None if is_only_a_list || is_only_parts => verdict.add(Problem::StillNeeded(None)),
        _ => {}
    }
}
