//! From files to tables. A SQLite file is attached as it is; the others are copied into a database.

mod columns;
mod header;
mod numbers;
mod table;
mod totals;

use std::borrow::Cow;
use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use url::Url;

use super::catalogue::{self, Contents, Table};
use super::{dates, math, quoted};
use crate::host::{InlineTable, TableFiles};
use crate::live::documents::{self, Document, Format, Sheet, Workbook};
use crate::live::expand_home;
use crate::text::csv;
use crate::text::csv::TableSettings;
use columns::Origin;
use header::{Cells, identifier};
use table::Row;

const SQLITE_FILE: &[u8] = b"SQLite format 3\0";

type Loaded<T> = Result<T, Box<dyn Error>>;

struct Loader<'l> {
    connection: &'l Connection,
    tables: Vec<Table>,
    settings: &'l TableSettings,
    /// About the file that is being read.
    notes: Vec<String>,
}

pub(super) fn all(connection: &Connection, files: &TableFiles) -> Result<Contents, String> {
    let (mut loader, mut notes) = (Loader::new(connection, &files.settings), Vec::new());
    for file in &files.files {
        loader.file(&expand_home(file)?).map_err(|why| format!("cannot read `{file}`: {why}"))?;
        notes.extend(loader.notes.drain(..).map(|note| format!("{file}: {note}")));
    }
    if loader.tables.is_empty() {
        let why = notes.iter().map(|note| format!("; {note}")).collect::<String>();
        return Err(format!("there is no table in: {}{why}", files.files.join(", ")));
    }
    Ok(Contents { tables: loader.tables, notes })
}

pub(super) fn inline(tables: &[InlineTable]) -> Loaded<(Connection, Vec<Table>)> {
    let settings = &TableSettings { header_rows: Some(1), ..TableSettings::default() };
    let connection = open(Path::new(""))?;
    let mut loader = Loader::new(&connection, settings);
    for InlineTable { name, rows } in tables {
        let cells = || rows.iter().map(|row| row.iter().map(Cow::from).collect());
        loader.table(name, || (1..).zip(cells()).map(Ok), Origin::Values)?;
    }
    let tables = loader.tables;
    Ok((connection, tables))
}

/// To SQLite, no name is a temporary file.
pub(super) fn open(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    // Otherwise a misspelt column in double quotes is taken for text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    // It is only a copy, and a sort is far quicker in memory.
    connection.execute_batch("PRAGMA main.journal_mode = OFF; PRAGMA cache_size = -32768")?;
    math::register(&connection)?;
    dates::register(&connection)?;
    Ok(connection)
}

pub(super) fn is_sqlite(path: &Path) -> bool {
    let mut start = [0; SQLITE_FILE.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SQLITE_FILE
}

impl<'l> Loader<'l> {
    fn new(connection: &'l Connection, settings: &'l TableSettings) -> Self {
        Self { connection, tables: Vec::new(), settings, notes: Vec::new() }
    }

    fn file(&mut self, path: &Path) -> Loaded<()> {
        if !path.metadata()?.is_file() {
            return Err("it is not a file".into());
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if is_sqlite(path) {
            return self.attach(path, &stem);
        }
        let bytes = documents::bytes_of(File::open(path)?)?;
        if Format::of(path, true) == Format::Workbook {
            let Workbook { sheets, gaps } = Workbook::of_bytes(bytes, self.settings.hidden)?;
            self.notes
                .extend(gaps.iter().map(|gap| format!("it {gap}; `hidden: true` takes them in")));
            let is_alone = sheets.len() == 1;
            return sheets.iter().try_for_each(|sheet| {
                self.sheet(if is_alone { &stem } else { &sheet.name }, sheet)
            });
        }
        let document = Document::of_bytes(bytes, Format::Plain)?;
        self.notes.extend(document.warnings("it"));
        let mut text = document.into_text();
        if text.contains('\r') {
            text = text.replace('\r', "\n");
        }
        let separator = self.settings.sep.as_deref().map(csv::Separator::parse).transpose()?;
        let options = csv::Options { separator, skip: self.settings.skip, given_as_keys: true };
        let table = csv::Table::find(&text, options, &mut self.notes)?;
        let origin =
            if table.separator == Some(';') { Origin::TextWithSemicolons } else { Origin::Text };
        self.table(&stem, || table.rows(), origin)
    }

    fn attach(&mut self, path: &Path, stem: &str) -> Loaded<()> {
        let address =
            Url::from_file_path(path.canonicalize()?).map_err(|()| "it has no address")?;
        let taken = self.tables.iter().map(|table| table.schema.as_str());
        let schema = identifier(stem, taken.chain(["main", "temp"]));
        let statement = format!("ATTACH ?1 AS {}", quoted(&schema));
        self.connection.execute(&statement, [format!("{address}?mode=ro")])?;
        for name in catalogue::names_in(self.connection, &schema)? {
            match Table::read(self.connection, &schema, &name) {
                Ok(table) => {
                    let is_hidden = self.tables.iter().any(|other| other.is_named(&name));
                    self.tables.push(Table { is_hidden, ..table });
                }
                Err(error) => self.notes.push(format!("`{name}` was left out: {error}")),
            }
        }
        Ok(())
    }

    /// Rows of one cell above the header are a title.
    fn sheet(&mut self, name: &str, sheet: &Sheet) -> Loaded<()> {
        let is_wide = |cells: &Cells<'_>| cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        let title = match self.settings.skip {
            Some(skip) => sheet.rows().take_while(|(line, _)| *line <= skip).count(),
            None => sheet.rows().take(10).position(|(_, cells)| is_wide(&cells)).unwrap_or(0),
        };
        let rows = || sheet.rows().skip(title);
        let Some((line, _)) = rows().next() else { return Ok(()) };
        if title > 0 && self.settings.skip.is_none() {
            self.notes.push(format!(
                "row {line} of `{}` was taken as its header; if that is right, say so with `skip: {}`",
                sheet.name,
                line - 1
            ));
        }
        // A sheet does not store its empty cells.
        let (margin, width) = rows().fold((usize::MAX, 0), |(margin, width), (_, cells)| {
            (
                margin.min(cells.iter().take_while(|cell| cell.is_empty()).count()),
                width.max(cells.len()),
            )
        });
        let padded = || {
            rows().map(|(line, mut cells)| {
                cells.resize(width, Cow::default());
                cells.drain(..margin);
                Ok((line, cells))
            })
        };
        self.table(name, padded, Origin::Values)
    }

    fn table<'t, R: Iterator<Item = Row<'t>>>(
        &mut self,
        name: &str,
        rows: impl Fn() -> R,
        origin: Origin,
    ) -> Loaded<()> {
        let Self { connection, settings, notes, tables } = self;
        let name = identifier(name, tables.iter().map(|table| table.name.as_str()));
        tables.push(table::Copier { connection, settings, origin, notes }.table(name, rows)?);
        Ok(())
    }
}
