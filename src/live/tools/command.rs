//! The `command` tool.

use std::pin::pin;
use std::time::Duration;

use futures::future::maybe_done;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::capture::{Capture, DIAGNOSIS};
use super::process::{Child, Pipes};
use crate::host::{Process, ToolOutput};
use crate::live::Vault;

/// How long the pipes are read once the program has ended. A daemon may hold them for ever.
const LINGER: Duration = Duration::from_secs(2);

pub(super) async fn run(
    process: &Process,
    input: &str,
    ok_exit_codes: &[i32],
    gives_details: bool,
    limit: usize,
    vault: &Vault,
) -> Result<ToolOutput, String> {
    let (mut child, Pipes { mut stdin, stdout, stderr }) = Child::spawn(process, vault)?;
    let mut output = Capture::new(limit);
    let mut errors = Capture::new(if gives_details { limit } else { DIAGNOSIS });
    // A program need not read its input. The pipe closes when this ends.
    let feed = async move { _ = stdin.write_all(input.as_bytes()).await };
    let (status, read) = {
        let mut piping = pin!(maybe_done(async {
            tokio::join!(output.read(stdout), errors.read(stderr), feed).0
        }));
        let status = tokio::select! {
            status = child.wait() => status,
            () = &mut piping => child.wait().await,
        };
        let _ = timeout(LINGER, &mut piping).await;
        (status, piping.take_output().unwrap_or(Ok(())))
    };

    let status = read.and(status).map_err(|error| format!("its output was lost: {error}"))?;
    if status.code().is_some_and(|code| ok_exit_codes.contains(&code)) {
        let output = output.output(vault)?;
        if !gives_details {
            return Ok(output);
        }
        let errors = errors.lossy(vault);
        let data = Some(json!({"exit_code": status.code(), "stderr": errors.text}));
        return Ok(ToolOutput { data, was_cut: output.was_cut || errors.was_cut, ..output });
    }
    Err(format!(
        "the command ended with {status}{}{}",
        output.quoted(vault, "stdout"),
        errors.quoted(vault, "stderr")
    ))
}
