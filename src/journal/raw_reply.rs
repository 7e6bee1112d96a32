//! Replies that a journal holds only as the server sent them, as those of the first release do.
//! This is the journal's one use of the wire.

use serde::Deserialize;
use serde_json::Value;

use crate::live::read_reply;
use crate::model::{Reply, ToolSpec};

pub(super) fn read(response: &Value, request: &Value) -> Reply {
    let tools = Vec::<ToolSpec>::deserialize(&request["tools"]).unwrap_or_default();
    read_reply(response, &tools, !request["schema"].is_null())
}
