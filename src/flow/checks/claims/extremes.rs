//! A task that asks for the cheapest or the latest is answered by the record that is. By eye, a small
//! model picks another.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Claim;
use super::tables::{self, Table};
use super::working::Working;
use crate::flow::checks::{Evidence, Problem, Verdict};
use crate::text::json::text_of;
use crate::text::names;
use crate::text::questions::{Extreme, asks_by_price, extreme_asked_for};
use crate::text::records::{List, Rank};
use crate::text::terms::{Stems, is_within, stems};
use crate::text::values::Index;
use crate::text::words::PRICES;

/// Positions in a list.
type Rows = BTreeSet<usize>;

/// If the answer's record is at the end of no column, has the model write a query for the task. The
/// task may well be about some of the records, or about their sums.
pub(super) fn check(evidence: &Evidence<'_>, claims: &[Claim], verdict: &mut Verdict) {
    let is_wanted = evidence.is_read_by_eye() && !claims.iter().any(Claim::is_computed);
    let Some(extreme) = extreme_asked_for(evidence.task).filter(|_| is_wanted) else { return };
    if evidence.sources.have_only_part_of_a_table() {
        return verdict.add(Problem::StillNeeded(None));
    }
    let (tables, asked) = (tables::for_task(evidence.sources, evidence.task), stems(evidence.task));
    let is_by_price = asks_by_price(evidence.task);
    let mut in_doubt = None;
    for table in tables.iter().filter(|table| !table.is_of_lines) {
        let given = rows_given(&table.list, &asked, &verdict.text, claims);
        let ends = rows_at(extreme, &table.list, &asked, is_by_price);
        if !given.is_disjoint(&ends) {
            return;
        } else if !given.is_empty() && !ends.is_empty() {
            in_doubt = Some((table, given, ends));
        }
    }
    let Some((Table { list, is_whole, .. }, given, ends)) = in_doubt else { return };
    let Some(working) = Working::of_the_task(evidence, verdict) else { return };
    let found = working.ranked(evidence.sources, |cell| is_within(cell, &asked));
    let has_found = |row: &&usize| {
        list.rows[**row].values().map(text_of).any(|cell| {
            let rank = Rank::of_text(&cell);
            found.iter().any(|it| *it == cell || (rank.is_some() && rank == Rank::of_text(it)))
        })
    };
    if given.iter().any(|row| has_found(&row)) {
        return;
    }
    // Who spent the most need not be who has the largest row.
    let may_be_of_sums = given.len() > 1 && !working.groups();
    if let Some(row) = ends.iter().find(has_found).filter(|_| !may_be_of_sums) {
        // The query may give the amount alone, where the task asks whose it is.
        let name = list.rows[*row].values().map(text_of).find(|it| Rank::of_text(it).is_none());
        let cells: IndexSet<_> = name.into_iter().chain(found.iter().cloned()).collect();
        verdict.add(Problem::WorkedOut(Vec::from_iter(cells).join(", ")));
    } else if *is_whole {
        verdict.add(Problem::StillNeeded(None));
    }
}

/// Of the records that the task describes best, those that are at that end of some column.
fn rows_at(extreme: Extreme, list: &List, asked: &Stems, is_by_price: bool) -> Rows {
    let described = list.best_described(asked);
    let mut ends = Rows::new();
    let mut columns = list.columns();
    let has_prices = |column: &&str| names::words(column).iter().any(|it| PRICES.contains(&&**it));
    if is_by_price && columns.iter().any(has_prices) {
        columns.retain(has_prices);
    }
    for column in columns {
        let rows = described.iter().copied();
        let ranked = rows.filter_map(|row| Some((row, Rank::of(list.rows[row].get(column)?)?)));
        let ranked: Vec<_> = ranked.filter(|(_, rank)| extreme.is_of(rank)).collect();
        let ranks = ranked.iter().map(|(_, rank)| rank);
        let end =
            ranks.reduce(|one, other| if (other > one) == extreme.is_top() { other } else { one });
        let (at_end, rest): (Vec<_>, Vec<_>) = ranked.iter().partition(|it| Some(&it.1) == end);
        // A column that is all one value has no ends.
        if !rest.is_empty() {
            ends.extend(at_end.into_iter().map(|(row, _)| row));
        }
    }
    ends
}

/// The records that the answer names in words of its own or, failing that, has an amount of.
fn rows_given(list: &List, asked: &Stems, answer: &str, claims: &[Claim]) -> Rows {
    let in_answer = Index::of(answer);
    let mut cells = list.cells().within(&answer.to_ascii_lowercase());
    cells.retain(|cell| {
        let text = text_of(&cell.value);
        !matches!(Rank::of(&cell.value), Some(Rank::Amount(_)))
            && in_answer.has_phrase(&text)
            && !is_within(&text, asked)
    });
    // A name says more than a kind does.
    let fewest = cells.iter().map(|cell| cell.rows.len()).min();
    let named = cells.iter().filter(|cell| Some(cell.rows.len()) == fewest);
    let is_stated = |rank: Rank| match rank {
        Rank::Amount(amount) => claims.iter().any(|claim| claim.mention.admits(amount)),
        Rank::Moment(_) => false,
    };
    let has_amount = |row: &usize| list.rows[*row].values().filter_map(Rank::of).any(is_stated);
    match fewest {
        Some(_) => named.flat_map(|cell| cell.rows.iter().copied()).collect(),
        None => (0..list.rows.len()).filter(has_amount).collect(),
    }
}
