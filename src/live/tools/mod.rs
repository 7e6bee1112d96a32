//! Tool calls that touch the outside, each within its time.

#[cfg(feature = "a2a")]
mod a2a;
mod capture;
mod command;
mod fetch;
mod files;
mod http;
mod local;
mod mcp;
mod memory;
mod process;
mod search;
mod shell;
mod skills;
mod sql;
#[cfg(target_os = "linux")]
mod strays;

use std::time::Duration;

use tokio::time::timeout;

use super::Vault;
use super::http::Clients;
use super::model::EmbeddingCaller;
use crate::host::{Action, Connection, Job, LocalAction, Output, Stop, ToolError, ToolErrorKind};
#[cfg(feature = "a2a")]
pub(crate) use a2a::protojson;
use search::meaning;
pub(crate) use shell::try_sandbox;
pub(crate) use skills::skill_files;

/// Ends every program that tools have started, for a process that cannot end in order.
pub(crate) fn end_all_programs() {
    #[cfg(target_os = "linux")]
    strays::end_children();
}

/// How long another program is given to end in order.
const GOODBYE: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
enum CallError {
    #[error(transparent)]
    Failed(#[from] ToolError),
    /// No such call can work on this machine until the user has seen to it, so the run stops.
    #[error("{0}")]
    Unfit(String),
}

/// What tools keep open from one call to the next.
#[derive(Default)]
pub(super) struct ToolRunner {
    pub local: local::LocalTools,
    /// Searches take turns, so that no two embed the same passages.
    embedding: tokio::sync::Mutex<()>,
    sessions: mcp::Sessions,
    #[cfg(feature = "a2a")]
    remote_tasks: a2a::Tasks,
}

impl ToolRunner {
    /// `show` is told what a long job is doing.
    pub async fn run(
        &self,
        job: &Job,
        clients: &Clients,
        vault: &Vault,
        show: impl Fn(&str),
    ) -> Result<Output, Stop> {
        // A secret that is not set is the user's to mend, not the model's.
        for text in job.action.sealed_texts() {
            vault.open(&text)?;
        }
        // Embedding a folder takes as long as it takes, and a failure of the embedder is the server's.
        if let Action::Local(LocalAction::Search { root, query, top, embedder: Some(embedder) }) =
            &job.action
        {
            let _turn = self.embedding.lock().await;
            let embedder = EmbeddingCaller { embedder, clients, vault };
            let progress =
                |done, all| show(&format!("{}: embedded {done} of {all} passages", job.tool));
            let searched = match files::Root::open(root, &self.local.protected) {
                Ok(root) => meaning::search(root, (query, *top), &embedder, progress).await,
                Err(why) => Err(meaning::Failure::Tool(why)),
            };
            return match searched {
                Ok(output) => Ok(Output::Tool(output)),
                Err(meaning::Failure::Tool(why)) => job.failure(ToolError::rejected(why)),
                Err(meaning::Failure::Embedder(stop)) => Err(stop),
            };
        }
        match self.act(job, clients, vault).await {
            Ok(output) => Ok(output),
            Err(CallError::Failed(error)) => job.failure(error),
            Err(CallError::Unfit(why)) => Err(Stop::Local(why)),
        }
    }

    /// The tools of an MCP server.
    pub async fn list(
        &self,
        connection: &Connection,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<mcp::Listing, Stop> {
        self.sessions.list_tools(connection, clients, vault).await
    }

    /// Ends what the run has left at work.
    pub async fn close(&self, vault: &Vault) {
        self.sessions.close(vault).await;
        #[cfg(feature = "a2a")]
        self.remote_tasks.cancel_all().await;
    }

    async fn act(&self, job: &Job, clients: &Clients, vault: &Vault) -> Result<Output, CallError> {
        let limit = job.max_output;
        let output = match &job.action {
            Action::Command { process, stdin, encoding, ok_exit_codes, gives_details } => {
                let command = command::Command {
                    process,
                    input: stdin.as_deref().unwrap_or_default(),
                    encoding: encoding.as_deref(),
                    ok_exit_codes,
                    gives_details: *gives_details,
                };
                in_time(job, command::run(command, limit, vault)).await
            }
            Action::Http { method, url, query, headers, json } => {
                let request =
                    http::request(method, url, query, headers, json.as_ref(), clients, vault)
                        .map_err(ToolError::not_run)?;
                in_time(job, http::send(request, limit, job.takes_pictures, vault)).await
            }
            Action::Shell(script) => {
                let running = shell::run(script, limit, &self.local.protected, vault);
                return in_time(job, running).await.map(Output::Tool);
            }
            Action::Fetch(page) => in_time(job, fetch::run(page, vault)).await,
            Action::Local(action) => in_time(job, self.local.run(action, job, vault)).await,
            Action::Mcp { connection, tool, arguments } => {
                let call = mcp::ToolCall {
                    tool,
                    arguments,
                    timeout: job.timeout,
                    max_output: limit,
                    takes_pictures: job.takes_pictures,
                };
                self.sessions.call_tool(connection, call, clients, vault).await
            }
            #[cfg(feature = "a2a")]
            Action::A2a(call) => {
                let sending = self.remote_tasks.send(call, clients, vault);
                return Ok(Output::Remote(in_time(job, sending).await?));
            }
            #[cfg(not(feature = "a2a"))]
            Action::A2a(_) => {
                Err(ToolError::not_run("this runner was built without the cargo feature `a2a`"))
            }
        };
        Ok(Output::Tool(output?))
    }
}

async fn in_time<T, E: From<ToolError>>(
    job: &Job,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    timeout(job.timeout, work).await.unwrap_or_else(|_| Err(overdue(job.timeout).into()))
}

/// Changes whenever the file does.
fn stamp(file: &std::fs::Metadata) -> String {
    // A copy can keep the old time of modification, but not this one.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = file.created().ok();
    format!("{} {:?} {changed:?}", file.len(), file.modified().ok())
}

/// What is kept there holds the text of other files, so it is for its owner alone.
fn private_folder(folder: &str) -> std::io::Result<&std::path::Path> {
    std::fs::create_dir_all(folder)?;
    #[cfg(unix)]
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(folder.as_ref())
}

fn overdue(limit: Duration) -> ToolError {
    let message = format!("it did not finish within {limit:?}, and was stopped");
    ToolError::new(ToolErrorKind::TimedOut, message)
}
