//! A web page's text.

use html_to_markdown_rs::{ConversionOptions, GridCell, TableData, convert};

use super::damaged;
use super::grid::{self, Cell};
use super::shifts::{LOWERED, RAISED, with_shifts};

/// As in a browser.
const WIDEST_CELL: u32 = 1000;

const EMPHASES: [&str; 6] = ["b", "strong", "i", "em", "mark", "ins"];

pub(super) fn markdown(source: &str) -> Result<String, String> {
    converted(source, &[&EMPHASES[..], &["a"]].concat())
}

pub(super) fn markdown_with_links(source: &str) -> Result<String, String> {
    converted(source, &EMPHASES)
}

/// Of the `stripped` tags, only the text is kept.
fn converted(source: &str, stripped: &[&str]) -> Result<String, String> {
    let mut options = ConversionOptions {
        sup_symbol: RAISED.into(),
        sub_symbol: LOWERED.into(),
        strip_tags: stripped.iter().map(ToString::to_string).collect(),
        // A reading aid would part the letters of the word that it stands over.
        exclude_selectors: ["rt", "rp"].map(String::from).into(),
        compact_tables: true,
        skip_images: true,
        extract_metadata: false,
        include_document_structure: source.contains("rowspan") || source.contains("colspan"),
        ..ConversionOptions::default()
    };
    // It would drop each form, and some pages are all one form.
    options.preprocessing.enabled = false;
    let converted = convert(source, options).map_err(damaged)?;
    let mut text = converted.content.unwrap_or_default();
    // The library leaves empty the cells that a label spans.
    for TableData { grid, markdown } in converted.tables {
        if grid.cells.iter().any(|cell| cell.row_span > 1 || cell.col_span > 1)
            && !markdown.trim().is_empty()
        {
            text = text.replacen(markdown.trim(), &grid::merged_table(placed(grid.cells)), 1);
        }
    }
    Ok(with_shifts(&text))
}

/// A cell stands in the next column that no cell from above reaches into.
fn placed(cells: Vec<GridCell>) -> Vec<Cell> {
    let (mut free_from, mut row, mut column) = (Vec::<usize>::new(), 0, 0);
    let place = |cell: GridCell| {
        if std::mem::replace(&mut row, cell.row as usize) != cell.row as usize {
            column = 0;
        }
        column += free_from.iter().skip(column).take_while(|free| **free > row).count();
        let rows = row..row + cell.row_span as usize;
        let columns = column..column + cell.col_span.clamp(1, WIDEST_CELL) as usize;
        column = columns.end;
        free_from.resize(free_from.len().max(column), 0);
        free_from[columns.clone()].fill(rows.end);
        Cell { text: cell.content, rows, columns }
    };
    cells.into_iter().map(place).collect()
}
