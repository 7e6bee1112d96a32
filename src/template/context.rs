//! The names that a template sees.

use std::sync::{Mutex, PoisonError};

use jiff::ZonedDateTime;
use minijinja::value::Serde;
use minijinja::{Error, Value};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::error::invalid;
use crate::text::json::leaves;

/// Cheap to clone: the values are shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct TemplateContext(Vec<(&'static str, Value)>);

/// Some values of a context. They are shared with it, and only written out when they are needed.
pub(crate) struct Excerpt(Vec<Value>);

impl FromIterator<Self> for Excerpt {
    fn from_iter<I: IntoIterator<Item = Self>>(excerpts: I) -> Self {
        Self(excerpts.into_iter().flat_map(|excerpt| excerpt.0).collect())
    }
}

impl Excerpt {
    pub fn of(texts: Vec<String>) -> Self {
        Self(texts.into_iter().map(Value::from).collect())
    }

    pub fn text(&self) -> String {
        let values = self.0.iter().filter_map(|value| serde_json::to_value(value).ok());
        values.flat_map(|value| leaves(&value)).collect::<Vec<_>>().join(" | ")
    }
}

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

    /// The values at these dotted paths, as far as each path leads.
    pub fn excerpt<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Excerpt {
        let value_at = |path: &str| {
            let mut keys = path.split('.');
            let first = keys.next()?;
            let mut value = self.0.iter().rfind(|(name, _)| *name == first)?.1.clone();
            for key in keys {
                match value.get_attr(key) {
                    Ok(inner) if !inner.is_undefined() => value = inner,
                    Ok(_) | Err(_) => break,
                }
            }
            Some(value)
        };
        Excerpt(paths.filter_map(value_at).collect())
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

    /// For the filter `chunks`.
    pub fn with_window(self, tokens: Option<u64>) -> Self {
        self.with(super::filters::WINDOW, tokens)
    }

    pub(super) fn with_object(mut self, name: &'static str, object: Value) -> Self {
        self.0.push((name, object));
        self
    }

    pub(super) fn context(&self) -> Value {
        Value::from_pairs(self.0.iter().cloned())
    }
}
