//! A workbook's cells, as its reader hands them over.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// What a cell holds in place of a formula whose result was never stored.
pub(in crate::live) const NO_RESULT: &str = "#FORMULA NOT WORKED OUT";

/// These part cells and rows. XML cannot hold them.
const CELL_END: char = '\u{1f}';
const ROW_END: char = '\u{1e}';

#[derive(Serialize, Deserialize)]
pub(in crate::live) struct Workbook {
    /// Those that are not empty.
    pub sheets: Vec<Sheet>,
    /// The hidden things that were left out.
    pub gaps: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::live) struct Sheet {
    pub name: String,
    /// The number of each row that is not empty.
    numbers: Vec<usize>,
    /// One text takes a fraction of the time and memory that a million would.
    cells: String,
}

impl Sheet {
    #[cfg(feature = "documents")]
    pub fn new(name: String, rows: impl Iterator<Item = (usize, Vec<String>)>) -> Self {
        let (mut numbers, mut cells) = (Vec::new(), String::new());
        for (number, row) in rows {
            numbers.push(number);
            for cell in row {
                cells.extend(cell.split([CELL_END, ROW_END]));
                cells.push(CELL_END);
            }
            cells.push(ROW_END);
        }
        Self { name, numbers, cells }
    }

    /// Each with its number. A row ends at its last cell that is not empty.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Vec<Cow<'_, str>>)> {
        let rows = self.cells.split(ROW_END);
        let rows = rows.map(|row| row.split_terminator(CELL_END).map(Cow::from).collect());
        self.numbers.iter().copied().zip(rows)
    }
}
