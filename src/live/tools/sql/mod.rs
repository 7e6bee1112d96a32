//! The `sql` tool: one statement that only reads, over SQLite, CSV and workbook files.

mod catalogue;
mod converted;
mod dates;
mod doubts;
mod load;
mod math;
mod query;
mod unquoted;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::Connection;
use serde_json::json;

use super::stamp;
use crate::host::{InlineTable, TableFiles, ToolOutput};
use crate::live::protected::Access;
use crate::live::{Protected, expand_home};
use catalogue::{Contents, Table};
pub(super) use query::Bounds;

/// The files of each tool, loaded once for as long as they do not change.
#[derive(Clone, Default)]
pub(super) struct Databases(Arc<Mutex<HashMap<TableFiles, Database>>>);

struct Database {
    connection: Connection,
    contents: Contents,
    stamps: Vec<Option<String>>,
}

impl Databases {
    /// The tables, with a few values of each column and the cells that `question` names.
    pub fn describe(
        &self,
        files: &TableFiles,
        question: &str,
        protected: &Protected,
    ) -> Result<ToolOutput, String> {
        self.with(files, protected, |database| {
            let describe = |table: &Table| table.describe(&database.connection, question);
            let tables: Result<Vec<_>, _> = database.contents.tables.iter().map(describe).collect();
            let data = json!(tables.map_err(|error| error.to_string())?);
            Ok(ToolOutput { data: Some(data), ..ToolOutput::default() })
        })
    }

    pub fn query(
        &self,
        files: &TableFiles,
        sql: &str,
        bounds: Bounds,
        protected: &Protected,
    ) -> Result<ToolOutput, String> {
        self.with(files, protected, |Database { connection, contents, .. }| {
            answer(connection, &contents.tables, sql, bounds)
        })
    }

    fn with(
        &self,
        files: &TableFiles,
        protected: &Protected,
        work: impl FnOnce(&mut Database) -> Result<ToolOutput, String>,
    ) -> Result<ToolOutput, String> {
        for file in &files.files {
            if let Some(why) = protected.objection(&expand_home(file)?, Access::Read) {
                return Err(format!("cannot read `{file}`: {why}"));
            }
        }
        let stamp_of = |file: &String| Some(stamp(&expand_home(file).ok()?.metadata().ok()?));
        let stamps: Vec<_> = files.files.iter().map(stamp_of).collect();
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut database = match loaded.remove(files) {
            Some(database) if database.stamps == stamps => database,
            _ => {
                let (connection, contents) = converted::open(files, &stamps)?;
                Database { connection, contents, stamps }
            }
        };
        let output = work(&mut database);
        let mut notes = database.contents.notes.clone();
        loaded.insert(files.clone(), database);
        let mut output = output?;
        notes.append(&mut output.notes);
        Ok(ToolOutput { notes, ..output })
    }
}

/// A query over tables that are given whole. It may do without any, as `SELECT 28 - 11` does.
pub(super) fn query_inline(
    tables: &[InlineTable],
    sql: &str,
    bounds: Bounds,
) -> Result<ToolOutput, String> {
    let (mut connection, tables) = load::inline(tables).map_err(|error| error.to_string())?;
    let output = answer(&mut connection, &tables, sql, bounds)?;
    Ok(ToolOutput { doubt: output.doubt.filter(|doubt| doubt != doubts::READS_NO_TABLE), ..output })
}

fn answer(
    connection: &mut Connection,
    tables: &[Table],
    sql: &str,
    bounds: Bounds,
) -> Result<ToolOutput, String> {
    let (mut answer, mut notes) = (query::run(connection, tables, sql, bounds)?, Vec::new());
    if let Some(mended) = doubts::with_real_values(connection, tables, &answer.sql, &mut notes) {
        answer = query::run(connection, tables, &mended, bounds)?;
    }
    let doubt = doubts::first(connection, tables, &answer).or_else(|| {
        let exact =
            query::run(connection, tables, &doubts::with_exact_division(&answer.sql)?, bounds);
        doubts::of_division(&answer, &exact.ok()?)
    });
    Ok(ToolOutput { data: Some(answer.rows.into()), doubt, notes, ..ToolOutput::default() })
}

/// `name` as SQLite reads any name. A model writes its query inside JSON, where a small one cannot
/// get a double quote right, so it is shown these.
fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
