//! The `command` tool.

use tokio::io::AsyncWriteExt;

use super::Vault;
use super::capture::{Capture, DIAGNOSIS};
use super::process::{Child, Pipes};
use crate::host::{Process, ToolOutput};

pub(super) async fn run(
    process: &Process,
    input: &str,
    ok_exit_codes: &[i32],
    limit: usize,
    vault: &Vault,
) -> Result<ToolOutput, String> {
    let (mut child, Pipes { mut stdin, stdout, stderr }) = Child::spawn(process, vault)?;
    let (mut output, mut errors) = (Capture::new(limit), Capture::new(DIAGNOSIS));
    // A program need not read its input. The pipe closes when this ends.
    let feed = async move { _ = stdin.write_all(input.as_bytes()).await };
    let (status, read, ..) =
        tokio::join!(child.wait(), output.read(stdout), errors.read(stderr), feed);

    let status = read.and(status).map_err(|error| format!("its output was lost: {error}"))?;
    if status.code().is_some_and(|code| ok_exit_codes.contains(&code)) {
        return output.output(vault);
    }
    Err(format!(
        "the command ended with {status}{}{}",
        output.quoted(vault, "stdout"),
        errors.quoted(vault, "stderr")
    ))
}
