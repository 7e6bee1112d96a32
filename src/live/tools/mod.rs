//! Tool calls that touch the outside, each within its time.

#[cfg(feature = "a2a")]
mod a2a;
mod capture;
mod command;
mod files;
mod http;
mod mcp;
mod process;
#[cfg(target_os = "linux")]
mod strays;

use std::time::Duration;

use tokio::time::timeout;

use super::http::Clients;
use super::{Protected, Vault};
use crate::host::{Action, Connection, Job, Output, Stop, ToolOutput};
use crate::model::ToolSpec;

/// Ends every program that tools have started, for a process that cannot end in order.
pub(crate) fn end_all_programs() {
    #[cfg(target_os = "linux")]
    strays::end_children();
}

/// How long another program is given to end in order.
const GOODBYE: Duration = Duration::from_secs(1);

/// What tools keep open from one call to the next.
#[derive(Default)]
pub(super) struct ToolRunner {
    pub protected: Protected,
    sessions: mcp::Sessions,
    #[cfg(feature = "a2a")]
    remote_tasks: a2a::Tasks,
}

impl ToolRunner {
    pub async fn run(&self, job: &Job, clients: &Clients, vault: &Vault) -> Result<Output, Stop> {
        // A secret that is not set is the user's to mend, not the model's.
        for text in job.action.sealed_texts() {
            vault.open(&text)?;
        }
        let work = self.act(&job.action, job.max_output, clients, vault);
        let why = match timeout(job.timeout, work).await {
            Ok(Ok(output)) => return Ok(output),
            Ok(Err(why)) => why,
            Err(_) => {
                if let Action::Mcp { connection, .. } = &job.action {
                    self.sessions.abandon(connection).await;
                }
                format!("it did not finish within {:?}, and was stopped", job.timeout)
            }
        };
        job.failure(why)
    }

    /// The tools of an MCP server.
    pub async fn list(
        &self,
        connection: &Connection,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Vec<ToolSpec>, Stop> {
        self.sessions.list_tools(connection, clients, vault).await
    }

    /// Ends what the run has left at work.
    pub async fn close(&self, vault: &Vault) {
        self.sessions.close(vault).await;
        #[cfg(feature = "a2a")]
        self.remote_tasks.cancel_all().await;
    }

    async fn act(
        &self,
        action: &Action,
        limit: usize,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<Output, String> {
        let output = match action {
            Action::Command { process, stdin, ok_exit_codes } => {
                let input = stdin.as_deref().unwrap_or_default();
                command::run(process, input, ok_exit_codes, limit, vault).await
            }
            Action::Http { method, url, query, headers, json } => {
                let request =
                    http::request(method, url, query, headers, json.as_ref(), clients, vault)?;
                http::send(request, limit, vault).await
            }
            Action::ReadFile { root, path } => {
                let output = files::read(root, path, limit, &self.protected).await?.output(vault);
                let output =
                    output.map_err(|_| format!("cannot read `{path}`: it is not UTF-8 text"))?;
                Ok(ToolOutput { text: output.text.replace("\r\n", "\n"), ..output })
            }
            Action::WriteFile { root, path, content } => {
                files::write(root, path, content.clone(), &self.protected).await?;
                Ok(ToolOutput {
                    text: format!("wrote {} bytes to {path}", content.len()),
                    ..ToolOutput::default()
                })
            }
            Action::Mcp { connection, tool, arguments } => {
                self.sessions.call_tool(connection, tool, arguments, limit, clients, vault).await
            }
            #[cfg(feature = "a2a")]
            Action::A2a(call) => {
                return self.remote_tasks.send(call, clients, vault).await.map(Output::Remote);
            }
            #[cfg(not(feature = "a2a"))]
            Action::A2a(_) => Err("this runner was built without the cargo feature `a2a`".into()),
        };
        output.map(Output::Tool)
    }
}
