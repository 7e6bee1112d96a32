//! How the templates show a text: short, as a table, as a diff, or in its language.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::{Environment, Value};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::engine::value_of;
use crate::report::text::{duration, one_line};
use crate::text::json::text_of;
use crate::text::script::Script;
use crate::text::{cut_middle, fingerprint, percent_encoded};

const TABLE_ROWS: usize = 100;
const TABLE_COLUMNS: usize = 40;

pub(super) fn add_to(engine: &mut Environment<'_>) {
    engine.add_filter("text", |value: &Value| text(value).into_owned());
    engine.add_filter("cut", |value: &Value, bytes| cut_middle(&text(value), bytes));
    engine.add_filter("short", |value: &Value, characters| one_line(&text(value), characters));
    engine.add_filter("lang", |value: &Value| language_attribute(&text(value)));
    engine.add_filter("anchor", |name: &str| fingerprint(name));
    engine.add_filter("in_url", |text: &str| percent_encoded(text));
    engine.add_filter("duration", duration);
    engine.add_filter("date", date);
    engine.add_filter("number", number);
    engine.add_filter("counted", |count: u64, noun: &str| {
        format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
    });
    engine.add_filter("diff", |old: &str, new: &str| crate::text::diff(old, new));
    engine.add_filter("table", |text: &str| value_of(Table::at_start_of(text)));
    engine.add_filter("fields", |text: &str| value_of(fields(text)));
}

fn text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| text_of(&json!(value)).into(), Cow::from)
}

/// A browser draws the same characters differently in Japanese and in Chinese.
fn language_attribute(text: &str) -> Value {
    let start = &text[..text.floor_char_boundary(2000)];
    let foreign: String = start.chars().filter(|c| !c.is_ascii()).take(100).collect();
    let tag = match Script::of(&foreign) {
        Some(Script::Japanese) => "ja",
        Some(Script::Korean) => "ko",
        // A short Japanese name has no kana either.
        Some(Script::Chinese) if foreign.chars().count() > 12 => "zh",
        _ => return Value::from(""),
    };
    Value::from_safe_string(format!(" lang=\"{tag}\""))
}

fn date(time: &str) -> String {
    let local = |time: Timestamp| {
        let zone = TimeZone::system();
        let abbreviation = zone.to_offset_info(time).abbreviation().to_owned();
        format!("{} {abbreviation}", time.to_zoned_datetime(zone).strftime("%-d %b %Y, %H:%M"))
    };
    time.parse().map(local).unwrap_or_default()
}

fn number(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", self::number(thousands), number % 1000),
    }
}

/// Each name with its value, if `text` is one JSON object.
fn fields(text: &str) -> Option<Vec<(String, String)>> {
    let record: IndexMap<String, &RawValue> =
        text.starts_with('{').then(|| serde_json::from_str(text).ok())??;
    Some(record.into_iter().map(|(name, json)| (name, cell(json))).collect())
}

/// A number keeps the digits that it was written with.
fn cell(json: &RawValue) -> String {
    let text = json.get().starts_with('"').then(|| serde_json::from_str(json.get()).ok());
    text.flatten().unwrap_or_else(|| json.get().to_owned())
}

#[derive(Serialize)]
struct Table {
    columns: IndexSet<String>,
    rows: Vec<Vec<String>>,
    more_rows: usize,
    /// The text that follows it.
    rest: String,
}

impl Table {
    /// For a JSON list of objects.
    fn at_start_of(text: &str) -> Option<Self> {
        let mut lists = serde_json::Deserializer::from_str(text).into_iter();
        let mut records: Vec<IndexMap<String, &RawValue>> =
            text.starts_with('[').then(|| lists.next()?.ok())??;
        let more_rows = records.drain(records.len().min(TABLE_ROWS)..).count();
        let columns: IndexSet<_> = records.iter().flat_map(IndexMap::keys).cloned().collect();
        if !(1..=TABLE_COLUMNS).contains(&columns.len()) {
            return None;
        }
        let row = |record: &IndexMap<String, &RawValue>| {
            columns
                .iter()
                .map(|column| record.get(column).copied().map(cell).unwrap_or_default())
                .collect()
        };
        let rows = records.iter().map(row).collect();
        Some(Self { columns, rows, more_rows, rest: text[lists.byte_offset()..].trim().to_owned() })
    }
}
