//! Reading a JSON Schema from a workflow.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::cursor::NodeCursor;
use super::keys::{Keys, SchemaFileKeys};
use super::stray_keys::{self, StrayKey};
use super::{file, numbers, scalars};
use crate::text::json::coerce;
use crate::workflow::Schema;
use crate::workflow::yaml::{self, Diagnostic, Place, SourceFile, Spot};

/// A schema, inline or `{file: …}`.
pub(super) fn schema(at: NodeCursor<'_>) -> Option<Schema> {
    let (path, why) = match Schema::compile(schema_json(at)?) {
        Ok(schema) => return without_stray_keys(at, schema),
        Err(mistake) => mistake,
    };
    let culprit = path.split('/').skip(1).fold(at.node, |node, key| node.get(key).unwrap_or(node));
    let help = if path.ends_with("/type") {
        "a `type` is one of: string, number, integer, boolean, array, object, null"
    } else {
        "write plain JSON Schema; a `$ref` can only point inside the same schema"
    };
    at.to(culprit).refuse(format!("this is not a valid JSON Schema: {why}"), help)
}

fn without_stray_keys(at: NodeCursor<'_>, schema: Schema) -> Option<Schema> {
    let Some(StrayKey { path, key, meant }) = stray_keys::first_in(&schema.json) else {
        return Some(schema);
    };
    let culprit = path.iter().fold(at.node, |node, key| node.get(key).unwrap_or(node));
    let help = match meant {
        Some(keyword) => format!("did you mean `{keyword}`?"),
        None => format!(
            "write a field as `{{type: object, properties: {{{key}: …}}, required: [{key}]}}`, or a \
             note as `x-{key}`"
        ),
    };
    let message = format!("`{key}` is no keyword of JSON Schema, so nothing would check it");
    at.to(culprit).refuse(message, help)
}

pub(super) fn schema_with_default(at: NodeCursor<'_>) -> Option<Schema> {
    let schema = schema(at)?;
    if let Some(default) = schema.default().filter(|default| !default.is_null())
        && let Err(problem) = schema.check(default)
    {
        at.report(
            format!("the default does not fit: {problem}"),
            "change the default or the schema",
        );
    } else if let Some(default) = at.node.get("default") {
        numbers::check_spelling(at.to(default), &schema.json);
    }
    Some(schema)
}

/// The properties that an object's schema names, itself or in the schemas that it is made of.
pub(super) fn property_names(root: &Value) -> Vec<&str> {
    let (mut names, mut followed) = (IndexSet::new(), BTreeSet::new());
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        names.extend(
            schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()),
        );
        for key in ["allOf", "anyOf", "oneOf"] {
            pending.extend(schema[key].as_array().into_iter().flatten());
        }
        if let Some(target) = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'))
            && followed.insert(target)
        {
            pending.extend(root.pointer(target));
        }
    }
    Vec::from_iter(names)
}

fn schema_json(at: NodeCursor<'_>) -> Option<Value> {
    if at.node.is_null() {
        return Some(json!({}));
    }
    if at.node.get("file").is_some() {
        let source = file::open(SchemaFileKeys::read(at)?.file.need()?)?;
        return at.file.loader.ok_or_report(parse_file(&source));
    }
    let mut schema = scalars::json(at)?;
    if !schema.is_object() {
        return at.refuse("expected a JSON Schema", "write one such as `{type: string}`");
    }
    // A default from a variable or from `--set` takes the schema's type.
    if let Some(written) = at.node.get("default").map(|node| at.to(node))
        && scalars::is_untyped(written)
        && let Some(mut default) = schema.get("default").cloned()
    {
        if schema["type"] == "string" {
            default = scalars::text(written)?.into();
        } else if schema["type"] == "boolean" {
            default = scalars::flag(written)?.into();
        }
        coerce(&mut default, &schema);
        schema["default"] = default;
    }
    Some(schema)
}

/// A schema file is JSON, or YAML if it does not start as JSON does.
pub(super) fn parse_file(source: &Arc<SourceFile>) -> Result<Value, Diagnostic> {
    if !source.text.trim_start().starts_with('{') {
        return yaml::parse(source).map(|node| node.to_json());
    }
    serde_json::from_str(&source.text).map_err(|error| {
        let start = SourceFile::offset_of(&source.text, error.line(), 1);
        let place = Place { source: source.clone(), spot: Spot::Byte(start) };
        Diagnostic::new(
            place,
            format!("this is not valid JSON: {error}"),
            "check the commas and quotes",
        )
    })
}
