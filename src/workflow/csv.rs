//! The `from_csv` filter: a table as spreadsheets save it, to a map for each row.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::text::json::unfenced;

/// Ends the text as a row of its own, unless an open quote swallows it.
const END: &str = "\u{0}end";

struct Row {
    line: usize,
    cells: Vec<String>,
    after_gap: bool,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

pub(crate) fn parse(text: &str) -> Result<Vec<IndexMap<String, String>>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let text = if text.starts_with("```") { unfenced(text) } else { text };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (text, separators) = match text.as_bytes() {
        // Excel's own way to name the separator. Its line stays, empty, to keep the numbering.
        [b's', b'e', b'p', b'=', separator, b'\n', ..] => (&text[5..], vec![*separator]),
        _ => (&text[..], b"\t;,".to_vec()),
    };
    let text = format!("{text}\n{END}");
    let readings = separators.into_iter().map(|separator| read_rows(&text, separator));
    let mut rows = readings.max_by_key(|rows| regularity(rows)).unwrap_or_default();
    if let Some(last) = rows.pop().filter(|last| last.cells != [END]) {
        return Err(format!("line {} of the CSV opens a quote that is never closed", last.line));
    }

    let Some((header, rows)) = rows[header_position(&rows)..].split_first() else {
        return Ok(Vec::new());
    };
    let names = &header.cells;
    if let Some((_, name)) =
        names.iter().enumerate().find(|(i, name)| !name.is_empty() && names[..*i].contains(name))
    {
        return Err(format!(
            "the CSV's header, on line {}, has two columns named `{name}`; rename one",
            header.line
        ));
    }
    let record = |row: &Row| {
        // An unnamed first column is a row index.
        let is_unnamed =
            |column: usize| column > 0 && names.get(column).is_none_or(String::is_empty);
        if let Some((column, _)) =
            row.cells.iter().enumerate().find(|(i, cell)| !cell.is_empty() && is_unnamed(*i))
        {
            return Err(format!(
                "line {} of the CSV has a value in column {}, which the header on line {} does not \
                 name; quote values that hold the separator, and put an empty line under a title",
                row.line,
                column + 1,
                header.line
            ));
        }
        let cell = |(column, name): (usize, &String)| {
            (name.clone(), row.cells.get(column).cloned().unwrap_or_default())
        };
        Ok(names.iter().enumerate().filter(|(_, name)| !name.is_empty()).map(cell).collect())
    };
    rows.iter().filter(|row| row.cells != *names).map(record).collect()
}

/// The rows that are not empty.
fn read_rows(text: &str, separator: u8) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut gap) = (Vec::new(), false);
    for record in reader.into_records().flatten() {
        let (start, line) =
            record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let blank_lines =
            text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        let cells = record.iter().map(|cell| cell.trim().to_owned()).collect();
        let row = Row { line: line + blank_lines, cells, after_gap: gap || blank_lines > 0 };
        gap = row.filled() == 0;
        if !gap {
            rows.push(row);
        }
    }
    rows
}

/// Under the right separator the header splits, and most rows split as it does.
fn regularity(rows: &[Row]) -> (usize, usize) {
    let mut rows_of_width = BTreeMap::<usize, usize>::new();
    rows.iter().for_each(|row| *rows_of_width.entry(row.cells.len()).or_default() += 1);
    let position = header_position(rows);
    let width = rows.get(position).map_or(0, |header| header.cells.len());
    // Under a line that may be a header itself, a separator in a few values makes no table.
    let is_set_off = position == 0 || rows[position].after_gap || rows[0].cells.len() > 1;
    let body = &rows[position.min(rows.len())..];
    let mostly_split = body.iter().filter(|row| row.cells.len() > 1).count() * 4
        >= rows.len().saturating_sub(position + 1) * 3;
    let is_table = width > 1 && (is_set_off || (mostly_split && position < rows.len() / 2 + 1));
    (if is_table { rows_of_width[&width] } else { 0 }, usize::MAX - position)
}

/// A title is a row with one cell filled, or a narrower block with an empty row under it.
fn header_position(rows: &[Row]) -> usize {
    // An index column has values, and no name.
    let has_index = rows.iter().any(|row| row.filled() > 1 && !row.cells[0].is_empty());
    let width = |row: &Row| row.filled() + usize::from(has_index && row.cells[0].is_empty());
    let widest = rows.iter().map(width).max().unwrap_or(0);
    let first = rows.iter().position(|row| width(row) > 1).unwrap_or(0);
    let narrow = rows[first..].iter().take_while(|row| width(row) < widest).count();
    let is_below_title = rows.get(first + narrow).is_some_and(|row| row.after_gap && narrow <= 10);
    if is_below_title { first + narrow } else { first }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let rows = json!([{"id": "1", "body": "a, b; c\nd", "n": "1,5"}, {"id": "2", "body": "e", "n": ""}]);
        for text in [
            "id,body,n\n1,\"a, b; c\nd\",\"1,5\"\n2,e,\n",
            "\u{feff}id;body;n\r\n1;\"a, b; c\r\nd\";1,5\r\n;;\r\n2;e\r\n\r\n",
            "Tickets\t\t\nid\tbody\tn\t\n1\t\"a, b; c\nd\"\t1,5\t\n2\te\t\t",
            "Tickets, December\nBy: me\n\nid,body,n\n1,\"a, b; c\nd\",\"1,5\"\n\n2,e,",
            "sep=;\nid ; body ; n\n1;\"a, b; c\nd\";1,5\n2;e;",
        ] {
            assert_eq!(json!(parse(text).unwrap()), rows, "{text}");
        }
        assert_eq!(
            json!(parse("body\n\"a, b\"\nc\n").unwrap()),
            json!([{"body": "a, b"}, {"body": "c"}])
        );
    }

    #[test]
    fn no_row_of_data_is_taken_for_the_header() {
        for (text, first) in [
            ("body\nCannot log in; urgent\nRefund please\nDark mode", "Cannot log in; urgent"),
            ("body\nHello, it crashes\nThanks, all good\nDark mode", "Hello, it crashes"),
            (",body\n0,first\n1,second", "first"),
            (",id,body\n\n0,T1,first\n\n1,T2,second", "first"),
            ("Tickets\nid,body\n1,first", "first"),
            ("```csv\nid,body\n1,first\n```\n", "first"),
        ] {
            assert_eq!(parse(text).unwrap()[0]["body"], first, "{text}");
        }
    }

    #[test]
    fn what_is_ambiguous_names_its_line() {
        for (text, cause) in [
            ("a,b\n1,2\n\n3,4\n5,6,7\n", "line 5 of the CSV has a value in column 3"),
            ("a,b\n1,\"2\n3,4\n", "line 2 of the CSV opens a quote"),
            ("a,a\n1,2\n", "two columns named `a`"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
