//! A model call, before wire details such as the address, the key and the cap's name.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::schema::plain_parameters;
use super::{Message, estimate_tokens};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub model: String,
    pub messages: Vec<Message>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_choice: Option<ToolChoice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<ReplySchema>,
    #[serde(flatten)]
    pub sampling: Sampling,
}

impl Request {
    /// Completes "the request …" with both sizes and the cure.
    pub fn too_long(&self, prompt: u64, window: Option<u64>) -> String {
        let tools: u64 = self.tools.iter().map(ToolSpec::tokens).sum();
        let cure = if tools > prompt / 3 {
            format!("list fewer tools: its {} take about {tools} tokens", self.tools.len())
        } else {
            "shorten the task".into()
        };
        format!(
            "needs about {prompt} tokens, and the model's window is {}; load the model with a \
             larger context length, or {cure}",
            window.map_or("unknown".into(), |window| window.to_string())
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolChoice {
    Auto,
    Required,
}

/// Something in a request that a server may not accept, and that a flow can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    Schema,
    /// One schema, on a server that may take others.
    ThisSchema,
    RequiredTool,
    RepeatedRole,
    SystemMessage,
    /// Any tools in the request.
    Tools,
    /// More in a tool's parameters than names, types, descriptions and choices.
    RichParameters,
    /// Tools, in a request that lets the model reason.
    ReasoningBesideTools,
    /// A call of an earlier turn, without the reasoning that led to it.
    ForgottenReasoning,
    /// A conversation that starts with the model's own message.
    OpeningReply,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sampling {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra_body: Map<String, Value>,
}

impl Sampling {
    /// These settings, with `base` filling in what they leave out.
    pub fn over(&self, base: &Self) -> Self {
        Self {
            max_tokens: self.max_tokens.or(base.max_tokens),
            temperature: self.temperature.or(base.temperature),
            seed: self.seed.or(base.seed),
            reasoning_effort: self.reasoning_effort.clone().or(base.reasoning_effort.clone()),
            extra_body: base
                .extra_body
                .clone()
                .into_iter()
                .chain(self.extra_body.clone())
                .collect(),
        }
    }
}

/// A tool as a model sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    /// What its MCP server says. No model sees it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
}

impl ToolSpec {
    /// Completes the tool: LM Studio refuses one without `type` and `properties`, and the gpt-oss
    /// template needs a description.
    pub fn new(name: &str, description: Option<&str>, parameters: Option<&Value>) -> Self {
        let none = || json!({"type": "object", "required": [], "properties": {}, "additionalProperties": false});
        let mut parameters = parameters.filter(|p| p.is_object()).cloned().unwrap_or_else(none);
        for (key, default) in [("type", json!("object")), ("properties", json!({}))] {
            if parameters[key].is_null() {
                parameters[key] = default;
            }
        }
        let description = description.filter(|text| !text.is_empty()).unwrap_or(name).to_owned();
        Self { name: name.to_owned(), description, parameters, read_only: None }
    }

    /// The same tool, for a server that refuses [`Feature::RichParameters`].
    pub fn plain(&self) -> Self {
        Self { parameters: plain_parameters(&self.parameters), ..self.clone() }
    }

    pub fn tokens(&self) -> u64 {
        estimate_tokens(&format!("{}{}{}", self.name, self.description, self.parameters))
    }

    pub fn takes_arguments(&self) -> bool {
        self.parameters["properties"].as_object().is_some_and(|names| !names.is_empty())
    }
}

/// The JSON Schema that a reply must follow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReplySchema {
    pub name: String,
    pub schema: Value,
}

impl ReplySchema {
    /// Whether OpenAI's strict mode accepts it: an object, with every object closed and all of
    /// its properties required.
    pub fn is_strict(&self) -> bool {
        self.schema["type"] == "object" && all_objects_closed(&self.schema)
    }
}

fn all_objects_closed(schema: &Value) -> bool {
    let named = |key| schema.get(key).and_then(Value::as_object).into_iter().flatten();
    let listed = |key| schema.get(key).and_then(Value::as_array).into_iter().flatten();
    let is_object = schema["type"] == "object"
        || listed("type").any(|kind| kind == "object")
        || schema.get("properties").is_some();
    let closed = schema["additionalProperties"] == false
        && named("properties").all(|(name, _)| listed("required").any(|entry| entry == name));
    let mut children = (named("properties").chain(named("$defs")).chain(named("definitions")))
        .map(|(_, child)| child)
        .chain(listed("anyOf"))
        .chain(schema.get("items"));
    let unsupported = ["allOf", "oneOf", "not", "if", "uniqueItems"];
    (closed || !is_object)
        && !unsupported.iter().any(|key| schema.get(key).is_some())
        && children.all(all_objects_closed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strict_needs_every_nested_object_closed() {
        let strict = |inner: Value| {
            let schema = json!({"type": "object", "additionalProperties": false,
                "required": ["a"], "properties": {"a": {"type": "array", "items": inner}}});
            ReplySchema { name: "s".into(), schema }.is_strict()
        };
        assert!(strict(json!({"type": "string"})));
        assert!(!strict(json!({"type": ["object", "null"]})));
        assert!(!strict(json!({"additionalProperties": false, "properties": {"b": {}}})));
    }
}
