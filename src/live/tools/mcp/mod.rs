//! MCP servers: each is started or reached when it is first needed, and again if it has died.

mod listing;
mod program;
mod remote;
mod result;
mod session;
mod stdout;

use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use rmcp::ServiceError;
use rmcp::model::CallToolRequestParams;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::overdue;
use crate::host::{Connection, Stop, ToolError, ToolOutput};
use crate::live::Vault;
use crate::live::http::{Clients, cause};
use crate::text::cut_middle;
pub(in crate::live) use listing::Listing;
use program::Programs;
use session::Session;

#[derive(Default)]
pub(super) struct Sessions {
    /// Held while a server starts, so that branches share one.
    open: Mutex<Vec<Rc<Session>>>,
    programs: Programs,
}

pub(super) struct ToolCall<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    /// For the call alone, without the server's start.
    pub timeout: Duration,
    pub max_output: usize,
    pub takes_pictures: bool,
}

impl Sessions {
    pub async fn list_tools(
        &self,
        connection: &Connection,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Listing, Stop> {
        let session = self.session(connection, clients, vault).await.map_err(Stop::Local)?;
        let listed = timeout(connection.start_timeout, listing::list(&session.service)).await;
        let why = match listed {
            Ok(Ok(listing)) => return Ok(listing),
            Ok(Err(error)) => in_words(&error),
            Err(_) => session::too_slow(connection),
        };
        self.retire(&session).await;
        Err(Stop::Local(format!(
            "the MCP server `{}` did not list its tools: {why}{}",
            connection.server,
            session.last_words(vault).await
        )))
    }

    pub async fn call_tool(
        &self,
        connection: &Connection,
        call: ToolCall<'_>,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<ToolOutput, ToolError> {
        let session = self.session(connection, clients, vault).await.map_err(ToolError::not_run)?;
        let request = CallToolRequestParams::new(call.tool.to_owned())
            .with_arguments(call.arguments.as_object().cloned().unwrap_or_default());
        let result = match timeout(call.timeout, session.service.call_tool(request)).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(ServiceError::McpError(refusal))) => Err(ToolError::rejected(refusal.message)),
            Ok(Err(error)) => {
                let mut why = in_words(&error);
                if matches!(error, ServiceError::TransportClosed | ServiceError::TransportSend(_)) {
                    self.retire(&session).await;
                    why += &session.last_words(vault).await;
                }
                let server = &connection.server;
                Err(ToolError::broke_off(format!(
                    "the MCP server `{server}` failed during the call: {why}"
                )))
            }
            // A server that is stuck would hold up every later call.
            Err(_) => {
                self.retire(&session).await;
                let error = overdue(call.timeout);
                Err(ToolError { message: error.message + &session.noise(vault), ..error })
            }
        };
        // A session that is retired ends with its last open call.
        session.end(vault).await;
        let mut result = result?;
        let (pictures, notes) = result::take_pictures(&mut result, &call);
        let whole = vault.mask(result::text_of(&result));
        let text = cut_middle(&whole, call.max_output);
        if result.is_error == Some(true) {
            Err(ToolError::rejected(text))
        } else {
            Ok(ToolOutput {
                text,
                was_cut: whole.len() > call.max_output,
                pictures,
                notes,
                ..ToolOutput::default()
            })
        }
    }

    pub async fn close(&self, vault: &Vault) {
        let sessions = std::mem::take(&mut *self.open.lock().await);
        join_all(sessions.into_iter().map(|session| session.end(vault))).await;
        self.programs.end_all(vault).await;
    }

    async fn session(
        &self,
        connection: &Connection,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Rc<Session>, String> {
        let mut open = self.open.lock().await;
        while let Some(dead) = open.iter().position(|open| open.service.is_transport_closed()) {
            open.remove(dead).end(vault).await;
        }
        if let Some(session) = open.iter().find(|open| open.transport == connection.transport) {
            return Ok(session.clone());
        }
        let failed = |why| format!("the MCP server `{}` did not start: {why}", connection.server);
        let started = Session::start(connection, &self.programs, clients, vault).await;
        let session = Rc::new(started.map_err(failed)?);
        open.push(session.clone());
        Ok(session)
    }

    /// The next call starts the server again.
    async fn retire(&self, session: &Rc<Session>) {
        self.open.lock().await.retain(|other| !Rc::ptr_eq(other, session));
    }
}

fn in_words(error: &ServiceError) -> String {
    match error {
        ServiceError::McpError(refusal) => refusal.message.to_string(),
        ServiceError::TransportClosed => "it closed the connection".into(),
        ServiceError::TransportSend(failure) => remote::in_words(failure),
        ServiceError::UnexpectedResponse => "its response is not in MCP's form".into(),
        ServiceError::ResponseTooLarge { max_line_length } => {
            format!("its response is over {} MiB", max_line_length >> 20)
        }
        other => cause(other),
    }
}
