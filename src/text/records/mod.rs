//! The records in a tool's result: JSON, JSON Lines, CSV or a Markdown table.

mod cells;
mod figures;
mod rank;

use std::cell::OnceCell;

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::terms::{Stems, is_within};
use super::{csv, json};
pub(crate) use cells::{Cell, Cells, LONGEST_CELL};
pub(crate) use figures::lists_of_figures;
pub(crate) use rank::Rank;

/// Its fields are plain values. A nested object's are named `outer_inner`.
pub(crate) type Record = Map<String, Value>;

#[derive(Debug, Default)]
pub(crate) struct Records {
    /// Each has at least two records.
    pub lists: Vec<List>,
    /// What stands in no list.
    pub fields: Record,
    /// The text around a table.
    pub prose: String,
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    /// The key that it stands under, or nothing.
    pub name: String,
    pub rows: Vec<Record>,
    cells: OnceCell<Cells>,
}

impl Records {
    /// `None` if the text is only prose.
    pub fn of(text: &str) -> Option<Self> {
        let text = json::unfenced(text);
        let (value, prose) = match in_json(text) {
            Some(value) => (value, String::new()),
            None => in_markdown(text).or_else(|| Some((in_csv(text)?, String::new())))?,
        };
        let mut records = Self { prose, ..Self::default() };
        add(&mut records.fields, Some(&mut records.lists), "", value);
        Some(records)
    }
}

impl List {
    pub fn new(name: &str, rows: Vec<Record>) -> Self {
        Self { name: name.into(), rows, cells: OnceCell::new() }
    }

    /// A record for each line, if the text is short lines with no title and no gap.
    pub fn of_lines(text: &str) -> Option<Self> {
        const LONGEST_ITEM: usize = 100;
        let row = |line: &str| {
            let is_title = line.starts_with('#') || line.ends_with(':');
            let is_item = !is_title && (1..=LONGEST_ITEM).contains(&line.len());
            is_item.then(|| Record::from_iter([("item".into(), line.into())]))
        };
        let rows: Vec<_> = text.trim().lines().map(str::trim).map(row).collect::<Option<_>>()?;
        (rows.len() > 1).then(|| Self::new("", rows))
    }

    /// The positions of the rows that have the most cells in the words of `asked`.
    pub fn best_described(&self, asked: &Stems) -> Vec<usize> {
        let fits = Vec::from_iter(self.rows.iter().map(|row| cells_described(row, asked)));
        let best = fits.iter().max();
        (0..fits.len()).filter(|row| Some(&fits[*row]) == best).collect()
    }

    pub fn cells(&self) -> &Cells {
        self.cells.get_or_init(|| Cells::of(&self.rows))
    }

    pub fn columns(&self) -> IndexSet<&str> {
        self.rows.iter().flat_map(Map::keys).map(String::as_str).collect()
    }
}

pub(crate) fn cells_described(row: &Record, asked: &Stems) -> usize {
    row.values().filter(|cell| is_within(&json::text_of(cell), asked)).count()
}

/// Without `lists`, a list inside a record stays one field of it.
fn add(fields: &mut Record, mut lists: Option<&mut Vec<List>>, name: &str, value: Value) {
    match value {
        Value::Array(mut items) if items.len() == 1 && items[0].is_object() => {
            add(fields, lists, name, items.remove(0));
        }
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
            match lists {
                Some(lists) => lists.push(list(name, items)),
                None => _ = fields.insert(name.into(), items.into()),
            }
        }
        Value::Object(map) if lists.is_some() && is_keyed_list(&map) => {
            let keyed = map.into_iter().map(|(key, mut item)| {
                item["key"] = key.into();
                item
            });
            add(fields, lists, name, keyed.collect());
        }
        Value::Object(map) => {
            for (key, inner) in map {
                let key = if name.is_empty() { key } else { format!("{name}_{key}") };
                add(fields, lists.as_deref_mut(), &key, inner);
            }
        }
        plain => _ = fields.insert(if name.is_empty() { "value" } else { name }.into(), plain),
    }
}

fn list(name: &str, items: Vec<Value>) -> List {
    let row = |item| {
        let mut row = Record::new();
        add(&mut row, None, "", item);
        row
    };
    List::new(name, items.into_iter().map(row).collect())
}

/// As in `{"Oslo": {"high": 2}, "Rome": {"high": 19}}`.
fn is_keyed_list(map: &Map<String, Value>) -> bool {
    let Some(Value::Object(first)) = map.values().next() else { return false };
    let is_alike = |item: &Value| item.as_object().is_some_and(|it| it.keys().eq(first.keys()));
    map.len() > 1 && !first.contains_key("key") && map.values().all(is_alike)
}

fn in_json(text: &str) -> Option<Value> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    json::data(text).ok().or_else(|| lines().map(|line| json::data(line).ok()).collect())
}

fn in_markdown(text: &str) -> Option<(Value, String)> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let is_rule = |line: &&str| line.contains("--") && line.chars().all(|c| "|-: ".contains(c));
    let start = lines.windows(2).position(|pair| pair[0].starts_with('|') && is_rule(&pair[1]))?;
    let length = lines[start..].iter().take_while(|line| line.starts_with('|')).count().max(2);
    let cells = |line: &'_ str| -> Vec<String> {
        line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect()
    };
    let header = cells(lines[start]);
    let rows = lines[start + 2..start + length].iter();
    let rows = rows.map(|line| header.iter().cloned().zip(cells(line)).collect::<Value>());
    Some((rows.collect(), [&lines[..start], &lines[start + length..]].concat().join("\n")))
}

/// Prose has commas too, so this takes a header of short names, and two rows at least.
fn in_csv(text: &str) -> Option<Value> {
    let header = text.lines().next()?;
    let separator = [',', '\t', ';'].into_iter().find(|mark| header.contains(*mark))?;
    let is_name = |cell: &str| {
        cell.trim_matches('"').starts_with(char::is_alphabetic)
            && cell.split(' ').count() <= 3
            && !cell.ends_with('.')
    };
    if !header.split(separator).all(is_name) {
        return None;
    }
    let separator = Some(csv::Separator::Character(separator));
    let (options, mut notes) =
        (csv::Options { separator, skip: Some(0), ..Default::default() }, Vec::new());
    let rows = csv::parse(text, options, &mut notes).ok()?;
    (rows.len() > 1 && notes.is_empty()).then(|| rows.into_iter().map(Value::from_iter).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_way_to_write_a_table_gives_the_same_rows() {
        for text in [
            r#"[{"bed": "B-1", "ward": "east"}, {"bed": "B-2", "ward": "west"}]"#,
            r#"{"count": 2, "beds": [{"bed": "B-1", "ward": "east"}, {"bed": "B-2", "ward": "west"}]}"#,
            "{\"bed\": \"B-1\", \"ward\": \"east\"}\n{\"bed\": \"B-2\", \"ward\": \"west\"}",
            "bed,ward\nB-1,east\nB-2,west\n",
            "Free beds:\n| bed | ward |\n|---|---|\n| B-1 | east |\n| B-2 | west |\nAsk at the desk.",
        ] {
            let rows = json!([{"bed": "B-1", "ward": "east"}, {"bed": "B-2", "ward": "west"}]);
            assert_eq!(json!(Records::of(text).unwrap().lists[0].rows), rows, "{text}");
        }
    }

    #[test]
    fn prose_with_commas_is_no_table() {
        assert!(Records::of("Sunny, and warm.\nLater, rain.\nThen, snow.").is_none());
    }
}
