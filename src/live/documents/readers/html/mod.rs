//! A web page's text.

mod amend;

use std::sync::LazyLock;

use encoding_rs::Encoding;
use html_to_markdown_rs::{ConversionOptions, GridCell, TableData, convert};
use regex::bytes::Regex;

use super::grid::{self, Cell};
use super::shifts::{LOWERED, RAISED, with_shifts};
use super::{Document, damaged, plain};

/// As in a browser.
const WIDEST_CELL: u32 = 1000;

const EMPHASES: [&str; 6] = ["b", "strong", "i", "em", "mark", "ins"];

static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)<meta[^>]+charset\s*=\s*["']?([\w-]+)"#).expect("the pattern is valid")
});

/// A page that is not UTF-8 may say what it is.
pub(super) fn read(
    bytes: &[u8],
    convert: fn(&str) -> Result<String, String>,
) -> Result<Document, String> {
    let declared = CHARSET.captures(bytes).and_then(|found| Encoding::for_label(&found[1]));
    let declared = declared.filter(|_| str::from_utf8(bytes).is_err());
    let source = match declared
        .and_then(|it| it.decode_without_bom_handling_and_without_replacement(bytes))
    {
        Some(source) => Document::of_text(source.into()),
        None => plain::read(bytes)?,
    };
    Ok(Document { gaps: source.gaps.clone(), ..Document::of_text(convert(&source.into_text())?) })
}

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
    let source = amend::with_styles_marked(source);
    let converted = convert(&amend::with_lists_labelled(&source), options).map_err(damaged)?;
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
