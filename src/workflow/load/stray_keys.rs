//! Keys in a JSON Schema that are no keywords. A validator passes over them, so what their author
//! meant to demand would go unchecked.

use serde_json::Value;

use crate::text::names;

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
/// Each holds schemas by name.
const NAMING: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// Each holds a schema, or a list of them.
const NESTING: [&str; 16] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "contentSchema",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];
/// With the few that OpenAPI adds.
const OTHERS: &str = "type enum const required dependentRequired dependencies format pattern \
    minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems \
    maxItems uniqueItems minContains maxContains minProperties maxProperties contentEncoding \
    contentMediaType title description default examples deprecated readOnly writeOnly example \
    nullable discriminator xml externalDocs";

pub(super) struct StrayKey<'s> {
    /// The keys that lead to it, and then itself.
    pub path: Vec<String>,
    pub key: &'s str,
    /// The keyword that it misspells.
    pub meant: Option<&'static str>,
}

/// The first that is plainly a slip. Any other may be some other program's annotation.
pub(super) fn first_in(schema: &Value) -> Option<StrayKey<'_>> {
    let fields = schema.as_object()?;
    let has_keyword = fields.keys().any(|key| is_keyword(key));
    fields.iter().find_map(|(key, value)| {
        let mut found = if NAMING.contains(&key.as_str()) {
            value.as_object()?.iter().find_map(|(name, inner)| first_under(name, inner))?
        } else if NESTING.contains(&key.as_str()) {
            let mut listed = value.as_array().into_iter().flatten().enumerate();
            first_in(value)
                .or_else(|| listed.find_map(|(at, inner)| first_under(&at.to_string(), inner)))?
        } else if is_keyword(key) || key.starts_with("x-") {
            return None;
        } else {
            let meant = misspelt(key);
            let is_field =
                value.is_object() || value.as_str().is_some_and(|it| TYPES.contains(&it));
            let is_slip = meant.is_some() || is_field || !has_keyword;
            is_slip.then(|| StrayKey { path: Vec::new(), key, meant })?
        };
        found.path.insert(0, key.clone());
        Some(found)
    })
}

fn first_under<'s>(step: &str, schema: &'s Value) -> Option<StrayKey<'s>> {
    let mut found = first_in(schema)?;
    found.path.insert(0, step.to_owned());
    Some(found)
}

fn keywords() -> impl Iterator<Item = &'static str> {
    OTHERS.split_whitespace().chain(NAMING).chain(NESTING)
}

fn is_keyword(key: &str) -> bool {
    key.starts_with('$') || keywords().any(|keyword| keyword == key)
}

/// A short word is one slip away from too many others.
fn misspelt(key: &str) -> Option<&'static str> {
    let key = names::letters(key);
    let slips = usize::from(key.len() > 4);
    keywords().find(|keyword| strsim::damerau_levenshtein(&key, &names::letters(keyword)) <= slips)
}
