//! A table as spreadsheets save it, to a map for each row. Whatever is left out or in doubt is
//! noted, and what is ambiguous is refused.

mod layout;
mod rows;
mod settings;
mod stream;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;

use super::json::unfenced;
use layout::TableLayout;
use rows::Row;
pub(crate) use settings::{DateOrder, DecimalMark, TableSettings};
pub(crate) use stream::Table;

type Record = IndexMap<String, String>;

/// What is known about a table, and so need not be found.
#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub separator: Option<Separator>,
    /// The number of lines above the header.
    pub skip: Option<usize>,
    /// They are keys of a tool, and not arguments of `from_csv`.
    pub given_as_keys: bool,
}

impl Options {
    /// How the author writes these settings, for a message that advises them.
    fn spelling(self, settings: &[(&str, &dyn std::fmt::Display)]) -> String {
        let sign = if self.given_as_keys { ": " } else { "=" };
        let each = settings.iter().map(|(name, value)| format!("{name}{sign}{value}"));
        let all = each.collect::<Vec<_>>().join(", ");
        if self.given_as_keys { format!("`{all}`") } else { format!("`from_csv({all})`") }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Separator {
    Character(char),
    /// The table has one column.
    Nothing,
}

impl Separator {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.parse() {
            _ if text.is_empty() => Ok(Self::Nothing),
            Ok(character) if !"\"\r\n".contains(character) => Ok(Self::Character(character)),
            _ => Err(format!(
                "`sep` is one character, or \"\" for one column; it cannot be {text:?}"
            )),
        }
    }

    fn character(self) -> Option<char> {
        match self {
            Self::Character(character) => Some(character),
            Self::Nothing => None,
        }
    }
}

pub(crate) fn parse(
    text: &str,
    options: Options,
    notes: &mut Vec<String>,
) -> Result<Vec<Record>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let text = if text.starts_with("```") { unfenced(text) } else { text };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (body, first_line, options) = body_of(&text, options);
    let layout = TableLayout::find(body, first_line, options, notes)?;
    if let Some(row) = layout.rows.iter().find(|row| row.has_stray_quote) {
        return Err(stray_quote(row));
    }
    let Some((header, body)) = layout.rows.split_first() else {
        return match options.skip {
            Some(skip @ 1..) => {
                Err(format!("the CSV has no header after the {skip} lines to skip"))
            }
            _ => Ok(Vec::new()),
        };
    };
    if layout.title_rows == 0 && options.skip.is_none() && stands_apart(body) {
        return Err(format!(
            "line {} of the CSV may be its header or a title, since an empty line parts it from the \
             rows; remove that line, or say how many lines are above the header with \
             `from_csv(skip=…)`",
            header.line
        ));
    }
    let is_header_again = |row: &&Row<'_>| header.filled() > 1 && row.cells == header.cells;
    let (repeats, body): (Vec<_>, Vec<_>) = body.iter().partition(is_header_again);
    notes.extend(note_on(repeats.into_iter(), "repeats the header, and was left out"));
    let names = column_names(header, &body, notes)?;
    note_odd_rows(&body, &names, layout.separator, notes);
    body.iter().map(|row| record(row, &names, header.line)).collect()
}

/// What follows the lines to skip, the number of its first line, and all that is known of it.
fn body_of(text: &str, mut options: Options) -> (&str, usize, Options) {
    let mut skipped = options.skip.unwrap_or(0);
    // Excel's own way to name the separator.
    if let [b's', b'e', b'p', b'=', named, b'\n', ..] = text.as_bytes() {
        options.separator.get_or_insert(Separator::Character(char::from(*named)));
        skipped = skipped.max(1);
    }
    let start: usize = text.split_inclusive('\n').take(skipped).map(str::len).sum();
    (&text[start..], skipped.saturating_add(1), options)
}

fn stray_quote(row: &Row<'_>) -> String {
    format!(
        "line {} of the CSV opens a quote that does not close its cell; put the whole cell in \
         quotes, and double each quote inside it",
        row.line
    )
}

