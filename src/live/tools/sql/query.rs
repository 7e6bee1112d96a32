//! Running a statement that may only read, within its time and size.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, ErrorCode};
use serde_json::{Map, Value};

use super::catalogue::Table;
use super::{quoted, unquoted};
use crate::text::{cut_middle, json, names, without_float_noise};

/// In bytes, for any one value that a query makes.
const LONGEST_VALUE: i32 = 16 << 20;
const ONLY_READS: &str = "give one SELECT statement; this tool only reads";

#[derive(Clone, Copy)]
pub(in crate::live::tools) struct Bounds {
    pub time: Duration,
    /// In bytes, as JSON.
    pub size: usize,
}

pub(super) struct Selection {
    /// As it was run.
    pub sql: String,
    pub rows: Vec<Value>,
    /// Each table and column.
    pub read: BTreeSet<(String, String)>,
}

pub(super) fn run(
    connection: &mut Connection,
    tables: &[Table],
    sql: &str,
    bounds: Bounds,
) -> Result<Selection, String> {
    let (reads, read) = mpsc::channel();
    let authorize = move |context: AuthContext<'_>| match context.action {
        AuthAction::Read { table_name, column_name } => {
            _ = reads.send((table_name.to_owned(), column_name.to_owned()));
            Authorization::Allow
        }
        AuthAction::Function { function_name: "load_extension" } => Authorization::Deny,
        AuthAction::Select | AuthAction::Recursive | AuthAction::Function { .. } => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    };
    let deadline = Instant::now() + bounds.time;
    let mut sql = json::unfenced(sql).trim_end_matches([';', '}']).to_owned();
    let rows = (connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE))
        .and_then(|_| connection.progress_handler(1000, Some(move || Instant::now() > deadline)))
        .and_then(|()| connection.authorizer(Some(authorize)))
        .and_then(|()| {
            if connection.prepare(&sql).is_err()
                && let Some(mended) = unquoted::with_quotes(&sql, tables)
            {
                sql = mended;
            }
            rows(connection, &sql, bounds.size)
        });
    // What follows is runner's own reading, which the query's time does not bound.
    _ = connection.progress_handler(0, None::<fn() -> bool>);
    match rows {
        Ok(Some(rows)) => Ok(Selection { sql, rows, read: read.try_iter().collect() }),
        Ok(None) => Err(format!(
            "the result is over max_tool_output, {} bytes; select fewer columns, or add LIMIT",
            bounds.size
        )),
        Err(error) => Err(explain(&error, tables, bounds)),
    }
}

/// `None` if they are too long.
fn rows(connection: &Connection, sql: &str, size: usize) -> rusqlite::Result<Option<Vec<Value>>> {
    let mut statement = connection.prepare(sql)?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(Error::InvalidQuery);
    }
    let mut columns: Vec<String> = Vec::new();
    for (position, name) in (1..).zip(statement.column_names()) {
        let is_taken = columns.iter().any(|other| other == name);
        columns.push(if is_taken { format!("{name}_{position}") } else { name.to_owned() });
    }
    let (mut found, mut rows, mut length) = (statement.query([])?, Vec::new(), 1);
    while let Some(row) = found.next()? {
        let mut record = Map::new();
        for (position, name) in columns.iter().enumerate() {
            record.insert(name.clone(), value(row.get_ref(position)?));
        }
        let record = Value::from(record);
        length += record.to_string().len() + 1;
        if length > size {
            return Ok(None);
        }
        rows.push(record);
    }
    Ok(Some(rows))
}

fn value(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => without_float_noise(number).into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => format!("[not shown: {} bytes]", bytes.len()).into(),
    }
}

fn explain(error: &Error, tables: &[Table], bounds: Bounds) -> String {
    let (code, message) = match error {
        Error::SqlInputError { error, msg, .. } | Error::SqliteFailure(error, Some(msg)) => {
            (error.code, msg)
        }
        Error::MultipleStatement | Error::InvalidQuery => return ONLY_READS.into(),
        other => return other.to_string(),
    };
    let columns =
        || tables.iter().flat_map(|table| &table.columns).map(|column| quoted(&column.name));
    let (missing, known): (_, Vec<_>) = match (code, message.split_once(": ")) {
        (ErrorCode::AuthorizationForStatementDenied, _) => return ONLY_READS.into(),
        (_, Some(("not authorized to use function", _))) => return ONLY_READS.into(),
        (ErrorCode::OperationInterrupted, _) => {
            return format!("the query was stopped at its limit of {:?}", bounds.time);
        }
        (_, Some(("no such table", name))) => (name, tables.iter().map(Table::written).collect()),
        (_, Some(("no such column", name))) => (name, columns().collect()),
        _ => return message.clone(),
    };
    let mut known: Vec<_> = known.iter().map(String::as_str).collect();
    let missing = missing.split(" - ").next().unwrap_or(missing);
    if let Some(nearest) = names::nearest(missing.rsplit('.').next().unwrap_or(missing), &known) {
        known.sort_by_key(|name| *name != nearest);
    }
    format!("{message}; there are: {}", cut_middle(&known.join(", "), 1500))
}
