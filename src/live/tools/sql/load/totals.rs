//! Rows of totals and subtotals, which a sum would count twice. A row is one if it is named so, and
//! one of its numbers adds up the rows above it.

use std::sync::LazyLock;

use regex::Regex;
use rusqlite::types::ValueRef;

use crate::text::words::ROW_OF_TOTALS;

/// A total may reach back over so many subtotals, or else to the first row.
const MOST_GROUPS: usize = 64;
/// Its label is in one of the first columns of text.
const LABELS: usize = 3;
/// The parts may each have been rounded.
const TOLERANCE: f64 = 0.005;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let words = ROW_OF_TOTALS.join("|");
    let pattern =
        format!(r"(?i)^(?:{words})(?:[ :(].*)?$|[ :(](?:{words})[):]?$|[合小総]計|^計|[ 　]計$");
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) struct Totals {
    so_far: Sums,
    /// The sums as they stood at each row of totals.
    marks: Vec<Sums>,
    /// Among such rows, one of numbers alone needs no label to be a total.
    all_have_text: bool,
    pub left_out: Vec<usize>,
    /// The first line that is called a total and nothing else, but adds up nothing.
    pub unexplained: Option<usize>,
}

#[derive(Clone)]
struct Sums {
    rows: usize,
    columns: Vec<f64>,
}

impl Totals {
    pub fn new(width: usize) -> Self {
        let so_far = Sums { rows: 0, columns: vec![0.0; width] };
        Self {
            marks: vec![so_far.clone()],
            so_far,
            all_have_text: true,
            left_out: Vec::new(),
            unexplained: None,
        }
    }

    /// Takes each row in turn, and gives whether it is to be kept.
    pub fn admit(&mut self, line: usize, row: &[ValueRef<'_>]) -> bool {
        let texts = || row.iter().filter_map(|value| value.as_str().ok());
        let has_text = texts().next().is_some();
        let unnamed = (!has_text && self.all_have_text).then_some("");
        if let Some(label) = texts().take(LABELS).find(|text| LABEL.is_match(text)).or(unnamed) {
            let is_one_word = has_text && !label.trim_end_matches(':').contains(' ');
            let is_bare = is_one_word || label.to_lowercase().starts_with("sub");
            // A firm called Total may well have the same amount as the one row above it.
            let fewest = if is_bare || !self.left_out.is_empty() { 1 } else { 2 };
            let adds_up = |mark: &Sums| {
                let sums =
                    self.so_far.columns.iter().zip(&mark.columns).map(|(now, then)| now - then);
                self.so_far.rows - mark.rows >= fewest && has_one_of(row, sums)
            };
            if self.marks.iter().any(adds_up) {
                self.marks.push(self.so_far.clone());
                if self.marks.len() > MOST_GROUPS {
                    self.marks.remove(1);
                }
                self.left_out.push(line);
                return false;
            } else if is_bare && row.iter().any(|value| amount(value) != 0.0) {
                self.unexplained.get_or_insert(line);
            }
        }
        self.all_have_text &= has_text;
        self.so_far.rows += 1;
        self.so_far.columns.iter_mut().zip(row).for_each(|(sum, value)| *sum += amount(value));
        true
    }

    /// Whether `first`, the first row that was kept, adds up all the others.
    pub fn is_on_top(&self, line: usize, first: &[ValueRef<'_>]) -> bool {
        self.unexplained == Some(line)
            && has_one_of(first, self.so_far.columns.iter().map(|sum| sum / 2.0))
    }
}

/// Whether `row` has one of the sums, in its column.
fn has_one_of(row: &[ValueRef<'_>], sums: impl Iterator<Item = f64>) -> bool {
    row.iter().map(amount).zip(sums).any(|(own, sum)| (own - sum).abs() < own.abs() * TOLERANCE)
}

fn amount(value: &ValueRef<'_>) -> f64 {
    match *value {
        ValueRef::Integer(number) => number as f64,
        ValueRef::Real(number) => number,
        ValueRef::Null | ValueRef::Text(_) | ValueRef::Blob(_) => 0.0,
    }
}
