//! What tables there are, and what their columns hold.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::quoted;
use crate::text::{cut_middle, terms};

/// Values are looked for among so many rows, so that a long table is described at once.
const ROWS_LOOKED_AT: usize = 50_000;
/// A column with no more values than this shows them all.
const FEW: usize = 6;
const SAMPLES: usize = 3;
const LONGEST_SAMPLE: usize = 80;

#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    pub tables: Vec<Table>,
    /// What was left out or in doubt when the files were read.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    pub schema: String,
    pub name: String,
    /// An earlier file has a table of the same name.
    pub is_hidden: bool,
    pub columns: Vec<Column>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Column {
    pub name: String,
    pub declared: String,
    /// What stood beside each number in the file.
    pub unit: Option<char>,
    /// Why its values may not be what the file shows.
    pub doubt: Option<String>,
    /// Why they may not sort as they should.
    pub doubt_in_order: Option<String>,
    /// One of its dates, if they are not in ISO form.
    pub spelt_date: Option<String>,
}

impl Column {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

pub(super) fn names_in(connection: &Connection, schema: &str) -> Result<Vec<String>> {
    let query = r"SELECT name FROM pragma_table_list
        WHERE schema = ?1 AND type != 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name";
    connection.prepare(query)?.query_map([schema], |row| row.get(0))?.collect()
}

impl Table {
    pub fn read(connection: &Connection, schema: &str, name: &str) -> Result<Self> {
        let columns = (connection.prepare("SELECT name, type FROM pragma_table_info(?1, ?2)")?)
            .query_map([name, schema], |row| {
                Ok(Column { declared: row.get(1)?, ..Column::named(row.get(0)?) })
            })?
            .collect::<Result<_>>()?;
        Ok(Self { schema: schema.into(), name: name.into(), is_hidden: false, columns })
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// As a query has to write it.
    pub fn written(&self) -> String {
        if self.is_hidden { self.qualified() } else { quoted(&self.name) }
    }

    pub fn qualified(&self) -> String {
        format!("{}.{}", quoted(&self.schema), quoted(&self.name))
    }

    /// The column's values in the order in which they first occur, as SQL writes them.
    pub fn values(&self, connection: &Connection, column: &Column) -> Result<Vec<String>> {
        let (column, table) = (quoted(&column.name), self.qualified());
        let query =
            format!("SELECT DISTINCT * FROM (SELECT {column} FROM {table} LIMIT {ROWS_LOOKED_AT})");
        (connection.prepare(&query)?)
            .query_map([], |row| Ok(literal(row.get_ref(0)?)))?
            .filter_map(Result::transpose)
            .collect()
    }

    pub fn describe(&self, connection: &Connection, question: &str) -> Result<Value> {
        let (asked, mut columns) = (terms::stems(question), Vec::new());
        for column in &self.columns {
            let values = self.values(connection, column)?;
            let (first, rest) =
                values.split_at(if values.len() > FEW { SAMPLES } else { values.len() });
            let named = named_in(&asked, rest);
            columns.push(json!({
                "name": quoted(&column.name),
                "type": column.declared,
                "unit": column.unit,
                "values": first.iter().chain(named).collect::<Vec<_>>(),
                "has_more": !rest.is_empty(),
            }));
        }
        Ok(json!({"name": self.written(), "columns": columns}))
    }
}

/// The texts that have most of their words in the question.
fn named_in<'v>(asked: &indexmap::IndexSet<String>, values: &'v [String]) -> Vec<&'v String> {
    let may_be_named = |value: &&String| {
        let value = value.to_lowercase();
        value.starts_with('\'') && asked.iter().any(|stem| value.contains(stem))
    };
    let shared = |value: &'v String| {
        let own = terms::stems(value);
        let count = own.intersection(asked).count();
        (count > 0 && count * 2 >= own.len()).then_some((count, value))
    };
    let mut named: Vec<_> = values.iter().filter(may_be_named).filter_map(shared).collect();
    named.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    named.into_iter().take(SAMPLES).map(|(_, value)| value).collect()
}

fn literal(value: ValueRef<'_>) -> Option<String> {
    match value {
        ValueRef::Null | ValueRef::Blob(_) => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(number.to_string()),
        ValueRef::Text(text) => {
            let text = cut_middle(&String::from_utf8_lossy(text), LONGEST_SAMPLE);
            Some(format!("'{}'", text.replace('\'', "''").replace('\n', " ")))
        }
    }
}
