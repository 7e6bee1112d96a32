//! A2A's JSON-RPC binding. The protocol's own client is not used, because it reads a response of
//! any size and hides the HTTP status.

use a2a::{AgentInterface, JsonRpcId, JsonRpcRequest, JsonRpcResponse};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::protojson::{self, CARD_PATH};
use crate::host::ToolError;
use crate::live::http::{body_within, cause, with_path};
use crate::live::tools::http::{refusal, was_sent};
use crate::model::is_loopback;

const MAX_RESPONSE: usize = 16 << 20;

/// Agents leave out other fields that the protocol requires, and work all the same.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Card {
    supported_interfaces: Vec<AgentInterface>,
}

#[derive(Clone)]
pub(super) struct Rpc {
    client: Client,
    headers: HeaderMap,
    url: Url,
    tenant: Option<String>,
}

impl Rpc {
    /// `address` is the agent's own, or its card's.
    pub async fn discover(
        client: Client,
        address: &Url,
        mut headers: HeaderMap,
    ) -> Result<Self, String> {
        headers.insert("a2a-version", HeaderValue::from_static(a2a::VERSION));
        let well_known: Vec<&str> = CARD_PATH.split('/').skip(1).collect();
        let is_card = address.path().ends_with(".json");
        let card_url = if is_card { address.clone() } else { with_path(address, 0, &well_known) };
        let request = client.get(card_url.clone()).headers(headers.clone());
        let card: Card = read(request, &card_url, "an A2A 1.0 agent card")
            .await
            .map_err(|error| error.message)?;

        let is_spoken = |interface: &&AgentInterface| {
            interface.protocol_binding.eq_ignore_ascii_case(a2a::TRANSPORT_PROTOCOL_JSONRPC)
                && interface.protocol_version.split('.').next() == Some("1")
        };
        let interface = card.supported_interfaces.iter().find(is_spoken);
        let interface = interface.ok_or("its card offers no JSON-RPC interface of A2A 1.0")?;
        let url = endpoint(address, &interface.url).ok_or_else(|| {
            format!(
                "its card leads to another origin, {}; put that address in `a2a` if you trust it",
                interface.url
            )
        })?;
        Ok(Self { client, headers, url, tenant: interface.tenant.clone() })
    }

    pub fn tenant(&self) -> Option<String> {
        self.tenant.clone()
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        params: &impl Serialize,
    ) -> Result<T, ToolError> {
        let params = serde_json::to_value(params).map_err(ToolError::not_run)?;
        let call = JsonRpcRequest::new(JsonRpcId::Number(1), method, Some(params));
        let request = self.client.post(self.url.clone()).headers(self.headers.clone()).json(&call);
        let response: JsonRpcResponse = read(request, &self.url, "a JSON-RPC response").await?;
        match response.error {
            Some(error) => Err(ToolError::rejected(format!(
                "it refused {method}: {} ({})",
                error.message, error.code
            ))),
            None => protojson::read(response.result.unwrap_or_default()).map_err(|error| {
                ToolError::unreadable(format!("its answer to {method} is not A2A 1.0: {error}"))
            }),
        }
    }
}

/// A card may not send the task and the headers elsewhere. It may spell this machine otherwise.
fn endpoint(address: &Url, named: &str) -> Option<Url> {
    let mut url = address.join(named).ok()?;
    if is_loopback(address) && is_loopback(&url) {
        url.set_host(address.host_str()).ok()?;
    }
    (url.origin() == address.origin()).then_some(url)
}

async fn read<T: DeserializeOwned>(
    request: RequestBuilder,
    url: &Url,
    expected: &str,
) -> Result<T, ToolError> {
    let address = &url[..Position::AfterPath];
    let silent = |error: reqwest::Error| {
        let why =
            format!("no agent answers at {address}: {}; start it, or mend `a2a`", cause(&error));
        if was_sent(&error) { ToolError::broke_off(why) } else { ToolError::not_run(why) }
    };
    let response = request.send().await.map_err(silent)?;
    let status = response.status();
    let body = body_within(response, MAX_RESPONSE).await.map_err(silent)?;
    let body = body.ok_or_else(|| {
        ToolError::unreadable(format!("what {address} sent is over the limit of 16 MiB"))
    })?;
    if !status.is_success() {
        let said =
            serde_json::from_slice::<JsonRpcResponse>(&body).ok().and_then(|body| body.error);
        let said = said.map(|error| format!(": {}", error.message)).unwrap_or_default();
        let cure = if status == StatusCode::UNAUTHORIZED {
            "; give its token under `headers`"
        } else {
            ""
        };
        return Err(refusal(status, format!("{address} answered {status}{said}{cure}")));
    }
    serde_json::from_slice(&body).map_err(|error| {
        ToolError::unreadable(format!("{address} did not send {expected}: {error}"))
    })
}
