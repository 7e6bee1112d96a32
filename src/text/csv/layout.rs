//! Finds a table's separator and its header.

use std::cmp::Reverse;

use super::Options;
use super::rows::{Row, split};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// More rows than this are a table of their own, and no title.
const LONGEST_TITLE: usize = 10;

pub(super) struct TableLayout<'a> {
    pub separator: Option<char>,
    /// The header, and the rows under it.
    pub rows: Vec<Row<'a>>,
    /// How many rows of a title were left out.
    pub title_rows: usize,
}

impl<'a> TableLayout<'a> {
    pub fn find(
        text: &'a str,
        first_line: usize,
        options: Options,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let layout = Self::best(text, first_line, options, notes)?;
        if let (1.., Some(Row { line, .. })) = (layout.title_rows, layout.rows.first()) {
            notes.push(format!(
                "line {line} of the CSV was taken as its header, and what is above it was left \
                 out; if that is right, say so with {}",
                options.spelling(&[("skip", &(line - 1))])
            ));
        }
        Ok(layout)
    }

    fn best(
        text: &'a str,
        first_line: usize,
        options: Options,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let under = |separator| {
            let mut rows: Vec<_> = split(text, first_line, separator).collect();
            let title_rows = if options.skip.is_some() { 0 } else { title_length(&rows) };
            rows.drain(..title_rows);
            Self { separator, rows, title_rows }
        };
        if let Some(separator) = options.separator {
            return Ok(under(separator.character()));
        }
        let present = SEPARATORS.into_iter().filter(|separator| text.contains(*separator));
        let mut layouts: Vec<_> = present.map(|separator| under(Some(separator))).collect();
        layouts.retain(|layout| layout.rows.first().is_some_and(|header| header.cells.len() > 1));
        layouts.sort_by_key(|layout| Reverse(layout.fit()));
        let mut layouts = layouts.into_iter();
        match (layouts.next(), layouts.next()) {
            (Some(best), Some(next)) if best.fit() == next.fit() => {
                let [one, other] = [&best, &next].map(|layout| layout.separator.unwrap_or(','));
                Err(format!(
                    "line {} of the CSV splits as well at {one:?} as at {other:?}; say which with {}",
                    best.rows[0].line,
                    options.spelling(&[("sep", &format!("{one:?}"))])
                ))
            }
            (Some(best), _) => Ok(best),
            (None, _) => {
                let column = under(None);
                notes.extend(column.doubt_about_one_column(options));
                Ok(column)
            }
        }
    }

    /// Under the right separator, most rows split as the header does, and little is left out.
    fn fit(&self) -> (usize, Reverse<usize>) {
        let width = self.rows.first().map_or(0, |header| header.cells.len());
        let regular =
            self.rows.iter().filter(|row| row.cells.len() == width && !row.has_stray_quote);
        (regular.count(), Reverse(self.title_rows))
    }

    fn doubt_about_one_column(&self, options: Options) -> Option<String> {
        let (header, body) = self.rows.split_first()?;
        let separator = SEPARATORS.into_iter().find(|separator| {
            let holds_it =
                |row: &&Row<'_>| !row.text.starts_with('"') && row.text.contains(*separator);
            body.iter().filter(holds_it).count() * 2 > body.len()
        })?;
        Some(format!(
            "the CSV was read as one column under the header on line {}, though most rows hold \
             {separator:?}; settle it with {}, or {}",
            header.line,
            options.spelling(&[("sep", &"\"\"")]),
            options.spelling(&[("sep", &format!("{separator:?}")), ("skip", &"…")])
        ))
    }
}

/// A title is a few rows of one cell each, or a few narrower rows with an empty row under them.
fn title_length(rows: &[Row<'_>]) -> usize {
    // A column of row numbers has values, and no name.
    let has_index = rows.iter().any(|row| row.filled() > 1 && !row.cells[0].is_empty());
    let width = |row: &Row<'_>| row.filled() + usize::from(has_index && row.cells[0].is_empty());
    let is_header = |position: &usize| {
        let (above, header, below) = (&rows[..*position], &rows[*position], &rows[position + 1..]);
        let widest_above = above.iter().map(width).max().unwrap_or(0);
        let splitting = below.iter().filter(|row| row.cells.len() > 1).count();
        let is_set_off = header.is_after_gap || above.iter().all(|row| row.cells.len() > 1);
        let is_table =
            splitting * 2 > below.len() || (is_set_off && below.is_empty() && *position == 1);
        let has_number = header.cells.iter().any(|cell| cell.parse::<f64>().is_ok());
        let is_below_title = widest_above == 1 || (header.is_after_gap && !has_number);
        width(header) > widest_above && is_table && is_below_title
    };
    (1..rows.len().min(LONGEST_TITLE + 1))
        .filter(is_header)
        // Past the first header, a wider row is a mistake in the table, unless it starts a new block.
        .reduce(|first, later| if rows[later].is_after_gap { later } else { first })
        .unwrap_or(0)
}
