//! The results so far as tables, for arithmetic and for queries.

use std::path::Path;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::flow::run::{ResultForm, Source, Sources};
use crate::text::json::text_of;
use crate::text::questions::extreme_asked_for;
use crate::text::records::{List, Record, Records, lists_of_figures};
use crate::text::values::sole_value;

/// Older results are seldom what an answer is about, and each takes room in a prompt.
const MOST_RESULTS: usize = 12;
/// The table of one row, which joins the tools that each gave one record.
const JOINED: &str = "results";
const WHOLE: &str = "data";

pub(in crate::flow) struct Table {
    /// The tools that it is from.
    pub from: String,
    pub list: List,
    /// The file that it is from.
    pub path: Option<String>,
    /// It is all of a file or of a script's output.
    pub is_whole: bool,
    /// It is, and nothing has been looked up since.
    pub is_last_read: bool,
    /// Its records are lines of text, which may be prose.
    pub is_of_lines: bool,
}

impl Table {
    fn new(from: String, list: List) -> Self {
        Self { from, list, path: None, is_whole: false, is_last_read: false, is_of_lines: false }
    }

    /// `query` with the table's name, where it selects from the file's path.
    pub fn named_in(&self, query: String) -> String {
        let Some(path) = &self.path else { return query };
        let (bare, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        let (folder, stem) = bare.rsplit_once('/').unwrap_or(("", bare));
        // A model may write any mark between the words, as in `band.gigs`.
        let any_marks = |text: &str| {
            let words = text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
            Vec::from_iter(words).join(r"[/\\._ -]+")
        };
        let [folder, stem, extension] = [folder, stem, extension].map(any_marks);
        let spelling = format!(r"(?:{folder}[/\\._])?{stem}(?:[._]{extension})?");
        let from = Regex::new(&format!(r#"(?i)\b(FROM|JOIN)\s+['"`]?({spelling})\b['"`]?"#));
        let named = |found: &Captures<'_>| match found[2] == self.list.name {
            true => found[0].to_owned(),
            false => format!("{} `{}`", &found[1], self.list.name),
        };
        match from {
            Ok(from) if !stem.is_empty() => from.replace_all(&query, named).into(),
            _ => query,
        }
    }
}

/// A tool's arguments are columns too, since a question names them.
pub(in crate::flow) fn of(sources: &Sources) -> Vec<Table> {
    let results = sources.results().take(MOST_RESULTS);
    let (whole, results): (Vec<_>, Vec<_>) = results.partition(|it| is_one_list(it));
    let mut by_name = IndexMap::<(&str, &str), Vec<Record>>::new();
    let mut seen = Vec::new();
    for source in results.into_iter().rev() {
        let (Some(tool), Some(records)) = (source.tool(), source.records()) else { continue };
        // A number that the model made up must not come back to it as a cell.
        let is_real =
            |value: &Value| sole_value(&text_of(value)).is_none_or(|value| sources.support(&value));
        let arguments: Vec<_> = source.arguments().filter(|it| it.0 != "from_line").collect();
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
            // A page that is read again from another line must not double its sums.
            let reading = (tool, arguments.clone(), &list.name, &list.rows);
            if seen.contains(&reading) {
                continue;
            }
            seen.push(reading);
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
        tables.push(Table::new(from.join(", "), List::new(JOINED, vec![joined])));
    }
    tables.extend(many.into_iter().map(|((tool, key), rows)| {
        let name = format!("{tool}_{key}").replace(|c: char| !c.is_alphanumeric(), "_");
        Table::new(tool.into(), List::new(name.trim_end_matches('_'), rows))
    }));
    tables.extend(whole_tables(&whole, sources.results().next(), &tables));
    tables
}

/// With the lists of figures in documents, if the task asks for an end of one. They may be only a part
/// of their file, so they are no use for a total.
pub(in crate::flow) fn for_task(sources: &Sources, task: &str) -> Vec<Table> {
    let mut tables = of(sources);
    if extreme_asked_for(task).is_none() {
        return tables;
    }
    let documents = sources.quotables().filter(|it| it.is_document);
    for document in documents.filter(|it| Records::of(&it.text).is_none()) {
        for list in lists_of_figures(&document.text) {
            if tables.len() < MOST_RESULTS && tables.iter().all(|it| it.list.rows != list.rows) {
                let name = name_for(Some(document.document()), &tables);
                let table = Table::new(document.place.clone(), List::new(&name, list.rows));
                tables.push(Table {
                    path: Some(document.document().into()),
                    is_whole: true,
                    ..table
                });
            }
        }
    }
    tables
}

fn is_one_list(source: &Source) -> bool {
    let has_more = |records: &Records| records.lists.len() != 1 || !records.fields.is_empty();
    source.form == ResultForm::Whole && !source.records().is_some_and(has_more)
}

/// Two files have nothing to do with each other, so each is a table of its own. One that was read
/// twice counts once.
fn whole_tables(sources: &[&Source], newest: Option<&Source>, taken: &[Table]) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    for source in sources {
        let list = source.items().or_else(|| source.records()?.lists.first().cloned());
        let is_new = |list: &List| tables.iter().all(|table| table.list.rows != list.rows);
        let (Some(tool), Some(list)) = (source.tool(), list.filter(is_new)) else { continue };
        let path = source.arguments().find(|(name, _)| name == "path").map(|(_, it)| text_of(&it));
        let name = name_for(path.as_deref(), taken.iter().chain(&tables));
        tables.push(Table {
            from: tool.into(),
            list: List::new(&name, list.rows),
            path,
            is_whole: true,
            is_last_read: newest.is_some_and(|newest| std::ptr::eq(newest, *source)),
            is_of_lines: source.records().is_none(),
        });
    }
    tables
}

/// A model writes the file's name in its query, whatever the table is called.
fn name_for<'t>(path: Option<&str>, taken: impl IntoIterator<Item = &'t Table> + Clone) -> String {
    let stem = path.and_then(|path| Path::new(path).file_stem()?.to_str());
    let stem = stem.filter(|stem| stem.starts_with(char::is_alphabetic)).unwrap_or(WHOLE);
    let mut name = stem.replace(|c: char| !c.is_alphanumeric(), "_");
    while taken.clone().into_iter().any(|it| it.list.name.eq_ignore_ascii_case(&name)) {
        name.push('2');
    }
    name
}
