//! Calling a model: the request that its server accepts, and the next model if it fails.

mod ask_json;
mod call;
mod capabilities;
mod lineup;
mod request;
mod window;

use super::run::Spending;
use crate::host::Purpose;
use crate::model::{Entry, ReplySchema, ToolChoice, ToolSpec};
use crate::workflow::Agent;
pub(super) use ask_json::{ask_json, give_up_schemas, in_words};
pub(super) use capabilities::Servers;
pub(super) use lineup::Lineup;
pub(super) use window::{probe_window, probe_window_if_unknown};

/// One call to an agent's model, before it is fitted to a server.
pub(super) struct ModelCall<'c> {
    pub agent: &'c Agent,
    pub purpose: Purpose,
    pub spending: Spending,
    pub entries: Vec<Entry>,
    pub form: ReplyForm,
}

/// Tools and a schema never share a request: servers refuse that, or never call a tool.
pub(super) enum ReplyForm {
    Words,
    Tools(Vec<ToolSpec>, ToolChoice),
    /// JSON under a schema that the entries do not describe.
    Json(ReplySchema),
    /// The same, where they already do.
    DescribedJson(ReplySchema),
}
