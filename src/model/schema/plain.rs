//! A tool's parameters in the few keywords that every server and chat template can read. What is
//! left out is still checked, since a call's arguments are held against the whole schema.

use serde_json::{Map, Value, json};

/// A schema may refer to itself, or double at each reference.
const MOST_DEPTH: usize = 8;
const MOST_SCHEMAS: usize = 1000;

pub(crate) fn plain_parameters(parameters: &Value) -> Value {
    let mut simplifier = Simplifier { root: parameters, schemas_left: MOST_SCHEMAS };
    let mut plain = simplifier.plain(parameters, 0);
    if plain["type"] != "object" {
        plain = json!({"type": "object", "properties": {}});
    }
    plain
}

struct Simplifier<'s> {
    root: &'s Value,
    schemas_left: usize,
}

impl<'s> Simplifier<'s> {
    fn plain(&mut self, schema: &'s Value, depth: usize) -> Value {
        self.schemas_left = self.schemas_left.saturating_sub(1);
        let parts = self.parts_of(schema);
        let all = |key: &'static str| parts.iter().filter_map(move |part| part.get(key));
        let listed = |key| all(key).filter_map(Value::as_array).flatten();
        let choices: Vec<_> = all("const").chain(listed("enum")).filter(|v| !v.is_null()).collect();
        let stated = all("type")
            .chain(listed("type"))
            .filter_map(Value::as_str)
            .find(|kind| *kind != "null");
        let kind = stated.unwrap_or(match choices.first() {
            Some(Value::Number(_)) => "number",
            Some(Value::Bool(_)) => "boolean",
            _ if all("properties").next().is_some() => "object",
            _ if all("items").next().is_some() => "array",
            _ => "string",
        });

        let mut plain = json!({"type": kind});
        if let Some(description) = all("description").find(|text| text.is_string()) {
            plain["description"] = description.clone();
        }
        let goes_deeper = depth < MOST_DEPTH && self.schemas_left > 0;
        match kind {
            "object" => {
                let mut properties = Map::new();
                let declared = all("properties").filter_map(Value::as_object).flatten();
                for (name, inner) in declared.filter(|(_, inner)| goes_deeper && **inner != false) {
                    properties.insert(name.clone(), self.plain(inner, depth + 1));
                }
                let is_declared =
                    |name: &&Value| name.as_str().is_some_and(|name| properties.contains_key(name));
                let required: Vec<_> = listed("required").filter(is_declared).cloned().collect();
                plain["properties"] = properties.into();
                if !required.is_empty() {
                    plain["required"] = required.into();
                }
            }
            "array" => {
                let item = all("items").chain(all("prefixItems")).find(|_| goes_deeper);
                let item = item.map(|item| item.get(0).unwrap_or(item));
                plain["items"] = self.plain(item.unwrap_or(&Value::Null), depth + 1);
            }
            "string" if !choices.is_empty() && choices.iter().all(|choice| choice.is_string()) => {
                plain["enum"] = choices.into_iter().cloned().collect();
            }
            _ => {}
        }
        plain
    }

    /// `schema` and those that hold with it: what it refers to, all of `allOf`, and the first
    /// alternative that is not null.
    fn parts_of(&self, schema: &'s Value) -> Vec<&'s Value> {
        let (mut parts, mut next) = (vec![schema], 0);
        while let Some(&part) = parts.get(next).filter(|_| next < MOST_DEPTH) {
            next += 1;
            let listed = |key: &str| part[key].as_array().into_iter().flatten();
            let pointer = part["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
            parts.extend(pointer.and_then(|pointer| self.root.pointer(pointer)));
            parts.extend(listed("allOf"));
            parts.extend(listed("anyOf").chain(listed("oneOf")).find(|one| one["type"] != "null"));
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_types_and_choices_are_kept() {
        let rich = json!({
            "$defs": {"Mode": {"enum": ["fast", "full"], "title": "Mode"}},
            "required": ["pattern", "gone"],
            "properties": {
                "pattern": {"type": ["null", "string"], "pattern": "\\d+", "description": "A day."},
                "mode": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Mode"}]},
                "list": {"type": "array", "maxItems": 9999},
                "any": true,
                "gone": false,
            },
        });
        let plain = json!({"type": "object", "required": ["pattern"], "properties": {
            "pattern": {"type": "string", "description": "A day."},
            "mode": {"type": "string", "enum": ["fast", "full"]},
            "list": {"type": "array", "items": {"type": "string"}},
            "any": {"type": "string"},
        }});
        assert_eq!(plain_parameters(&rich), plain);
        assert_eq!(plain_parameters(&plain), plain);
    }

    #[test]
    fn a_schema_that_holds_itself_ends() {
        let itself = || json!({"$ref": "#"});
        let properties: Map<_, _> = ('a'..='z').map(|name| (name.into(), itself())).collect();
        let plain = plain_parameters(&json!({"allOf": [itself()], "properties": properties}));
        assert!(plain.to_string().len() < 100_000);
    }
}
