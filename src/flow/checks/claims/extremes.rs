//! A task that asks for the cheapest or the latest is answered by the record that is. By eye, a small
//! model picks another.

use indexmap::IndexSet;

use super::Claim;
use super::tables::{self, Table};
use super::working::Working;
use crate::flow::checks::{Evidence, Problem, Verdict};
use crate::text::json::text_of;
use crate::text::questions::{Extreme, extreme_asked_for};
use crate::text::records::{List, Rank, Record};
use crate::text::terms::{Stems, stems};
use crate::text::values::Index;

/// If the answer's record is at the end of no column, has the model write a query for the task. The
/// task may well be about some of the records, or about their sums.
pub(super) fn check(evidence: &Evidence<'_>, claims: &[Claim], verdict: &mut Verdict) {
    let extreme = extreme_asked_for(evidence.task).filter(|_| evidence.is_read_by_eye());
    let Some(extreme) = extreme else { return };
    let (tables, asked) = (tables::of(evidence.sources), stems(evidence.task));
    let mut in_doubt = None;
    for table in tables.iter().filter(|table| !table.is_of_lines) {
        let ends = rows_at(extreme, &table.list, &asked);
        let given = rows_given(&table.list, &asked, &verdict.text, claims);
        if given.iter().any(|row| ends.contains(row)) {
            return;
        } else if !given.is_empty() && !ends.is_empty() {
            in_doubt = Some((table, ends));
        }
    }
    let Some((Table { is_whole, .. }, ends)) = in_doubt else { return };
    let Some(working) = Working::of_the_task(evidence, verdict) else { return };
    let found = working.ranked(evidence.sources, |cell| is_within(cell, &asked));
    let answer = Index::of(&verdict.text);
    let is_stated = |cell: &String| {
        answer.has_phrase(cell)
            || claims.iter().any(|claim| cell.parse().is_ok_and(|it| claim.mention.admits(it)))
    };
    if found.iter().any(is_stated) {
        return;
    }
    let has_found = |row: &&&Record| {
        row.values().map(text_of).any(|cell| {
            let rank = Rank::of_text(&cell);
            found.iter().any(|it| *it == cell || (rank.is_some() && rank == Rank::of_text(it)))
        })
    };
    if let Some(row) = ends.iter().find(has_found) {
        // The query may give the amount alone, where the task asks whose it is.
        let name = row.values().map(text_of).find(|cell| Rank::of_text(cell).is_none());
        let cells: IndexSet<_> = name.into_iter().chain(found.iter().cloned()).collect();
        verdict.add(Problem::WorkedOut(Vec::from_iter(cells).join(", ")));
    } else if *is_whole {
        verdict.add(Problem::StillNeeded(None));
    }
}

/// Whether the task has the words of a cell, in any form: "plumber" for "plumbing".
fn is_within(cell: &str, asked: &Stems) -> bool {
    let words = stems(cell);
    !words.is_empty() && words.is_subset(asked)
}

/// Of the records that the task describes best, those that are at that end of some column.
fn rows_at<'l>(extreme: Extreme, list: &'l List, asked: &Stems) -> Vec<&'l Record> {
    let fit = |row: &Record| row.values().filter(|cell| is_within(&text_of(cell), asked)).count();
    let fits: Vec<_> = list.rows.iter().map(|row| (row, fit(row))).collect();
    let best = fits.iter().map(|(_, fit)| *fit).max();
    let rows: Vec<_> = fits.iter().filter(|it| Some(it.1) == best).map(|(row, _)| *row).collect();
    let mut ends = Vec::new();
    for column in list.columns() {
        let ranked = rows.iter().filter_map(|row| Some((*row, Rank::of(row.get(column)?)?)));
        let ranked: Vec<_> = ranked.filter(|(_, rank)| extreme.is_of(rank)).collect();
        let ranks = ranked.iter().map(|(_, rank)| rank);
        let end =
            ranks.reduce(|one, other| if (other > one) == extreme.is_top() { other } else { one });
        ends.extend(ranked.iter().filter(|(_, rank)| Some(rank) == end).map(|(row, _)| *row));
    }
    ends
}

/// The records that the answer names in words of its own or, failing that, has an amount of.
fn rows_given<'l>(
    list: &'l List,
    asked: &Stems,
    answer: &str,
    claims: &[Claim],
) -> Vec<&'l Record> {
    let in_answer = Index::of(answer);
    let cells = list.cells().within(&answer.to_ascii_lowercase()).into_iter().filter(|cell| {
        let text = text_of(&cell.value);
        !matches!(Rank::of(&cell.value), Some(Rank::Amount(_)))
            && in_answer.has_phrase(&text)
            && !is_within(&text, asked)
    });
    let named: Vec<_> = cells.flat_map(|cell| &cell.rows).map(|row| &list.rows[*row]).collect();
    let is_stated = |rank: Rank| matches!(rank, Rank::Amount(amount) if claims.iter().any(|it| it.mention.admits(amount)));
    match named[..] {
        [] => list
            .rows
            .iter()
            .filter(|row| row.values().filter_map(Rank::of).any(is_stated))
            .collect(),
        _ => named,
    }
}