/// Whether an empty row stands above the first of these rows, and no other.
fn stands_apart(body: &[Row<'_>]) -> bool {
    matches!(body, [first, others @ ..] if first.is_after_gap
        && !others.is_empty()
        && others.iter().all(|row| !row.is_after_gap))
}

enum Column {
    Named(String),
    /// It may hold no value.
    Unnamed,
    RowNumbers,
}

fn column_names(
    header: &Row<'_>,
    body: &[&Row<'_>],
    notes: &mut Vec<String>,
) -> Result<Vec<Column>, String> {
    let line = header.line;
    let mut names: Vec<&str> = header.cells.iter().map(|name| name.trim()).collect();
    let mut has_row_numbers = false;
    if names[0].is_empty() && body.iter().any(|row| !row.cells[0].is_empty()) {
        let counts_from =
            |first: usize| (first..).zip(body).all(|(n, row)| row.cells[0] == n.to_string());
        has_row_numbers = counts_from(0) || counts_from(1);
        let fate = if has_row_numbers {
            "only numbers the rows, so it was left out"
        } else {
            "was named `column_1`"
        };
        notes.push(format!("the CSV's first column has no name on line {line}, and {fate}"));
        names[0] = "column_1";
    }
    let mut seen = std::collections::HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(**name)) {
        return Err(format!(
            "the CSV's header, on line {line}, has two columns named `{name}`; rename one, or say \
             where the header is with `from_csv(skip=…)`"
        ));
    }
    let column = |(position, name): (usize, &&str)| match *name {
        _ if position == 0 && has_row_numbers => Column::RowNumbers,
        "" => Column::Unnamed,
        name => Column::Named(name.to_owned()),
    };
    Ok(names.iter().enumerate().map(column).collect())
}

fn note_odd_rows(
    body: &[&Row<'_>],
    columns: &[Column],
    separator: Option<char>,
    notes: &mut Vec<String>,
) {
    let named = columns.iter().rposition(|column| matches!(column, Column::Named(_)));
    let short = body.iter().filter(|row| named.is_some_and(|last| row.cells.len() <= last));
    notes.extend(note_on(
        short.copied(),
        "has fewer cells than the header, and the rest were taken as empty",
    ));

    // A quote that starts one row's text, and an inch mark that ends another's, look like one cell.
    let Some(separator) = separator else { return };

    let may_be_several = |row: &&&Row<'_>| {
        let is_row = |line: &str| {
            line.split(separator).count() == columns.len() && line.matches('"').count() < 2
        };
        row.text.lines().count() > 1 && row.text.lines().all(is_row)
    };
    let joined = body.iter().filter(may_be_several).copied();
    notes.extend(note_on(
        joined,
        "has a quoted cell that takes in lines which look like rows of their own",
    ));
}

/// One note for all of `rows`, if there are any.
fn note_on<'a>(mut rows: impl Iterator<Item = &'a Row<'a>>, what: &str) -> Option<String> {
    let first = rows.next()?.line;
    Some(match rows.count() {
        0 => format!("line {first} of the CSV {what}"),
        more => format!("line {first} of the CSV {what}; the same goes for {more} more"),
    })
}

fn record(row: &Row<'_>, columns: &[Column], header_line: usize) -> Result<Record, String> {
    let mut record = Record::new();
    for position in 0..columns.len().max(row.cells.len()) {
        let cell = row.cells.get(position).map_or("", |cell| cell);
        match columns.get(position).unwrap_or(&Column::Unnamed) {
            Column::Named(name) => {
                record.insert(name.clone(), cell.to_owned());
            }
            Column::Unnamed if !cell.trim().is_empty() => {
                return Err(format!(
                    "line {} of the CSV has a value in column {}, which the header on line \
                     {header_line} does not name; quote values that hold the separator, or give the \
                     separator and the lines above the header with `from_csv(sep=…, skip=…)`",
                    row.line,
                    position + 1
                ));
            }
            Column::Unnamed | Column::RowNumbers => {}
        }
    }
    Ok(record)
}
