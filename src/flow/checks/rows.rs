//! An answer from a query must say what the query gave, and the query must be about the task. A small
//! model may run a good query and answer with a name from the question, or answer well from a bad one.

use std::sync::LazyLock;

use regex::Regex;

use super::{Evidence, Problem, Verdict};
use crate::text::json::{leaves, text_of};
use crate::text::values::{Form, Mention, mentions};
use crate::text::words::BY_SPELLING;

/// A longer result is there to be summed up.
const MOST_CELLS: usize = 3;

/// A query for the first or the last value of the very column that it sorts.
static END_OF_A_COLUMN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)^SELECT\s+(?<shown>.+?)\s+FROM\b.*\bORDER BY\s+(?<sorted>.+?)(?:\s+(?:ASC|DESC))?\s+LIMIT 1\b")
        .expect("the pattern is valid")
});

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let is_wanted = evidence.is_checked() && evidence.is_final && verdict.answer.is_string();
    let Some(used) = evidence.uses.last().filter(|used| is_wanted && evidence.is_query(used))
    else {
        return;
    };
    let Ok(found) = &used.result else { return };
    let cells = leaves(&found.value);
    if cells.len() > MOST_CELLS {
        return;
    }
    if let Some(number) = unused_number(evidence) {
        verdict.add(Problem::StillNeeded(Some(format!("a query that uses {number}"))));
    } else if is_alphabetical(evidence.task, &text_of(&used.args["query"]), &cells) {
        verdict.add(Problem::StillNeeded(Some("a query that does not sort by spelling".into())));
    // A count of nothing may be put as "none".
    } else if cells != ["0"] && !verdict.draws_on(used) {
        verdict.problems.extend(cells.into_iter().take(1).map(Problem::Quote));
    }
}

/// A whole number of the task that no call has, and no result. One of a single digit may be a rank.
fn unused_number(evidence: &Evidence<'_>) -> Option<String> {
    let calls = evidence.uses.iter().filter(|used| used.result.is_ok());
    let seen: String = calls.map(|used| format!("{} {}\n", used.args, used.text())).collect();
    let is_unused = |mention: &Mention| {
        mention.form() == Form::Number
            && mention.text.len() > 1
            && mention.text.bytes().all(|it| it.is_ascii_digit())
            && !seen.contains(&mention.text)
            // A year may be what the whole table is about.
            && mention.amount().is_some_and(|it| !(1000.0..=2200.0).contains(&it))
    };
    mentions(evidence.task).into_iter().find(is_unused).map(|mention| mention.text)
}

/// Asked for the first team in a table, a model takes the first in the alphabet.
fn is_alphabetical(task: &str, query: &str, cells: &[String]) -> bool {
    let task = task.to_lowercase();
    END_OF_A_COLUMN.captures(query.trim()).is_some_and(|query| query["shown"] == query["sorted"])
        && cells.iter().all(|cell| !cell.contains(char::is_numeric))
        && !BY_SPELLING.iter().any(|words| task.contains(words))
}
