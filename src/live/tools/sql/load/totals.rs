//! Rows of totals and subtotals, which a sum would count twice. A row is one if it is named so, and
//! one of its numbers adds up the rows above it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::columns::Kind;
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

pub(super) struct Totals<'k> {
    kinds: &'k [Kind],
    so_far: Sums,
    /// The sums as they stood at each row of totals.
    marks: Vec<Sums>,
    pub left_out: Vec<usize>,
    /// The first line that is called a total and nothing else, but adds up nothing.
    pub unexplained: Option<usize>,
}

#[derive(Clone)]
struct Sums {
    rows: usize,
    columns: Vec<f64>,
}

impl<'k> Totals<'k> {
    pub fn new(kinds: &'k [Kind]) -> Self {
        let so_far = Sums { rows: 0, columns: vec![0.0; kinds.len()] };
        Self { kinds, marks: vec![so_far.clone()], so_far, left_out: Vec::new(), unexplained: None }
    }

    /// Takes each row in turn, and gives whether it is to be kept.
    pub fn admit(&mut self, line: usize, cells: &[Cow<'_, str>]) -> bool {
        let row = || self.kinds.iter().zip(cells);
        let numbers = || row().map(|(kind, cell)| kind.number(cell).map(|number| number.value));
        let texts = row().filter(|(kind, _)| !matches!(kind, Kind::Numbers(..)));
        if let Some((_, label)) = texts.take(LABELS).find(|(_, cell)| LABEL.is_match(cell)) {
            let is_bare = !label.trim_end_matches(':').contains(' ')
                || label.to_lowercase().starts_with("sub");
            // A firm called Total may well have the same amount as the one row above it.
            let adds_up = |mark: &Sums| {
                let sums =
                    self.so_far.columns.iter().zip(&mark.columns).map(|(now, then)| now - then);
                let is_sum = |(own, sum): (Option<f64>, f64)| {
                    own.is_some_and(|own| (own - sum).abs() < own.abs() * TOLERANCE)
                };
                let is_alone = self.so_far.rows - mark.rows == 1;
                (!is_alone || is_bare || !self.left_out.is_empty())
                    && numbers().zip(sums).any(is_sum)
            };
            if self.marks.iter().any(adds_up) {
                self.marks.push(self.so_far.clone());
                if self.marks.len() > MOST_GROUPS {
                    self.marks.remove(1);
                }
                self.left_out.push(line);
                return false;
            } else if is_bare && numbers().flatten().next().is_some() {
                self.unexplained.get_or_insert(line);
            }
        }
        self.so_far.rows += 1;
        let amounts = self.kinds.iter().zip(cells).map(|(kind, cell)| kind.number(cell));
        for (sum, amount) in self.so_far.columns.iter_mut().zip(amounts) {
            *sum += amount.map_or(0.0, |amount| amount.value);
        }
        true
    }

    /// Whether `first`, the first row that was kept, adds up all the others.
    pub fn is_on_top(&self, line: usize, first: &[Cow<'_, str>]) -> bool {
        let is_half = |((kind, cell), sum): ((&Kind, &Cow<'_, str>), &f64)| {
            kind.number(cell)
                .is_some_and(|own| (2.0 * own.value - sum).abs() < own.value.abs() * TOLERANCE)
        };
        self.unexplained == Some(line)
            && self.kinds.iter().zip(first).zip(&self.so_far.columns).any(is_half)
    }
}
