//! A server's list of tools, read one tool at a time, so that an odd one costs no other.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use serde_json::{Value, json};

use super::in_words;
use super::session::Service;
use crate::model::ToolSpec;

/// A server that gives so many pages in a row without a new tool is going round in circles.
const MOST_IDLE_PAGES: usize = 20;

#[derive(Default)]
pub(in crate::live) struct Listing {
    pub tools: Vec<ToolSpec>,
    /// What could not be read. Each completes "the server …".
    pub gaps: BTreeSet<String>,
}

pub(super) async fn list(service: &Service) -> Result<Listing, ServiceError> {
    let (mut tools, mut gaps) = (IndexMap::new(), BTreeSet::new());
    let (mut cursors, mut idle_pages) = (BTreeSet::new(), 0);
    let mut page = fetch(service, None).await?;
    loop {
        let known = tools.len();
        for listed in page["tools"].as_array().into_iter().flatten() {
            match spec_of(listed) {
                Some(spec) => _ = tools.entry(spec.name.clone()).or_insert(spec),
                None => _ = gaps.insert("lists a tool without a name, which is left out".into()),
            }
        }
        idle_pages = if tools.len() > known { 0 } else { idle_pages + 1 };
        let cursor = match &page["nextCursor"] {
            Value::String(cursor) if !cursor.is_empty() => cursor.clone(),
            Value::Number(cursor) => cursor.to_string(),
            _ => break,
        };
        if !cursors.insert(cursor.clone()) || idle_pages == MOST_IDLE_PAGES {
            break;
        }
        page = match fetch(service, Some(cursor)).await {
            Ok(page) => page,
            Err(error @ (ServiceError::McpError(_) | ServiceError::UnexpectedResponse)) => {
                let (count, why) = (tools.len(), in_words(&error));
                gaps.insert(format!("did not list its tools after the first {count}: {why}"));
                break;
            }
            Err(error) => return Err(error),
        };
    }
    Ok(Listing { tools: tools.into_values().collect(), gaps })
}

async fn fetch(service: &Service, cursor: Option<String>) -> Result<Value, ServiceError> {
    let request =
        ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
    let page = json!(service.send_request(ClientRequest::ListToolsRequest(request)).await?);
    if page["tools"].is_array() { Ok(page) } else { Err(ServiceError::UnexpectedResponse) }
}

/// A tool that does not say what it takes may be given anything.
fn spec_of(listed: &Value) -> Option<ToolSpec> {
    let name = listed["name"].as_str().filter(|name| !name.is_empty())?;
    let mut schema = listed["inputSchema"].as_object().cloned().unwrap_or_default();
    // PHP writes an empty map as `[]`, and Go an empty list as null.
    schema.retain(|keyword, value| match keyword.as_str() {
        "type" => value == "object",
        "properties" => value.is_object(),
        "required" => value.is_array(),
        _ => true,
    });
    let spec = ToolSpec::new(name, listed["description"].as_str(), Some(&schema.into()));
    Some(ToolSpec { read_only: listed["annotations"]["readOnlyHint"].as_bool(), ..spec })
}
