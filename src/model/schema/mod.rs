//! A JSON Schema, compiled once. Nothing is ever fetched for it.

mod answer;
mod convert;
mod mismatch;
mod plain;

use std::sync::Arc;

use jsonschema::Validator;
use serde_json::Value;

use crate::text::json::Literal;
pub(crate) use mismatch::Mismatch;
pub(super) use plain::plain_parameters;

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
    pub fn accept(&self, value: Value) -> Result<Value, Mismatch> {
        self.accept_literal(&Literal { value, ..Literal::default() })
    }

    /// As [`Self::accept`]; and a number where a string belongs keeps its spelling.
    pub(super) fn accept_literal(&self, literal: &Literal) -> Result<Value, Mismatch> {
        let value = match self.check(&literal.value) {
            Ok(()) => literal.value.clone(),
            Err(mismatch) => convert::convert(literal, &self.validator).ok_or(mismatch)?,
        };
        literal.check_digits(&value)?;
        Ok(value)
    }

    /// The answer in a reply's `text`, which may have prose around it.
    pub fn read(&self, text: &str) -> Result<Value, Mismatch> {
        answer::read(text, self)
    }

    /// The schema as part of another, with its references still leading to their targets.
    pub fn nested_at(&self, pointer: &str) -> Value {
        fn repoint(value: &mut Value, pointer: &str) {
            match value {
                Value::Array(items) => {
                    for item in items {
                        repoint(item, pointer);
                    }
                }
                Value::Object(fields) => {
                    if let Some(Value::String(target)) = fields.get_mut("$ref")
                        && (target == "#" || target.starts_with("#/"))
                    {
                        target.insert_str(1, pointer);
                    }
                    for field in fields.values_mut() {
                        repoint(field, pointer);
                    }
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
