//! The names of a table's columns, from one row or from two.

use std::borrow::Cow;
use std::collections::HashMap;

use super::columns::Survey;
use super::numbers::UNITS;

/// So many rows show what each column holds.
pub(super) const SAMPLE: usize = 50;

pub(super) type Cells<'t> = Vec<Cow<'t, str>>;

/// Whether the second of these rows goes on with the header, as a row of units or of years does.
pub(super) fn takes_two_rows(rows: &[Cells<'_>]) -> bool {
    let [first, second, data @ ..] = rows else { return false };
    let cell = |row: &'_ Cells<'_>, at: usize| row.get(at).map_or(String::new(), Cow::to_string);
    let holds_numbers = |rows: &[Cells<'_>], at: usize| {
        let mut survey = Survey::new();
        rows.iter().for_each(|row| survey.add(&cell(row, at)));
        survey.holds_numbers()
    };
    let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let numeric: Vec<_> = (0..second.len())
        .filter(|at| holds_numbers(data, *at) && !second[*at].is_empty())
        .collect();
    let words = numeric.iter().filter(|at| !holds_numbers(&rows[1..], **at)).count();
    let is_period =
        |at: &&usize| is_year(&second[**at]) && !data.iter().all(|row| is_year(&cell(row, **at)));
    let are_all_headings =
        !numeric.is_empty() && words + numeric.iter().filter(is_period).count() == numeric.len();
    // A cell that is merged over both rows stands in both, or is saved as an empty one below.
    let is_merged = !cell(first, 0).is_empty() && cell(first, 0) == cell(second, 0);
    let has_no_label =
        cell(second, 0).is_empty() && data.iter().all(|row| !cell(row, 0).is_empty());
    let fills_a_gap = numeric.iter().any(|at| cell(first, *at).is_empty());
    // A row of data may say "pending" for every number.
    let are_units = words > 1 && numeric.iter().any(|at| second[*at] != second[numeric[0]]);
    let has_sign = numeric.iter().any(|at| {
        second[*at].trim_matches(['(', ')']).parse().is_ok_and(|sign| UNITS.contains(&sign))
    });
    !data.is_empty()
        && (is_merged
            || (are_all_headings && (has_no_label || fills_a_gap || are_units || has_sign)))
}

/// A heading in an upper row also stands over the empty cells to its right.
pub(super) fn names(rows: &[Cells<'_>]) -> Vec<String> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut taken = TakenNames::default();
    let name = |at: usize| {
        let own = |row: &'_ Cells<'_>| row.get(at).filter(|it| !it.is_empty()).map(Cow::to_string);
        let Some((last, upper)) = rows.split_last() else { return String::new() };
        let spread = |row: &Cells<'_>| {
            let leftward = row.iter().take(at + 1).skip(1).rfind(|it| !it.is_empty());
            own(row).or_else(|| own(last).and(leftward.map(Cow::to_string)))
        };
        let mut parts: Vec<_> = upper.iter().filter_map(spread).chain(own(last)).collect();
        parts.dedup();
        let name = parts.join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
        taken.take(if name.is_empty() { format!("column_{}", at + 1) } else { name })
    };
    (0..width).map(name).collect()
}

/// A table's name that needs no quotes, unless it is a keyword, and that is not `taken`.
pub(super) fn identifier<'n>(name: &str, taken: impl Iterator<Item = &'n str>) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
    let is_usable =
        name.starts_with(char::is_alphabetic) && !name.to_lowercase().starts_with("sqlite_");
    let mut taken = TakenNames(taken.map(|name| (name.to_ascii_lowercase(), 1)).collect());
    taken.take(if is_usable { name } else { format!("t_{name}") })
}

/// Each name in lower case, with the last number that was put after it.
#[derive(Default)]
struct TakenNames(HashMap<String, usize>);

impl TakenNames {
    /// `name`, with a number if it is taken.
    fn take(&mut self, name: String) -> String {
        let (stem, mut free) = (name.to_ascii_lowercase(), name.clone());
        while self.0.contains_key(&free.to_ascii_lowercase()) {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            free = format!("{name}_{number}");
        }
        self.0.insert(free.to_ascii_lowercase(), 1);
        free
    }
}
