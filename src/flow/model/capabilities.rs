//! What a run has learnt about each model and its server, from recorded results alone.

use std::collections::BTreeMap;

use crate::host::Served;
use crate::model::{Feature, Layout, ReplySchema};
use crate::workflow::{Model, ToolCalls};

/// By each model's number.
#[derive(Clone, Default)]
pub(in crate::flow) struct Servers(BTreeMap<usize, Capabilities>);

#[derive(Clone, Debug, Default)]
pub(in crate::flow) struct Capabilities {
    pub window: Option<u64>,
    /// Known once a higher `max_tokens` has been refused.
    pub highest_cap: Option<u64>,
    pub refused: Vec<Feature>,
    refused_schemas: Vec<ReplySchema>,
    /// Tools are no longer offered natively: the model is asked for each call under a schema.
    pub calls_under_schema: bool,
    /// Demanding a call in words has failed.
    pub ignores_demands: bool,
    /// Its JSON was readable only without a schema.
    pub garbles_schemas: bool,
    /// The server's tokens for each estimated one, once they have been compared.
    pub measured_scale: Option<f64>,
    pub served: Served,
    pub probes: u8,
    pub has_replied: bool,
}

impl Servers {
    pub fn of(&mut self, model: &Model) -> &mut Capabilities {
        self.0.entry(model.number).or_insert_with(|| {
            let mut known =
                Capabilities { window: model.context_length, ..Capabilities::default() };
            if !model.structured_output {
                known.refuse(Feature::Schema);
            }
            if model.tool_calls == ToolCalls::Schema {
                known.refuse(Feature::Tools);
            }
            known
        })
    }

    /// Whether the server must load another model on demand as well as this one.
    pub fn has_another_to_load(&self, served: &Served) -> bool {
        self.0.values().any(|other| other.served.unloaded && other.served.aliases != served.aliases)
    }
}

impl Capabilities {
    pub fn accepts(&self, feature: Feature) -> bool {
        !self.refused.contains(&feature)
    }

    pub fn refuse(&mut self, feature: Feature) {
        self.refused.push(feature);
        self.calls_under_schema |= feature == Feature::Tools;
    }

    pub fn enforces(&self, schema: &ReplySchema) -> bool {
        self.accepts(Feature::Schema) && !self.refused_schemas.contains(schema)
    }

    /// Takes note of a refusal of a request that had `schema`, and gives what is now done without.
    pub fn learn_refusal(&mut self, feature: Feature, schema: Option<&ReplySchema>) -> Feature {
        // Many servers take only an object at the root, whatever words they refuse another in.
        let is_at_fault = |schema: &&ReplySchema| {
            feature == Feature::ThisSchema
                || (feature == Feature::Schema && schema.schema["type"] != "object")
        };
        if let Some(schema) = schema.filter(is_at_fault) {
            self.refused_schemas.push(schema.clone());
            return Feature::ThisSchema;
        }
        self.refuse(feature);
        feature
    }

    pub fn layout(&self) -> Layout {
        Layout {
            alternate: !self.accepts(Feature::RepeatedRole),
            no_system: !self.accepts(Feature::SystemMessage),
            user_first: !self.accepts(Feature::OpeningReply),
        }
    }

    pub fn scale(&self) -> f64 {
        self.measured_scale.unwrap_or(1.0)
    }

    pub fn scaled(&self, estimate: u64) -> u64 {
        (estimate as f64 * self.scale()).ceil() as u64
    }

    /// A short prompt is mostly the chat template's own text, and says little about the scale.
    pub fn calibrate(&mut self, estimate: u64, counted: u64) {
        if estimate >= 256 {
            self.measured_scale = Some((counted as f64 / estimate as f64).clamp(0.8, 4.0));
        }
    }
}
