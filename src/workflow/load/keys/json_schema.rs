//! The JSON Schema of a workflow file, for editors.

use serde_json::{Map, Value, json};

use super::{Key, Keys, ProseSourceKeys, Section, Shape, WorkflowKeys};
use crate::workflow::prompts;

pub(crate) fn json_schema() -> Value {
    let variable = json!({"type": "string", "pattern": "\\$\\{"});
    let mut definitions = Definitions(Map::from_iter([("variable".into(), variable)]));
    let mut schema =
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": "runner workflow"});
    for (name, value) in definitions.section(&WorkflowKeys::section()) {
        schema[name] = value;
    }
    schema["patternProperties"] = json!({"^x-": {"description": "Ignored; a place for anchors."}});
    schema["definitions"] = definitions.0.into();
    schema
}

struct Definitions(Map<String, Value>);

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

impl Definitions {
    fn section(&mut self, section: &Section) -> Map<String, Value> {
        let properties: Map<_, _> =
            section.all_keys().map(|key| (key.name.to_owned(), self.key(key))).collect();
        let required = section
            .all_keys()
            .filter(|key| matches!(key.shape, Shape::Required(_)))
            .map(|key| key.name);
        let kinds = section.kinds().into_iter().map(|kind| json!({"required": [kind]}));
        let parts = [
            ("type", "object".into()),
            ("properties", properties.into()),
            ("additionalProperties", false.into()),
            ("required", required.collect()),
            ("oneOf", kinds.collect()),
        ];
        parts
            .into_iter()
            .filter(|(_, value): &(_, Value)| *value != json!([]))
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    /// An empty value leaves its key out.
    fn key(&mut self, Key { shape, description, .. }: &Key) -> Value {
        let mut forms = self.forms(shape);
        if !matches!(shape, Shape::Required(_) | Shape::Any) {
            forms.push(json!({"type": "null"}));
        }
        json!({"description": description, "anyOf": forms})
    }

    /// The ways in which a value of this shape may be written.
    fn forms(&mut self, shape: &Shape) -> Vec<Value> {
        let typed = |form: Value| vec![form, reference("variable")];
        let text = || json!({"type": ["string", "number", "boolean"]});
        match shape {
            Shape::Text => vec![text()],
            Shape::Prose => vec![text(), self.defined(&ProseSourceKeys::section())],
            Shape::Flag => typed(json!({"enum": [true, false, 1, 0, "yes", "no", "on", "off"]})),
            Shape::Count => typed(json!({"type": "integer"})),
            Shape::Number => typed(json!({"type": "number"})),
            Shape::Duration => typed(json!({"type": "string", "pattern": "^[0-9].*[a-z]$"})),
            Shape::Choice(names) => {
                let mut choices: Vec<Value> = names().into_iter().map(Value::from).collect();
                if names().contains(&"off") {
                    choices.push(false.into());
                }
                typed(json!({"enum": choices}))
            }
            Shape::Schema => vec![json!({"type": "object"})],
            Shape::Any => vec![json!({})],
            Shape::Prompts => {
                let prose = json!({"description": "Replaces the built-in prompt of this name.", "anyOf": self.forms(&Shape::Prose)});
                vec![
                    json!({"type": "object", "propertyNames": {"enum": prompts::names()}, "additionalProperties": prose}),
                ]
            }
            Shape::Map(section) => vec![self.defined(&section())],
            Shape::List(item) => {
                let forms = self.forms(item);
                [vec![json!({"type": "array", "items": {"anyOf": forms}})], forms].concat()
            }
            Shape::Computed(item) => [
                self.forms(&Shape::List(item)),
                vec![json!({"type": "string", "pattern": "\\{\\{"})],
            ]
            .concat(),
            Shape::Named(value) => {
                let forms = [self.forms(value), vec![json!({"type": "null"})]].concat();
                vec![json!({"type": "object", "additionalProperties": {"anyOf": forms}})]
            }
            Shape::Required(shape) => self.forms(shape),
        }
    }

    fn defined(&mut self, section: &Section) -> Value {
        if !self.0.contains_key(section.name) {
            // Its place is taken first, since a step holds steps.
            self.0.insert(section.name.into(), Value::Null);
            self.0[section.name] = self.section(section).into();
        }
        reference(section.name)
    }
}
