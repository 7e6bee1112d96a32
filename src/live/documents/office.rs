//! Word and Excel files, which are zip archives.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx};
use office_oxide::DocumentFormat;
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use super::{Document, MAX_FILE, Place, damaged};

/// An encrypted Office file is no archive, but a compound file, which starts like this.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];
/// One cell far to the right makes a row of thousands.
const MAX_CELLS: usize = 5_000_000;
/// A workbook stores a text once, however many cells show it.
const MAX_TEXT: usize = 128 << 20;

#[derive(Serialize, Deserialize)]
pub(in crate::live) struct Sheet {
    pub name: String,
    /// The rows that are not empty, each with its number.
    pub rows: Vec<(usize, Vec<String>)>,
}

pub(super) fn docx(bytes: Vec<u8>) -> Result<Document, String> {
    check_archive(&bytes)?;
    let read = office_oxide::Document::from_reader(Cursor::new(bytes), DocumentFormat::Docx)
        .map_err(damaged)?;
    let loss = read.damage().into_iter().find(|damage| damage.is_loss());
    let gap = loss.map(|loss| format!("is damaged, and was read only in part: {loss}"));
    // A paragraph is one line, and a passage ends at an empty one.
    let text = read.plain_text();
    let paragraphs: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    if paragraphs.is_empty() {
        return Err("it has no text".into());
    }
    Ok(Document { gap, ..Document::of_text(paragraphs.join("\n\n") + "\n") })
}

pub(super) fn as_document(sheets: Vec<Sheet>) -> Document {
    let part = |Sheet { name, rows }| {
        let lines =
            rows.iter().map(|(_, cells): &(_, Vec<_>)| format!("| {} |\n", cells.join(" | ")));
        (Place::Sheet(name), lines.collect())
    };
    Document { parts: sheets.into_iter().map(part).collect(), gap: None }
}

/// The sheets that are not empty.
pub(super) fn sheets(bytes: Vec<u8>) -> Result<Vec<Sheet>, String> {
    check_archive(&bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut sheets, mut cell_count, mut length) = (Vec::new(), 0, 0);
    for listed in book.sheets_metadata().to_vec() {
        if listed.typ != SheetType::WorkSheet {
            continue;
        }
        let mut rows = std::collections::BTreeMap::<usize, Vec<String>>::new();
        let mut cells = book.worksheet_cells_reader(&listed.name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let ((row, column), text) = (cell.get_position(), cell_text(cell.get_value()));
            if text.is_empty() {
                continue;
            }
            let (row, column) = (rows.entry(row as usize + 1).or_default(), column as usize);
            cell_count += (column + 1).saturating_sub(row.len());
            if cell_count > MAX_CELLS {
                return Err(format!("it is over the limit of {MAX_CELLS} cells"));
            }
            length += text.len();
            if length > MAX_TEXT {
                return Err(format!("its cells are over the limit of {} MiB", MAX_TEXT >> 20));
            }
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
        if !rows.is_empty() {
            sheets.push(Sheet { name: listed.name, rows: rows.into_iter().collect() });
        }
    }
    Ok(sheets)
}

fn cell_text(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => crate::text::without_float_noise(*number).to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(moment) => moment_text(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// Excel counts in days, and a time of day is less than one.
fn moment_text(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// Unpacks the archive into nothing, since the sizes that it declares may be false.
fn check_archive(bytes: &[u8]) -> Result<(), String> {
    if bytes.starts_with(&COMPOUND_FILE) {
        return Err("it is encrypted, or in an older format; save a copy with no password".into());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut room = MAX_FILE;
    for position in 0..archive.len() {
        let part = archive.by_index(position).map_err(damaged)?;
        room -= match part.size() {
            declared if declared >= room => room,
            _ => io::copy(&mut part.take(room), &mut io::sink()).map_err(damaged)?,
        };
        if room == 0 {
            return Err(format!("it unpacks to more than the limit of {} MiB", MAX_FILE >> 20));
        }
    }
    Ok(())
}
