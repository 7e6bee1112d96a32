//! A JSON Schema, compiled once. Nothing is ever fetched for it.

mod mismatch;

use std::sync::Arc;

use jsonschema::Validator;
use serde_json::Value;

use crate::text::json::{self, coerce};
pub(crate) use mismatch::Mismatch;

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub json: Value,
    validator: Arc<Validator>,
}

impl Schema {
    /// The error holds where in the schema the mistake is, and what it is.
    pub fn compile(json: Value) -> Result<Self, (String, String)> {
        let validator = jsonschema::validator_for(&json)
            .map_err(|error| (error.instance_path().to_string(), error.to_string()))?;
        Ok(Self { json, validator: Arc::new(validator) })
    }

    pub fn check(&self, value: &Value) -> Result<(), Mismatch> {
        Mismatch::of(self.validator.iter_errors(value)).map_or(Ok(()), Err)
    }

    /// `value` if it fits, else its one clear reading that does.
    pub fn accept(&self, mut value: Value) -> Result<Value, Mismatch> {
        let Err(problem) = self.check(&value) else { return Ok(value) };
        coerce(&mut value, &self.json);
        if self.validator.is_valid(&value) { Ok(value) } else { Err(problem) }
    }

    /// The last value in `text` that fits: a model may quote an example before it answers.
    pub fn read(&self, text: &str) -> Result<Value, Mismatch> {
        let mut values = json::values_in(text);
        if self.json["type"] == "string" {
            values.retain(Value::is_string);
            values.insert(0, text.into());
        }
        let readings: Vec<_> = values.into_iter().rev().map(|value| self.accept(value)).collect();
        let best = readings.iter().find(|reading| reading.is_ok()).or(readings.first());
        best.cloned().unwrap_or_else(|| Err(Mismatch::saying("no JSON was found in it")))
    }

    /// The schema as part of another, with its references still leading to their targets.
    pub fn nested_at(&self, pointer: &str) -> Value {
        fn repoint(value: &mut Value, pointer: &str) {
            match value {
                Value::Array(items) => items.iter_mut().for_each(|item| repoint(item, pointer)),
                Value::Object(fields) => {
                    if let Some(Value::String(target)) = fields.get_mut("$ref")
                        && (target == "#" || target.starts_with("#/"))
                    {
                        target.insert_str(1, pointer);
                    }
                    fields.values_mut().for_each(|field| repoint(field, pointer));
                }
                _ => {}
            }
        }
        let mut json = self.json.clone();
        if json.get("$id").is_none() {
            repoint(&mut json, pointer);
        }
        json
    }

    pub fn default(&self) -> Option<&Value> {
        self.json.get("default")
    }
}
