//! A server on streamable HTTP, and the kinds of server that runner cannot use.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use reqwest::Client;
use reqwest::header::{ACCEPT, HeaderMap, HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use sse_stream::SseStream;
use tokio::time::timeout;
use url::Url;

use crate::live::Vault;
use crate::live::http::{Clients, cause};
use crate::live::tools::capture::DIAGNOSIS;
use crate::live::tools::{GOODBYE, http};
use crate::model::Sealed;
use crate::text::cut_middle;
use crate::text::json::without_half_characters;

pub(super) const ONLY_SSE: &str = "it speaks the older HTTP+SSE transport, and runner speaks \
    streamable HTTP; give its address for that, which often ends in /mcp, or run a bridge such as \
    `mcp-remote` as its `command`";
const TOKEN_CURE: &str =
    "give it a token that it takes, as in `headers: {Authorization: \"Bearer ${MCP_TOKEN}\"}`";
const OAUTH_CURE: &str = "if it only takes an OAuth sign-in, which runner cannot do, run a bridge \
    such as `mcp-remote` as its `command`";

type HttpError = StreamableHttpError<reqwest::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;

pub(super) struct Remote {
    client: Client,
    url: Url,
    headers: HeaderMap,
}

/// A client whose streams of events hold no half of a character.
#[derive(Clone)]
pub(super) struct Mending(Client);

impl Remote {
    pub fn new(
        url: &Sealed,
        headers: &[(String, Sealed)],
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Self, String> {
        let (url, headers) = (http::url(url, vault)?, http::headers(headers, vault)?);
        Ok(Self { client: clients.for_url(&url).map_err(|stop| stop.to_string())?, url, headers })
    }

    pub fn transport(&self) -> StreamableHttpClientTransport<Mending> {
        let headers = self.headers.iter().map(|(name, value)| (name.clone(), value.clone()));
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .custom_headers(headers.collect());
        StreamableHttpClientTransport::with_client(Mending(self.client.clone()), config)
    }

    /// Such a server answers a GET with an `endpoint` event.
    pub async fn speaks_only_sse(&self) -> bool {
        let first_event = async {
            let request = self.client.get(self.url.clone()).headers(self.headers.clone());
            let response = request.header(ACCEPT, "text/event-stream").send().await.ok()?;
            SseStream::from_bytes_stream(response.bytes_stream()).next().await?.ok()?.event
        };
        timeout(2 * GOODBYE, first_event).await.ok().flatten().as_deref() == Some("endpoint")
    }
}

/// A failure that no other handshake would mend, with its cure.
pub(super) fn lasting_failure(error: &DynamicTransportError) -> Option<String> {
    use StreamableHttpError::*;
    let refused = |status| format!("it refused the caller (HTTP {status}); {TOKEN_CURE}");
    match error.error.downcast_ref::<HttpError>()? {
        AuthRequired(_) => Some(format!("{}\n{OAUTH_CURE}", refused("401"))),
        InsufficientScope(_) => Some(format!("{}\n{OAUTH_CURE}", refused("403"))),
        UnexpectedServerResponse(said) => {
            let said = said.strip_prefix("HTTP ")?;
            ["401", "403"].into_iter().find(|status| said.starts_with(status)).map(refused)
        }
        Client(error) if error.is_connect() => {
            Some(format!("it cannot be reached: {}; check its `url`", cause(error)))
        }
        _ => None,
    }
}

pub(super) fn in_words(error: &DynamicTransportError) -> String {
    use StreamableHttpError::*;
    lasting_failure(error).unwrap_or_else(|| match error.error.downcast_ref::<HttpError>() {
        Some(UnexpectedServerResponse(said)) => cut_middle(said.trim(), DIAGNOSIS),
        Some(UnexpectedContentType(kind)) => {
            let kind = kind.as_deref().unwrap_or("no type of content");
            format!("it answered with {kind}, and not in MCP; check its `url`")
        }
        Some(Client(error)) => cause(error),
        Some(other) => cause(other),
        // Only a program's stdin is written to in another way.
        None => "it closed the connection".into(),
    })
}

impl StreamableHttpClient for Mending {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        Ok(match self.0.post_message(uri, message, session, token, headers).await? {
            StreamableHttpPostResponse::Sse(events, session) => {
                StreamableHttpPostResponse::Sse(mended(events), session)
            }
            other => other,
        })
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, HttpError> {
        self.0.get_stream(uri, session, last_event, token, headers).await.map(mended)
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        self.0.delete_session(uri, session, token, headers).await
    }
}

fn mended(events: BoxedSseResponse) -> BoxedSseResponse {
    Box::pin(events.map_ok(|mut event| {
        event.data = event.data.map(|json| without_half_characters(&json).into_owned());
        event
    }))
}
