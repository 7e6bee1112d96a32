//! A tool call that touches the outside, within its time.

use tokio::time::timeout;

use super::{Live, command, files};
use crate::host::{Action, Job, Output, Stop, ToolOutput};

impl Live<'_> {
    pub(super) async fn tool(&self, job: &Job) -> Result<Output, Stop> {
        // A secret that is not set is the user's to mend, not the model's.
        job.action.sealed_texts().iter().try_for_each(|text| self.vault.open(text).map(drop))?;
        let why = match timeout(job.timeout, self.act(&job.action, job.max_output)).await {
            Ok(Ok(output)) => return Ok(output),
            Ok(Err(why)) => why,
            Err(_) => {
                if let Action::Mcp { connection, .. } = &job.action {
                    self.abandon(connection).await;
                }
                format!("it did not finish within {:?}, and was stopped", job.timeout)
            }
        };
        job.failure(why)
    }

    async fn act(&self, action: &Action, limit: usize) -> Result<Output, String> {
        let output = match action {
            Action::Command { process, stdin, ok_exit_codes } => {
                command::run(
                    process,
                    stdin.as_deref().unwrap_or_default(),
                    ok_exit_codes,
                    limit,
                    &self.vault,
                )
                .await
            }
            Action::Http { method, url, query, headers, json } => {
                self.send(self.request(method, url, query, headers, json.as_ref())?, limit).await
            }
            Action::ReadFile { root, path } => {
                let output = files::read(root, path, limit).await?.output(&self.vault);
                let output =
                    output.map_err(|_| format!("cannot read `{path}`: it is not UTF-8 text"))?;
                Ok(ToolOutput { text: output.text.replace("\r\n", "\n"), ..output })
            }
            Action::WriteFile { root, path, content } => {
                files::write(root, path, content.clone()).await?;
                Ok(ToolOutput {
                    text: format!("wrote {} bytes to {path}", content.len()),
                    ..ToolOutput::default()
                })
            }
            Action::Mcp { connection, tool, arguments } => {
                self.call_tool(connection, tool, arguments, limit).await
            }
            #[cfg(feature = "a2a")]
            Action::A2a(call) => return self.call_remote(call).await.map(Output::Remote),
            #[cfg(not(feature = "a2a"))]
            Action::A2a(_) => Err("this runner was built without the cargo feature `a2a`".into()),
        };
        output.map(Output::Tool)
    }
}
