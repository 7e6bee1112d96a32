//! The distinct cells of a list, so that a sentence is held against a long one without reading every
//! row.

use std::collections::{BTreeSet, HashMap, HashSet};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;
use serde_json::Value;

use super::Record;
use crate::text::json::text_of;
use crate::text::names;

/// A longer cell is a remark, and neither names its record nor is a status.
pub(crate) const LONGEST_CELL: usize = 60;

/// One text or whole number in one column, with the positions of the rows that have it there.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub column: String,
    pub value: Value,
    pub rows: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cells {
    short: Vec<Cell>,
    /// Has a pattern for each of those. `None` if they are more than it can hold.
    finder: Option<AhoCorasick>,
    folded_by_column: HashMap<String, HashSet<String>>,
}

impl Cells {
    pub(super) fn of(rows: &[Record]) -> Self {
        let mut distinct = IndexMap::<_, Vec<usize>>::new();
        for (position, row) in rows.iter().enumerate() {
            for cell in row.iter().filter(|(_, value)| value.is_string() || value.is_u64()) {
                distinct.entry(cell).or_default().push(position);
            }
        }
        let (mut short, mut folded_by_column) = (Vec::new(), HashMap::<_, HashSet<_>>::new());
        for ((column, value), rows) in distinct {
            if let Value::String(text) = value {
                folded_by_column.entry(column.clone()).or_default().insert(names::fold(text));
            }
            if (2..=LONGEST_CELL).contains(&text_of(value).len()) {
                short.push(Cell { column: column.clone(), value: value.clone(), rows });
            }
        }
        // The other kinds search faster, and take longer to build than the few searches take.
        let finder = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(short.iter().map(|cell| text_of(&cell.value).to_ascii_lowercase()));
        Self { short, finder: finder.ok(), folded_by_column }
    }

    /// Those that occur in `text`, which is in ASCII lower case, even as part of a word.
    pub fn within(&self, text: &str) -> Vec<&Cell> {
        let matches = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text));
        let positions: BTreeSet<_> = matches.map(|found| found.pattern().as_usize()).collect();
        positions.into_iter().map(|position| &self.short[position]).collect()
    }

    /// Whether `column` has `text` somewhere, in any case or width.
    pub fn has_in(&self, column: &str, text: &str) -> bool {
        self.folded_by_column.get(column).is_some_and(|texts| texts.contains(&names::fold(text)))
    }
}
