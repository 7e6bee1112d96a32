//! From files to tables. A SQLite file is attached as it is; the others are copied into a
//! temporary database.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, params_from_iter};
use url::Url;

use super::catalogue::{self, Table};
use super::cells::Kind;
use super::{math, quoted};
use crate::host::{InlineTable, TableFiles};
use crate::live::documents::{self, Format, Sheet};
use crate::live::protected::Access;
use crate::live::{Protected, expand_home};
use crate::text::{csv, names};

const SQLITE_FILE: &[u8] = b"SQLite format 3\0";

type Loaded<T> = Result<T, Box<dyn Error>>;
/// A row's line and cells.
type Row = Result<(usize, Vec<String>), String>;

struct Loader<'l> {
    connection: Connection,
    tables: Vec<Table>,
    settings: &'l TableFiles,
    /// About the file that is being read.
    notes: Vec<String>,
}

pub(super) fn all(
    files: &TableFiles,
    protected: &Protected,
    notes: &mut Vec<String>,
) -> Result<(Connection, Vec<Table>), String> {
    let connection = temporary().map_err(|error| format!("cannot make a database: {error}"))?;
    let mut loader = Loader { connection, tables: Vec::new(), settings: files, notes: Vec::new() };
    for file in &files.files {
        let path = expand_home(file)?;
        let loaded = match protected.objection(&path, Access::Read) {
            Some(why) => Err(why.into()),
            None => loader.file(&path),
        };
        loaded.map_err(|why| format!("cannot read `{file}`: {why}"))?;
        notes.extend(loader.notes.drain(..).map(|note| format!("{file}: {note}")));
    }
    if loader.tables.is_empty() {
        return Err(format!("there is no table in: {}", files.files.join(", ")));
    }
    Ok((loader.connection, loader.tables))
}

pub(super) fn inline(tables: &[InlineTable]) -> Loaded<(Connection, Vec<Table>)> {
    let settings = &TableFiles { files: Vec::new(), sep: None, skip: None };
    let mut loader =
        Loader { connection: temporary()?, tables: Vec::new(), settings, notes: Vec::new() };
    for InlineTable { name, rows } in tables {
        loader.table(name, || (1..).zip(rows.iter().cloned()).map(Ok), true)?;
    }
    Ok((loader.connection, loader.tables))
}

fn temporary() -> rusqlite::Result<Connection> {
    let connection = Connection::open("")?;
    // Otherwise a misspelt column in double quotes is taken for text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    math::register(&connection)?;
    Ok(connection)
}

