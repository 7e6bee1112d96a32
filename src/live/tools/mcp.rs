//! MCP servers: each is started or reached when it is first needed, and again if it has died.

use std::rc::Rc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation,
    ProtocolVersion,
};
use rmcp::service::{RoleClient, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{ClientLifecycleMode, ClientServiceExt, ServiceError};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::capture::{Capture, DIAGNOSIS};
use super::process::{Child, Pipes};
use super::{GOODBYE, http};
use crate::host::{Connection, Stop, ToolOutput, Transport};
use crate::live::Vault;
use crate::live::http::{Clients, cause};
use crate::model::ToolSpec;
use crate::text::cut_middle;
use crate::text::json::text_of;

/// A server may have to be downloaded first.
const START: Duration = Duration::from_secs(120);

type Service = RunningService<RoleClient, ClientConfig>;

/// Held while a server starts, so that branches share one.
#[derive(Default)]
pub(super) struct Sessions(Mutex<Vec<Rc<Session>>>);

struct Session {
    transport: Transport,
    service: Service,
    process: Mutex<Option<ServerProcess>>,
}

struct ServerProcess {
    child: Child,
    stderr: JoinHandle<Capture>,
}

impl Sessions {
    pub async fn list_tools(
        &self,
        connection: &Connection,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Vec<ToolSpec>, Stop> {
        let session = self.session(connection, clients, vault).await.map_err(Stop::Local)?;
        let why = match timeout(
            connection.timeout.unwrap_or(START).max(START),
            session.service.list_all_tools(),
        )
        .await
        {
            Ok(Ok(tools)) => {
                let spec = |tool: &rmcp::model::Tool| {
                    ToolSpec::new(
                        &tool.name,
                        tool.description.as_deref(),
                        Some(&json!(tool.input_schema)),
                    )
                };
                return Ok(tools.iter().map(spec).collect());
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it did not answer in time".into(),
        };
        let last_words = last_words(session.process.lock().await.take(), vault).await;
        Err(Stop::Local(format!(
            "the MCP server `{}` did not list its tools: {why}{last_words}",
            connection.server
        )))
    }

    pub async fn call_tool(
        &self,
        connection: &Connection,
        tool: &str,
        arguments: &Value,
        limit: usize,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<ToolOutput, String> {
        let session = self.session(connection, clients, vault).await?;
        let call = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().cloned().unwrap_or_default());
        let result = match session.service.call_tool(call).await {
            Ok(result) => result,
            Err(ServiceError::McpError(refusal)) => return Err(refusal.message.into()),
            Err(error) => {
                self.0.lock().await.retain(|other| !Rc::ptr_eq(other, &session));
                let last_words = last_words(session.process.lock().await.take(), vault).await;
                return Err(format!(
                    "the MCP server `{}` failed during the call: {}{last_words}",
                    connection.server,
                    cause(&error)
                ));
            }
        };
        let whole = vault.mask(text_of_result(&result));
        let text = cut_middle(&whole, limit);
        if result.is_error == Some(true) {
            Err(text)
        } else {
            Ok(ToolOutput { text, was_cut: whole.len() > limit, status: None })
        }
    }

    /// A server that is stuck would hold up every later call. It ends with its last open call.
    pub async fn abandon(&self, connection: &Connection) {
        self.0.lock().await.retain(|session| session.transport != connection.transport);
    }

    async fn session(
        &self,
        connection: &Connection,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Rc<Session>, String> {
        let mut sessions = self.0.lock().await;
        sessions.retain(|session| !session.service.is_transport_closed());
        if let Some(session) =
            sessions.iter().find(|session| session.transport == connection.transport)
        {
            return Ok(session.clone());
        }
        let failed = |why| format!("the MCP server `{}` did not start: {why}", connection.server);
        let session = Rc::new(connect(connection, clients, vault).await.map_err(failed)?);
        sessions.push(session.clone());
        Ok(session)
    }

    /// Gives each server a moment to end by itself, as the protocol asks.
    pub async fn close(&self, vault: &Vault) {
        let sessions = std::mem::take(&mut *self.0.lock().await);
        let closing = sessions.into_iter().filter_map(Rc::into_inner).map(async |session| {
            let _ = timeout(GOODBYE, session.service.cancel()).await;
            last_words(session.process.into_inner(), vault).await
        });
        futures::future::join_all(closing).await;
    }
}

async fn connect(
    connection: &Connection,
    clients: &Clients,
    vault: &Vault,
) -> Result<Session, String> {
    let wait = connection.timeout.unwrap_or(START);
    let (service, process) = match &connection.transport {
        Transport::Stdio(process) => {
            let (child, Pipes { stdin, stdout, stderr }) = Child::spawn(process, vault)?;
            let stderr = tokio::spawn(async {
                let mut capture = Capture::new(DIAGNOSIS);
                let _ = capture.read(stderr).await;
                capture
            });
            (greet((stdout, stdin), wait).await, Some(ServerProcess { child, stderr }))
        }
        Transport::Http { url, headers } => {
            let url = http::url(url, vault)?;
            let headers = http::headers(headers, vault)?
                .iter()
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect();
            let config =
                StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
            let client = clients.for_url(&url).map_err(|stop| stop.to_string())?;
            (greet(StreamableHttpClientTransport::with_client(client, config), wait).await, None)
        }
    };
    match service {
        Ok(service) => Ok(Session {
            transport: connection.transport.clone(),
            service,
            process: Mutex::new(process),
        }),
        Err(why) => Err(why + &last_words(process, vault).await),
    }
}

/// Ends the server, and gives the end of its stderr.
async fn last_words(process: Option<ServerProcess>, vault: &Vault) -> String {
    let Some(ServerProcess { mut child, stderr }) = process else { return String::new() };
    let _ = timeout(GOODBYE, child.wait()).await;
    drop(child);
    let stderr = timeout(GOODBYE, stderr).await.ok().and_then(Result::ok);
    stderr.map(|stderr| stderr.quoted(vault, "stderr")).unwrap_or_default()
}

async fn greet<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    wait: Duration,
) -> Result<Service, String>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let client = ClientConfig::new(
        ClientCapabilities::default(),
        Implementation::new("runner", env!("CARGO_PKG_VERSION")),
    );
    let lifecycle = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    };
    let greeted = timeout(wait, client.serve_with_lifecycle(transport, lifecycle)).await;
    greeted
        .map_err(|_| format!("it did not answer within {wait:?}"))?
        .map_err(|error| cause(&error))
}

/// Parts that are not text are named, so that a model knows that they exist.
fn text_of_result(result: &CallToolResult) -> String {
    let parts: Vec<Value> = result.content.iter().map(|part| json!(part)).collect();
    let describe = |part: &Value| {
        let body = part.get("resource").unwrap_or(part);
        body.get("text").map(text_of).unwrap_or_else(|| {
            let about = [&part["type"], &body["mimeType"], &body["uri"]]
                .into_iter()
                .filter_map(Value::as_str);
            format!("[not shown: {}]", about.collect::<Vec<_>>().join(", "))
        })
    };
    let has_text = parts.iter().any(|part| part["type"] == "text");
    let structured = result.structured_content.as_ref().filter(|_| !has_text).map(text_of);
    structured.into_iter().chain(parts.iter().map(describe)).collect::<Vec<_>>().join("\n")
}
