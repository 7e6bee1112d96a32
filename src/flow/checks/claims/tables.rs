//! The results so far as tables, for arithmetic and for queries.

use indexmap::IndexMap;
use serde_json::Value;

use crate::flow::run::Sources;
use crate::text::json::text_of;
use crate::text::records::{List, Record};
use crate::text::values::sole_value;

/// Older results are seldom what an answer is about, and each takes room in a prompt.
const MOST_RESULTS: usize = 12;
/// The table of one row, which joins the tools that each gave one record.
const JOINED: &str = "results";

pub(in crate::flow) struct Table {
    /// The tools that it is from.
    pub from: String,
    pub list: List,
}

/// A tool's arguments are columns too, since a question names them.
pub(in crate::flow) fn of(sources: &Sources) -> Vec<Table> {
    let results: Vec<_> = sources.results().take(MOST_RESULTS).collect();
    let mut by_name = IndexMap::<(&str, &str), Vec<Record>>::new();
    for source in results.into_iter().rev() {
        let (Some(tool), Some(records)) = (source.tool(), source.records()) else { continue };
        // A number that the model made up must not come back to it as a cell.
        let is_real =
            |value: &Value| sole_value(&text_of(value)).is_none_or(|value| sources.support(&value));
        let arguments: Vec<_> = source.arguments().collect();
        let made_up: Vec<_> =
            arguments.iter().map(|(_, it)| it).filter(|it| !is_real(it)).collect();
        let with_arguments = |row: &Record| {
            let cells = arguments.iter().cloned().chain(row.clone());
            cells.filter(|(_, cell)| !made_up.contains(&cell)).collect()
        };
        if !records.fields.is_empty() {
            by_name.entry((tool, "")).or_default().push(with_arguments(&records.fields));
        }
        for list in &records.lists {
            let name = if list.name.is_empty() && !records.fields.is_empty() {
                "list"
            } else {
                &list.name
            };
            by_name.entry((tool, name)).or_default().extend(list.rows.iter().map(with_arguments));
        }
    }
    let (single, many): (Vec<_>, Vec<_>) =
        by_name.into_iter().partition(|(_, rows)| rows.len() == 1);
    let mut tables = Vec::new();
    if !single.is_empty() {
        let from: Vec<_> = single.iter().map(|((tool, _), _)| *tool).collect();
        let mut joined = Record::new();
        for ((tool, _), rows) in &single {
            for (name, value) in &rows[0] {
                let is_taken = joined.get(name).is_some_and(|other| other != value);
                joined.insert(
                    if is_taken { format!("{tool}_{name}") } else { name.clone() },
                    value.clone(),
                );
            }
        }
        tables.push(Table { from: from.join(", "), list: List::new(JOINED, vec![joined]) });
    }
    tables.extend(many.into_iter().map(|((tool, key), rows)| {
        let name = format!("{tool}_{key}").replace(|c: char| !c.is_alphanumeric(), "_");
        Table { from: tool.into(), list: List::new(name.trim_end_matches('_'), rows) }
    }));
    tables
}