impl Loader<'_> {
    fn file(&mut self, path: &Path) -> Loaded<()> {
        if !path.metadata()?.is_file() {
            return Err("it is not a file".into());
        }
        let mut start = Vec::new();
        File::open(path)?.take(SQLITE_FILE.len() as u64).read_to_end(&mut start)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if start == SQLITE_FILE {
            return self.attach(path, &stem);
        }
        let bytes = documents::bytes_of(File::open(path)?)?;
        if Format::of(path, true) == Format::Xlsx {
            let sheets = documents::sheets(bytes)?;
            let is_alone = sheets.len() == 1;
            return sheets.iter().try_for_each(|sheet| {
                self.sheet(if is_alone { &stem } else { &sheet.name }, sheet)
            });
        }
        let mut text = documents::plain(&bytes)?;
        drop(bytes);
        if text.contains('\r') {
            text = text.replace('\r', "\n");
        }
        let separator = self.settings.sep.as_deref().map(csv::Separator::parse).transpose()?;
        let options = csv::Options { separator, skip: self.settings.skip, given_as_keys: true };
        let table = csv::Table::find(&text, options, &mut self.notes)?;
        self.table(&stem, || table.rows(), table.may_group_by_commas())
    }

    fn attach(&mut self, path: &Path, stem: &str) -> Loaded<()> {
        let address =
            Url::from_file_path(path.canonicalize()?).map_err(|()| "it has no address")?;
        let taken: Vec<_> = self.tables.iter().map(|table| table.schema.clone()).collect();
        let schema =
            unused(identifier(stem), &[&taken[..], &["main".into(), "temp".into()]].concat());
        let statement = format!("ATTACH ?1 AS {}", quoted(&schema));
        self.connection.execute(&statement, [format!("{address}?mode=ro")])?;
        for name in catalogue::names_in(&self.connection, &schema)? {
            match Table::read(&self.connection, &schema, &name) {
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
        let is_wide = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        let header = match self.settings.skip {
            Some(skip) => sheet.rows.iter().take_while(|(line, _)| *line <= skip).count(),
            None => sheet.rows.iter().take(10).position(|(_, cells)| is_wide(cells)).unwrap_or(0),
        };
        let rows = &sheet.rows[header..];
        let Some((line, _)) = rows.first() else { return Ok(()) };
        if header > 0 && self.settings.skip.is_none() {
            self.notes.push(format!(
                "row {line} of `{}` was taken as its header; if that is right, say so with `skip: {}`",
                sheet.name,
                line - 1
            ));
        }
        // A sheet does not store its empty cells.
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let margin =
            rows.iter().filter_map(|(_, cells)| cells.iter().position(|cell| !cell.is_empty()));
        let margin = margin.min().unwrap_or(0);
        let padded = |(line, cells): &(usize, Vec<String>)| {
            Ok((
                *line,
                (margin..width).map(|at| cells.get(at).cloned().unwrap_or_default()).collect(),
            ))
        };
        self.table(name, || rows.iter().map(padded), true)
    }

    /// `rows` start with the header. They are read twice: for their types, and to be stored.
    fn table<R: Iterator<Item = Row>>(
        &mut self,
        name: &str,
        rows: impl Fn() -> R,
        may_group: bool,
    ) -> Loaded<()> {
        let (header_line, header) = rows().next().ok_or("it has no header")??;
        let (mut kinds, mut short, mut last) = (vec![Kind::Empty; header.len()], None, None);
        for row in rows().skip(1) {
            let (line, cells) = row?;
            if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "line {line} has more cells than the header on line {header_line}; quote values \
                     that hold the separator, or set `sep` and `skip`"
                )
                .into());
            }
            for (kind, cell) in kinds.iter_mut().zip(&cells) {
                *kind = kind.with(cell, may_group);
            }
            short = short.or((cells.len() < header.len()).then_some(line));
            last = Some((line, cells));
        }
        self.notes.extend(short.map(|line| {
            format!("line {line} has fewer cells than the header, and the rest were taken as empty")
        }));

        let taken: Vec<_> = self.tables.iter().map(|table| table.name.clone()).collect();
        let name = unused(identifier(name), &taken);
        let columns = column_names(&header).into_iter().zip(&kinds);
        let columns =
            columns.map(|(name, kind)| format!("{} {}", quoted(&name), kind.declaration()));
        let writing = self.connection.transaction()?;
        let (table, blanks) = (quoted(&name), vec!["?"; kinds.len()].join(", "));
        writing.execute(
            &format!("CREATE TABLE {table} ({})", Vec::from_iter(columns).join(", ")),
            [],
        )?;
        let mut insert = writing.prepare(&format!("INSERT INTO {table} VALUES ({blanks})"))?;
        for row in rows().skip(1) {
            let (_, cells) = row?;
            let cells = cells.iter().map(String::as_str).chain(std::iter::repeat(""));
            insert.execute(params_from_iter(
                kinds.iter().zip(cells).map(|(kind, cell)| kind.value(cell)),
            ))?;
        }
        drop(insert);
        writing.commit()?;

        let mut table = Table::read(&self.connection, "main", &name)?;
        for (column, kind) in table.columns.iter_mut().zip(kinds) {
            column.unit = kind.unit();
        }
        if let Some((line, _)) =
            last.filter(|(_, cells)| cells.iter().take(2).any(|cell| is_total(cell)))
        {
            self.notes.push(if drop_totals(&self.connection, &table)? {
                format!("line {line} is a row of totals, and was left out")
            } else {
                format!("line {line} is named like a row of totals, but adds up no column, so it was kept")
            });
        }
        self.tables.push(table);
        Ok(())
    }
}

/// Deletes the last row if one of its numbers is the sum of those above it, give or take rounding.
fn drop_totals(connection: &Connection, table: &Table) -> rusqlite::Result<bool> {
    let (name, last) = (table.qualified(), connection.last_insert_rowid());
    for column in table.columns.iter().map(|column| quoted(&column.name)) {
        let sum = format!("SELECT sum({column}) FROM {name} WHERE _rowid_ < ?1");
        let delete = format!(
            "DELETE FROM {name} WHERE _rowid_ = ?1 AND typeof({column}) IN ('integer', 'real')
             AND abs({column} - ({sum})) < abs({column}) * 0.005"
        );
        if connection.execute(&delete, [last])? > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_total(cell: &str) -> bool {
    ["total", "totals", "grandtotal", "sum", "合計", "総計", "計"].contains(&&*names::letters(cell))
}

fn column_names(header: &[String]) -> Vec<String> {
    let mut taken = TakenNames::default();
    let name = |(position, cell): (usize, &String)| {
        let name = cell.split_whitespace().collect::<Vec<_>>().join(" ");
        taken.take(if name.is_empty() { format!("column_{position}") } else { name })
    };
    (1..).zip(header).map(name).collect()
}

/// A table's name that needs no quotes, unless it is a keyword.
fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
    let is_usable =
        name.starts_with(char::is_alphabetic) && !name.to_lowercase().starts_with("sqlite_");
    if is_usable { name } else { format!("t_{name}") }
}

fn unused(name: String, taken: &[String]) -> String {
    TakenNames(taken.iter().map(|name| (name.to_ascii_lowercase(), 1)).collect()).take(name)
}

/// Each name in lower case, with the last number that was put after it.
#[derive(Default)]
struct TakenNames(HashMap<String, usize>);

impl TakenNames {
    /// `name`, with a number if it is taken.
    fn take(&mut self, name: String) -> String {
        let (stem, mut free) = (name.to_ascii_lowercase(), name.clone());
        while self.0.contains_key(&free.to_ascii_lowercase()) {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            free = format!("{name}_{number}");
        }
        self.0.insert(free.to_ascii_lowercase(), 1);
        free
    }
}
