//! Tables as Markdown, with each value under its own heading.

use std::ops::Range;

/// In bytes. A longer text is not repeated in each cell that it spans.
const LONGEST_LABEL: usize = 200;

type Row = Vec<String>;

pub(super) struct Cell {
    pub text: String,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// Whether a text that spans several cells belongs to each. A figure would be counted twice.
pub(super) fn is_label(text: &str) -> bool {
    let is_year =
        || text.len() == 4 && text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    text.len() <= LONGEST_LABEL && (text.contains(char::is_alphabetic) || is_year())
}

/// The same as [`table`], from cells that may be merged. They are in the order of their rows.
pub(super) fn merged_table(mut cells: Vec<Cell>) -> String {
    cells.retain(|cell| !cell.text.is_empty());
    let height = cells.iter().map(|cell| cell.rows.start + 1).max().unwrap_or(0);
    let width = cells.iter().map(|cell| cell.columns.start + 1).max().unwrap_or(0);
    let mut rows = vec![Row::new(); height];
    for line in cells.chunk_by(|a, b| a.rows.start == b.rows.start) {
        for Cell { text, rows: down, columns: across } in line {
            // What is alone in its row is a title, and belongs to no column.
            let wide = if is_label(text) && line.len() > 1 { across.len() } else { 1 };
            let tall = if is_label(text) || (across.start == 0 && text.len() < 20) {
                down.len()
            } else {
                1
            };
            let end = (across.start + wide.max(1)).min(width);
            for row in rows.iter_mut().skip(down.start).take(tall.max(1)) {
                row.resize(row.len().max(end), String::new());
                row[across.start..end].fill(text.clone());
            }
        }
    }
    table(rows)
}

/// The first row is the header. So is a row of words after an empty one, which starts another table.
pub(super) fn table(rows: Vec<Row>) -> String {
    let is_words =
        |row: &Row| filled(row) > 1 && row.iter().all(|it| it.is_empty() || is_label(it));
    let has_figures = rows.iter().any(|row| filled(row) > 1 && !is_words(row));
    let tables = rows.chunk_by(|above, row| !(has_figures && filled(above) == 0 && is_words(row)));
    tables.map(one_table).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Rows of one cell above the header are a title, and stand before the table.
fn one_table(rows: &[Row]) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| filled(row) > 0).collect();
    let (title, rows) = rows.split_at(rows.iter().take_while(|row| filled(row) < 2).count());
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let is_used = |at: &usize| rows.iter().any(|row| row.get(*at).is_some_and(|it| !it.is_empty()));
    let used: Vec<_> = (0..width).filter(is_used).collect();
    let mut text: String = title.iter().map(|row| row.concat() + "\n\n").collect();
    for (position, row) in rows.iter().enumerate() {
        for at in &used {
            let cell = row.get(*at).map_or("", String::as_str).replace('|', "\\|");
            let lines: Vec<_> = cell.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
            text.extend(["| ", &lines.join(" "), " "]);
        }
        text.push_str("|\n");
        if position == 0 {
            text.extend([&"|---".repeat(used.len()), "|\n"]);
        }
    }
    text.trim_end().to_owned()
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}
