//! The template engine, and the names that a template sees.

use std::sync::{LazyLock, Mutex, PoisonError};

use jiff::ZonedDateTime;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{csv, growth};
use crate::text::json::unfenced;
use crate::text::percent_encoded;

/// The name under which a template's values are percent-encoded.
pub(super) const URL_TEMPLATE: &str = "url";

/// Enough for a table of a hundred thousand rows, and gone within a second in an endless loop.
const FUEL: u64 = 20_000_000;

pub(super) static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    engine.set_syntax(syntax.unwrap_or_default());
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.add_filter(growth::FILTER, growth::measure);
    engine.set_formatter(|output, state, value| {
        growth::measure(value)?;
        let written = if state.name() == URL_TEMPLATE && !value.is_safe() {
            url_encoded(value)?
        } else {
            printed(value)?
        };
        Ok(output.write_str(&written)?)
    });
    engine.add_filter("urlencode", |value: &Value| url_encoded(value).map(Value::from_safe_string));
    engine.add_filter("from_json", |text: &str| from_json(text, None));
    engine.add_filter("from_jsonl", |text: &str| {
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        lines.map(|(line, number)| from_json(line, Some(number))).collect::<Result<Vec<_>, _>>()
    });
    engine.add_filter("from_csv", |text: &str| {
        csv::parse(text).map(|rows| Value::from(Serde(rows))).map_err(invalid)
    });
    engine.add_filter("tojson", to_json);
    engine
});

/// Reads any part of null as nothing.
pub(super) static LENIENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = ENGINE.clone();
    engine.set_undefined_behavior(UndefinedBehavior::Chainable);
    engine
});

pub(super) fn invalid(why: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.to_string())
}

/// Null prints as nothing, and all but text as JSON.
fn printed(value: &Value) -> Result<String, Error> {
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => Ok(String::new()),
        ValueKind::String | ValueKind::Number => Ok(value.to_string()),
        _ => serde_json::to_string(value).map_err(invalid),
    }
}

fn url_encoded(value: &Value) -> Result<String, Error> {
    Ok(percent_encoded(&printed(value)?))
}

fn from_json(text: &str, line: Option<usize>) -> Result<Value, Error> {
    let parsed =
        serde_json::from_str::<serde_json::Value>(unfenced(text.trim_start_matches('\u{feff}')));
    parsed.map(|value| Value::from(Serde(value))).map_err(|error| match line {
        Some(line) => invalid(format!("line {line} is not JSON ({error})")),
        None => invalid(format!("the text is not JSON ({error})")),
    })
}

/// The built-in filter escapes for HTML, which a prompt has no use for.
fn to_json(value: &Value, indent: Option<Value>, options: Kwargs) -> Result<String, Error> {
    let indent = indent.or(options.get("indent")?);
    options.assert_all_used()?;
    match indent {
        _ if value.is_undefined() => return Err(ErrorKind::UndefinedError.into()),
        Some(indent) if indent.is_true() => serde_json::to_string_pretty(value),
        _ => serde_json::to_string(value),
    }
    .map_err(invalid)
}

/// Cheap to clone: the values are shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct TemplateContext(Vec<(&'static str, Value)>);

impl TemplateContext {
    pub fn of(name: &'static str, value: impl Serialize) -> Self {
        Self::default().with(name, value)
    }

    pub fn with(mut self, name: &'static str, value: impl Serialize) -> Self {
        self.set(name, value);
        self
    }

    pub fn set(&mut self, name: &'static str, value: impl Serialize) {
        self.0.retain(|(known, _)| *known != name);
        self.0.push((name, Value::from(Serde(value))));
    }

    /// Replaces one member of a map, and leaves the others as they are.
    pub fn set_member(&mut self, name: &'static str, key: &str, value: impl Serialize) {
        if let Some((_, map)) = self.0.iter_mut().find(|(known, _)| *known == name) {
            let keys = map.try_iter().into_iter().flatten();
            let members = keys.map(|key| (key.clone(), map.get_item(&key).unwrap_or_default()));
            *map = Value::from_pairs(
                members.chain([(key.into(), Value::from(Serde(value)))]).collect::<Vec<_>>(),
            );
        }
    }

    /// Gives each of `names` the value that it has in `earlier`, or none.
    pub fn restore(&mut self, earlier: &Self, names: &[&str]) {
        self.0.retain(|(name, _)| !names.contains(name));
        self.0.extend(earlier.0.iter().filter(|(name, _)| names.contains(name)).cloned());
    }

    /// These names and `more`, which win.
    pub fn and(&self, more: &Self) -> Self {
        Self([&self.0[..], &more.0].concat())
    }

    /// Adds `now` and `random`, which read this one moment and never the clock.
    pub fn at_moment(mut self, time: &str, seed: u32) -> Self {
        let time = time.to_owned();
        let now = move |format: Option<&str>| {
            let format = format.unwrap_or("%Y-%m-%d %H:%M:%S");
            let pieces = jiff::fmt::temporal::Pieces::parse(&time).map_err(invalid)?;
            let offset = pieces.to_numeric_offset().unwrap_or(jiff::tz::Offset::UTC);
            let clock = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            // The time zone database is slow to open and may be absent. Only a zone's name needs it.
            let named = format.contains(['Z', 'Q']).then(|| time.parse::<ZonedDateTime>().ok());
            let fixed = || clock.to_zoned_datetime(offset.to_time_zone());
            let zoned = named.flatten().map_or_else(fixed, Ok).map_err(invalid)?;
            jiff::fmt::strtime::format(format, &zoned).map_err(invalid)
        };
        let stream = Mutex::new(ChaCha8Rng::seed_from_u64(seed.into()));
        let random = move |low: i64, high: i64| {
            let span = u128::try_from(i128::from(high) - i128::from(low))
                .map_err(|_| invalid("random(low, high) needs low <= high"))?;
            // Scaled by hand: only the raw stream is promised to stay the same between releases.
            let draw: u64 = stream.lock().unwrap_or_else(PoisonError::into_inner).random();
            Ok::<_, Error>(low.wrapping_add(((u128::from(draw) * (span + 1)) >> 64) as i64))
        };
        self.0
            .extend([("now", Value::from_function(now)), ("random", Value::from_function(random))]);
        self
    }

    pub(super) fn context(&self) -> Value {
        Value::from_pairs(self.0.iter().cloned())
    }
}
