//! A workbook's cells by their values, and not as they are formatted, for sums to be exact.

use std::io::Cursor;

use calamine::{Data, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};

use super::package::Package;
use super::shifts::with_shifts;
use super::{COMPOUND_FILE, ENCRYPTED, damaged};
use crate::live::documents::{Request, Sheet, Workbook};
use crate::text::without_float_noise;

/// One cell far to the right makes a row of thousands.
const MAX_CELLS: usize = 5_000_000;
/// A workbook stores a text once, however many cells show it.
const MAX_TEXT: usize = 128 << 20;

type Book<'b> = Sheets<Cursor<&'b [u8]>>;

/// One sheet's rows, by their positions.
#[derive(Default)]
struct Grid {
    rows: std::collections::BTreeMap<u32, Vec<String>>,
    /// Of the whole workbook so far.
    cells: usize,
    length: usize,
}

pub(super) fn read(bytes: Vec<u8>, with_hidden: bool) -> Result<Workbook, String> {
    let Package { bytes, mut gaps, has_merged_cells, .. } =
        Package::as_seen(bytes, Request::Cells { with_hidden })?;
    let (mut book, mut grid, mut sheets) = (open(&bytes)?, Grid::default(), Vec::new());
    for listed in book.sheets_metadata().to_vec() {
        if listed.typ != SheetType::WorkSheet {
            continue;
        } else if listed.visible != SheetVisible::Visible && !with_hidden {
            gaps.push(format!("has the hidden sheet `{}`, which was left out", listed.name));
            continue;
        }
        grid.fill(&mut book, &listed.name)?;
        let merged = match &mut book {
            Sheets::Xlsx(book) if has_merged_cells => {
                book.merge_cells_by_sheet_name(&listed.name).ok()
            }
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&listed.name).ok(),
            _ => None,
        };
        let merged = merged.unwrap_or_default();
        merged.iter().try_for_each(|cells| grid.repeat_down(cells))?;
        let rows = std::mem::take(&mut grid.rows).into_iter();
        sheets.push(Sheet::new(listed.name, rows.map(|(at, cells)| (at as usize + 1, cells))));
    }
    sheets.retain(|sheet| sheet.rows().next().is_some());
    Ok(Workbook { sheets, gaps })
}

pub(super) fn first_name(bytes: Vec<u8>) -> Option<String> {
    let book = open(&bytes).ok()?;
    let shown = book.sheets_metadata().iter().find(|it| it.visible == SheetVisible::Visible);
    shown.map(|sheet| sheet.name.clone())
}

fn open(bytes: &[u8]) -> Result<Book<'_>, String> {
    calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        match bytes.starts_with(&COMPOUND_FILE) {
            true => ENCRYPTED.into(),
            false => damaged("it is no workbook"),
        }
    })
}

impl Grid {
    fn fill(&mut self, book: &mut Book<'_>, name: &str) -> Result<(), String> {
        // Cell by cell where that can be done, since a range has room for every empty cell too.
        if let Sheets::Xlsx(book) = book {
            let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                self.set(cell.get_position(), cell_text(cell.get_value().clone().into()))?;
            }
            return Ok(());
        }
        let range = book.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        range.used_cells().try_for_each(|(row, column, value)| {
            self.set((top + row as u32, left + column as u32), cell_text(value.clone()))
        })
    }

    fn set(&mut self, (row, column): (u32, u32), text: String) -> Result<(), String> {
        if text.is_empty() {
            return Ok(());
        }
        let (row, column) = (self.rows.entry(row).or_default(), column as usize);
        self.cells += (column + 1).saturating_sub(row.len());
        self.length += text.len();
        if self.cells > MAX_CELLS {
            return Err(format!("it is over the limit of {MAX_CELLS} cells"));
        } else if self.length > MAX_TEXT {
            return Err(format!("its cells are over the limit of {} MiB", MAX_TEXT >> 20));
        }
        row.resize(row.len().max(column + 1), String::new());
        row[column] = text;
        Ok(())
    }

    /// A label that is merged over rows belongs to each. An amount stays in one, to be added once.
    fn repeat_down(&mut self, &Dimensions { start, end }: &Dimensions) -> Result<(), String> {
        let label = self.rows.get(&start.0).and_then(|row| row.get(start.1 as usize)).cloned();
        let is_label = |text: &String| start.1 == 0 || text.parse::<f64>().is_err();
        let Some(label) = label.filter(is_label).filter(|_| end.0 > start.0) else { return Ok(()) };
        let under: Vec<_> = self.rows.range(start.0 + 1..=end.0).map(|(row, _)| *row).collect();
        under.into_iter().try_for_each(|row| self.set((row, start.1), label.clone()))
    }
}

fn cell_text(cell: Data) -> String {
    match cell {
        Data::Int(number) => number.to_string(),
        Data::Float(number) => match number.to_string() {
            noisy if noisy.len() > 15 => without_float_noise(number).to_string(),
            short => short,
        },
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            with_shifts(text.trim())
        }
        Data::Bool(flag) => flag.to_string(),
        Data::DateTime(moment) => moment_text(&moment),
        Data::Error(error) => error.to_string(),
        Data::Empty => String::new(),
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
