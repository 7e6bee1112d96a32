//! A table that may be too long to hold as cells, read a row at a time.

use std::borrow::Cow;

use super::layout::TableLayout;
use super::rows::{Row, split};
use super::{Options, body_of, stray_quote};

/// The separator and the header are found in so many bytes.
const SAMPLE: usize = 256 << 10;

pub(crate) struct Table<'a> {
    /// From the header on.
    text: &'a str,
    pub separator: Option<char>,
    header: Row<'a>,
}

impl<'a> Table<'a> {
    /// The lines of `text` end in `\n`.
    pub fn find(text: &'a str, options: Options, notes: &mut Vec<String>) -> Result<Self, String> {
        let (body, first_line, options) = body_of(text, options);
        let sample = &body[..body.floor_char_boundary(SAMPLE)];
        let TableLayout { separator, rows, .. } =
            TableLayout::find(sample, first_line, options, notes)?;
        let header = rows.into_iter().next().ok_or("the CSV has no header")?;
        let above = body.split_inclusive('\n').take(header.line - first_line).map(str::len).sum();
        Ok(Self { text: &body[above..], separator, header })
    }

    /// The header and the rows under it, each with its line.
    pub fn rows(&self) -> impl Iterator<Item = Result<(usize, Vec<Cow<'a, str>>), String>> {
        let header = &self.header;
        let is_header_again = |row: &Row<'_>| {
            row.line > header.line && row.cells == header.cells && header.filled() > 1
        };
        split(self.text, header.line, self.separator).filter(move |row| !is_header_again(row)).map(
            |row| {
                if row.has_stray_quote { Err(stray_quote(&row)) } else { Ok((row.line, row.cells)) }
            },
        )
    }
}
