//! The `command` tool.

use std::pin::pin;
use std::time::Duration;

use futures::future::maybe_done;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::capture::{Capture, DIAGNOSIS};
use super::process::{Child, Pipes};
use crate::host::{Process, ToolError, ToolErrorKind, ToolOutput};
use crate::live::Vault;
use crate::text::TextEncoding;

/// How long the pipes are read once the program has ended. A daemon may hold them for ever.
pub(super) const LINGER: Duration = Duration::from_secs(2);

pub(super) struct Command<'a> {
    pub process: &'a Process,
    pub input: &'a str,
    /// A name that the loader has checked.
    pub encoding: Option<&'a str>,
    pub ok_exit_codes: &'a [i32],
    pub gives_details: bool,
}

pub(super) async fn run(
    Command { process, input, encoding, ok_exit_codes, gives_details }: Command<'_>,
    limit: usize,
    vault: &Vault,
) -> Result<ToolOutput, ToolError> {
    let name = encoding.unwrap_or("UTF-8");
    let encoding = TextEncoding::named(name).unwrap_or_default();
    let input = (encoding.encode(input)).ok_or_else(|| {
        ToolError::not_run(format!("its input has a character that {name} lacks"))
    })?;
    let (mut child, Pipes { mut stdin, stdout, stderr }) =
        Child::spawn(process, vault).map_err(ToolError::not_run)?;
    let mut output = Capture::decoding(encoding, limit).folding_crlf();
    let mut errors =
        Capture::decoding(encoding, if gives_details { limit } else { DIAGNOSIS }).folding_crlf();
    // A program need not read its input. The pipe closes when this ends.
    let feed = async move { _ = stdin.write_all(&input).await };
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

    let status = read
        .and(status)
        .map_err(|error| ToolError::broke_off(format!("its output was lost: {error}")))?;
    if status.code().is_some_and(|code| ok_exit_codes.contains(&code)) {
        let output = output.output(vault).map_err(|_| {
            let cure = "name the one that it writes as the command's `encoding`";
            ToolError::unreadable(format!("its output is not {name} text; {cure}"))
        })?;
        if !gives_details {
            return Ok(output);
        }
        let errors = errors.lossy(vault);
        let data = Some(json!({"exit_code": status.code(), "stderr": errors.text}));
        return Ok(ToolOutput { data, was_cut: output.was_cut || errors.was_cut, ..output });
    }
    let printed = output.quoted(vault, "stdout") + &errors.quoted(vault, "stderr");
    let kind = match status.code() {
        Some(code) => ToolErrorKind::Exit { code, is_silent: printed.is_empty() },
        None => ToolErrorKind::BrokeOff,
    };
    Err(ToolError::new(kind, format!("the command ended with {status}{printed}")))
}
