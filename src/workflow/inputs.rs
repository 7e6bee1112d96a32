//! A workflow's `inputs`, and the values given for them.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::Schema;
use super::yaml::hint;
use crate::text::json;

/// A journal holds an input inside further levels, and JSON is read to a depth of 128.
const MAX_DEPTH: usize = 100;

#[derive(Default)]
pub(crate) struct Inputs(pub(super) IndexMap<String, Schema>);

impl Inputs {
    pub fn schemas(&self) -> &IndexMap<String, Schema> {
        &self.0
    }

    /// These inputs as others are offered them: without the `closed` ones, and with other defaults.
    #[cfg(any(feature = "a2a", feature = "mcp-server"))]
    pub fn offered(mut self, closed: impl Fn(&str) -> bool, defaults: &Map<String, Value>) -> Self {
        self.0.retain(|name, _| !closed(name));
        for (name, value) in defaults {
            if let Some(schema) = self.0.get_mut(name) {
                schema.json["default"] = value.clone();
            }
        }
        self
    }

    /// Text from the command line: itself for a string, else JSON.
    pub fn parse(&self, name: &str, text: &str) -> Result<Value, String> {
        let schema = self.schema(name)?;
        let as_text = Value::from(text);
        let takes_text = schema.json["type"] == "string";
        match json::data(text) {
            Ok(value)
                if !takes_text
                    && (schema.check(&value).is_ok() || schema.check(&as_text).is_err()) =>
            {
                Ok(value)
            }
            Err(error) if schema.json["type"].is_string() && !takes_text => Err(format!(
                "the input `{name}` takes {}, written as JSON: {error}",
                schema.json["type"]
            )),
            _ => Ok(as_text),
        }
    }

    /// Every input's value: the one given, checked, or else its default.
    pub fn resolve(&self, given: &Map<String, Value>) -> Result<Map<String, Value>, String> {
        given.keys().try_for_each(|name| self.schema(name).map(drop))?;
        let value_of = |(name, schema): (&String, &Schema)| {
            let missing = || format!("the input `{name}` is required");
            let value = given.get(name).or(schema.default()).ok_or_else(missing)?;
            if json::depth(value) > MAX_DEPTH {
                return Err(format!(
                    "the input `{name}` is nested deeper than the limit of {MAX_DEPTH}"
                ));
            }
            let is_unset = value.is_null() && !given.contains_key(name);
            if is_unset { Ok(()) } else { schema.check(value) }
                .map_err(|problem| format!("the input `{name}` does not fit: {problem}"))?;
            Ok((name.clone(), value.clone()))
        };
        self.0.iter().map(value_of).collect()
    }

    pub fn schema(&self, name: &str) -> Result<&Schema, String> {
        let known: Vec<&str> = self.0.keys().map(String::as_str).collect();
        self.0
            .get(name)
            .ok_or_else(|| format!("unknown input `{name}`; {}", hint("input", name, &known)))
    }
}
