//! The filters that runner adds or replaces, and how a value is printed.

use minijinja::value::{Kwargs, Serde, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::error::invalid;
use super::notes::Notes;
use super::output;
use crate::text::code::definitions_by_name;
use crate::text::json::{self, unfenced, without_half_characters};
use crate::text::percent_encoded;
use crate::text::{chunks, csv};

/// The name under which `chunks` finds the window, in tokens. No template can write it.
pub(super) const WINDOW: &str = "the window";
/// What a server loads a model with, unless it is told otherwise.
const USUAL_WINDOW: usize = 4096;
/// In bytes. Of a longer text, a small model passes over the middle.
const LARGEST_CHUNK: usize = 32_000;

pub(super) fn register(engine: &mut Environment<'_>) {
    engine.add_filter("urlencode", |value: &Value| url_encoded(value).map(Value::from_safe_string));
    engine.add_filter("from_json", |text: &str| from_json(text, None));
    engine.add_filter("from_jsonl", |text: &str| {
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        lines.map(|(line, number)| from_json(line, Some(number))).collect::<Result<Vec<_>, _>>()
    });
    engine.add_filter("from_csv", from_csv);
    engine.add_filter("chunks", chunks);
    engine.add_filter("dirname", |path: &str| split_path(path).0.to_owned());
    engine.add_filter("basename", |path: &str| split_path(path).1.to_owned());
    engine.add_filter("definitions", |code: &str| Value::from(Serde(definitions_by_name(code))));
    engine.add_filter("diff", crate::text::diff);
    engine.add_filter("tojson", to_json);
}

/// Null prints as nothing, and all but text as JSON.
pub(super) fn printed(value: &Value) -> Result<String, Error> {
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => Ok(String::new()),
        ValueKind::String | ValueKind::Number => Ok(value.to_string()),
        _ => output::json(value),
    }
}

pub(super) fn url_encoded(value: &Value) -> Result<String, Error> {
    Ok(percent_encoded(&printed(value)?))
}

fn from_json(text: &str, line: Option<usize>) -> Result<Value, Error> {
    let text = without_half_characters(unfenced(text.trim_start_matches('\u{feff}')));
    json::data(&text).map(|value| Value::from(Serde(value))).map_err(|error| match line {
        Some(line) => invalid(format!("line {line} is not JSON ({error})")),
        None => invalid(format!("the text is not JSON ({error})")),
    })
}

fn from_csv(state: &State<'_, '_>, text: &str, given: Kwargs) -> Result<Value, Error> {
    let separator = given.get::<Option<&str>>("sep")?.map(csv::Separator::parse);
    let options = csv::Options {
        given_as_keys: false,
        separator: separator.transpose().map_err(invalid)?,
        skip: given.get("skip")?,
    };
    given.assert_all_used()?;
    let mut notes = Vec::new();
    let rows = csv::parse(text, options, &mut notes).map_err(invalid)?;
    Notes::add(state, notes);
    Ok(Value::from(Serde(rows)))
}

/// `size` is in characters. Without it, a part takes under half of the window, in any script.
fn chunks(
    state: &State<'_, '_>,
    text: &str,
    size: Option<usize>,
    named: Kwargs,
) -> Result<Vec<String>, Error> {
    let size = size.or(named.get("size")?);
    named.assert_all_used()?;
    let parts = match size {
        Some(0) => return Err(invalid("the size of chunks must be 1 or more")),
        Some(size) => chunks::chunks(text, size, |text| text.chars().count()),
        None => {
            let window = state.lookup(WINDOW).and_then(|window| window.as_usize());
            chunks::chunks(text, window.unwrap_or(USUAL_WINDOW).clamp(1, LARGEST_CHUNK), str::len)
        }
    };
    Ok(parts.into_iter().map(String::from).collect())
}

/// A folder and a name. Either slash parts them, so that a recording replays on any system.
fn split_path(path: &str) -> (&str, &str) {
    path.rfind(['/', '\\']).map_or((".", path), |slash| path.split_at(slash + 1))
}

/// The built-in filter escapes for HTML, which a prompt has no use for.
fn to_json(value: &Value, indent: Option<Value>, options: Kwargs) -> Result<String, Error> {
    let indent = indent.or(options.get("indent")?);
    options.assert_all_used()?;
    match indent {
        _ if value.is_undefined() => Err(ErrorKind::UndefinedError.into()),
        Some(indent) if indent.is_true() => output::pretty_json(value),
        _ => output::json(value),
    }
}
