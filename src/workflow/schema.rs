//! A JSON Schema from a workflow, compiled once. Nothing is ever fetched for it.

use std::sync::Arc;

use jsonschema::Validator;
use serde_json::{Value, json};

use super::diagnostic::Diagnostic;
use super::reader::At;
use super::source::{Place, Source, Spot};
use super::yaml::{self, Node};
use crate::text::cut_middle;
use crate::text::json::coerce;

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub json: Value,
    validator: Arc<Validator>,
}

impl At<'_> {
    /// A schema, inline or `{file: …}`.
    pub(super) fn schema(self) -> Option<Schema> {
        Schema::compile(self.schema_json()?)
            .map_err(|(path, why)| {
                let culprit = path
                    .split('/')
                    .skip(1)
                    .fold(self.node, |node, key| node.get(key).unwrap_or(node));
                let help = if path.ends_with("/type") {
                    "a `type` is one of: string, number, integer, boolean, array, object, null"
                } else {
                    "write plain JSON Schema; a `$ref` can only point inside the same schema"
                };
                self.to(culprit).report(format!("this is not a valid JSON Schema: {why}"), help);
            })
            .ok()
    }

    pub(super) fn schema_with_default(self) -> Option<Schema> {
        let schema = self.schema()?;
        if let Some(default) = schema.default().filter(|default| !default.is_null())
            && let Err(problem) = schema.check(default)
        {
            self.report(
                format!("the default does not fit: {problem}"),
                "change the default or the schema",
            );
        }
        Some(schema)
    }

    fn schema_json(self) -> Option<Value> {
        if self.node.is_null() {
            return Some(json!({}));
        }
        if let Some(path) = self.node.get("file") {
            self.fields(&["file"])?;
            let source = self.to(path).open()?;
            return parse_file(&source).map_err(|mistake| self.file.loader.report(mistake)).ok();
        }
        let mut schema = self.json()?;
        if !schema.is_object() {
            return self.refuse("expected a JSON Schema", "write one such as `{type: string}`");
        }
        if self.node.get("default").is_some_and(|default| self.to(default).is_untyped())
            && let Some(mut default) = schema.get("default").cloned()
        {
            if schema["type"] == "string" {
                default = self.to(self.node.get("default")?).text()?.into();
            } else if schema["type"] == "boolean" {
                default = self.to(self.node.get("default")?).flag()?.into();
            }
            coerce(&mut default, &schema);
            schema["default"] = default;
        }
        Some(schema)
    }
}

/// A schema file is JSON, or YAML if it does not start as JSON does.
pub(super) fn parse_file(source: &Arc<Source>) -> Result<Value, Diagnostic> {
    if !source.text.trim_start().starts_with('{') {
        return yaml::parse(source).map(|node| literal(&node));
    }
    serde_json::from_str(&source.text).map_err(|error| {
        let start = Source::offset_of(&source.text, error.line(), 1);
        let place = Place { source: source.clone(), spot: Spot::Byte(start) };
        Diagnostic::new(
            place,
            format!("this is not valid JSON: {error}"),
            "check the commas and quotes",
        )
    })
}

/// The node as JSON, with no variables looked up.
pub(super) fn literal(node: &Node) -> Value {
    match &node.kind {
        yaml::Kind::Scalar(value) => value.clone(),
        yaml::Kind::Text(text) => text.as_str().into(),
        yaml::Kind::List(items) => items.iter().map(literal).collect(),
        yaml::Kind::Map(_) => node.entries().map(|(key, value)| (key, literal(value))).collect(),
    }
}

impl Schema {
    /// The error holds where in the schema the mistake is, and what it is.
    pub fn compile(json: Value) -> Result<Self, (String, String)> {
        let validator = jsonschema::validator_for(&json)
            .map_err(|error| (error.instance_path().to_string(), error.to_string()))?;
        Ok(Self { json, validator: Arc::new(validator) })
    }

    /// The error names each wrong field and what it takes.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let describe = |error: jsonschema::ValidationError<'_>| {
            let what = cut_middle(&error.to_string(), 300);
            match error.instance_path().to_string().trim_start_matches('/') {
                "" => what,
                field => format!("`{}`: {what}", field.replace('/', ".")),
            }
        };
        let problems: Vec<String> =
            self.validator.iter_errors(value).take(5).map(describe).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
    }

    /// `value` if it fits, else its one clear reading that does.
    pub fn accept(&self, mut value: Value) -> Result<Value, String> {
        let Err(problem) = self.check(&value) else { return Ok(value) };
        coerce(&mut value, &self.json);
        if self.validator.is_valid(&value) { Ok(value) } else { Err(problem) }
    }

    /// The schema as part of another, with its references still leading to their targets.
    pub(super) fn nested_at(&self, pointer: &str) -> Value {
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
