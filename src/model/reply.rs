//! A model's reply as it was read. Journals store it, so a new field needs a default.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Opaque, Reasoning, estimate_tokens};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    /// What the model said, without reasoning or markup.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// The text was a call that could not be read, or to a tool that was not offered.
    #[serde(skip_serializing_if = "Not::not")]
    pub garbled_call: bool,
    /// Something other than the model ended the reply, as a rule the output cap or the window.
    #[serde(skip_serializing_if = "Not::not")]
    pub cut_short: bool,
    /// The request carried a schema.
    #[serde(skip_serializing_if = "Not::not")]
    pub under_schema: bool,
    pub tokens: Tokens,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The server's name for this reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub opaque: Opaque,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The offered tool's own name if one fits, else the name as written.
    pub name: String,
    /// The error holds what was written in place of an object.
    pub arguments: Result<Map<String, Value>, String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub opaque: Opaque,
}

/// As the server counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub prompt: Option<u64>,
    pub completion: Option<u64>,
}

impl Reply {
    /// Where to look for JSON that was asked for: under a schema, some servers leave it in the
    /// reasoning field.
    pub fn json_text(&self) -> &str {
        match &self.reasoning {
            Some(reasoning) if self.under_schema && self.text.is_empty() && !self.cut_short => {
                &reasoning.text
            }
            _ => &self.text,
        }
    }

    /// An estimate of the tokens written, for a server that does not count them.
    pub fn written_tokens(&self) -> u64 {
        let reasoning = self.reasoning.as_ref().map_or("", |reasoning| &reasoning.text);
        estimate_tokens(&self.text) + estimate_tokens(reasoning)
    }
}

impl Call {
    pub fn new(name: impl Into<String>, arguments: Map<String, Value>) -> Self {
        Self { id: None, name: name.into(), arguments: Ok(arguments), opaque: Opaque::new() }
    }
}
