//! Which lines of a table make one row.

use super::prose::in_spoken_order;
use super::spans::Span;
use crate::text::terms::is_unspaced;

pub(super) type Row = Vec<Cell>;

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub text: String,
    is_figure: bool,
    /// In points: the room that its last line leaves, and the width of its first word.
    room_left: f64,
    first_word: f64,
}

impl Cell {
    /// `room` is the width of its column.
    pub fn of(span: &Span, room: f64) -> Self {
        let width = span.right - span.left;
        let letters = span.text.chars().take_while(|c| *c != ' ' && !is_unspaced(*c)).count() + 2;
        Self {
            text: in_spoken_order(span.text.clone()),
            is_figure: span.is_figure(),
            room_left: room - width,
            first_word: width * letters as f64 / span.text.chars().count().max(1) as f64,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn append(&mut self, more: &Self) {
        if self.is_empty() {
            self.clone_from(more);
        } else if !more.is_empty() {
            *self = Self { text: format!("{} {}", self.text, more.text), ..*more };
        }
    }
}

pub(super) fn append(row: &mut Row, line: &Row) {
    row.iter_mut().zip(line).for_each(|(above, cell)| above.append(cell));
}

/// Whether `line` only goes on with the cells of `row`, each of which had no room for its next word.
pub(super) fn wraps(row: &Row, line: &Row, is_ruled: bool) -> bool {
    let pairs = || row.iter().zip(line);
    let goes_on = |(above, cell): (&Cell, &Cell)| {
        let is_word = |cell: &Cell| !cell.is_figure || cell.text.contains(char::is_alphabetic);
        cell.is_empty()
            || (!above.is_empty()
                && is_word(above)
                && is_word(cell)
                && above.room_left < cell.first_word)
    };
    let is_as_full = pairs().all(|(above, cell)| above.is_empty() == cell.is_empty());
    let has_no_new_label = line[0].is_empty() || line[0].text.starts_with(char::is_lowercase);
    pairs().all(goes_on) && !is_as_full && (is_ruled || has_no_new_label)
}

/// The rows of lines that stand half a row apart. Either one row is centred beside a long cell, or
/// a label is centred beside several rows, and then it belongs to each.
pub(super) fn of_staggered(lines: Vec<&Row>) -> Vec<Row> {
    let figures = |at: usize| lines.iter().filter(|line| line[at].is_figure).count();
    let Some(busy) = (0..lines[0].len()).rfind(|at| figures(*at) > 1) else {
        let mut row = Row::from(&lines[0][..]);
        lines[1..].iter().for_each(|line| append(&mut row, line));
        return vec![row];
    };
    let mut rows: Vec<Row> =
        lines.iter().filter(|line| line[busy].is_figure).map(|line| (*line).clone()).collect();
    let mut above = 0usize;
    for line in lines {
        if line[busy].is_figure {
            above += 1;
        } else {
            let end = (above + 1).min(rows.len());
            rows[above.saturating_sub(1)..end].iter_mut().for_each(|row| append(row, line));
        }
    }
    rows
}
