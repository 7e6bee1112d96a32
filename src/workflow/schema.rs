//! Reading a JSON Schema from a workflow.

use std::sync::Arc;

use serde_json::{Value, json};

use super::diagnostic::Diagnostic;
use super::reader::At;
use super::source::{Place, Source, Spot};
use super::yaml::{self, Node};
pub(crate) use crate::model::Schema;
use crate::text::json::coerce;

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
