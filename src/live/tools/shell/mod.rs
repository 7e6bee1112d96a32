//! The `shell` tool: a script in the system's sandbox, within limits.

mod bubblewrap;
mod limits;
mod seatbelt;
mod view;

use std::pin::pin;
use std::process::ExitStatus;

use futures::future::maybe_done;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::CallError;
use super::capture::{Capture, DIAGNOSIS};
use super::command::LINGER;
use super::process::{Child, Pipes};
use crate::host::{Script, Stop, ToolError, ToolErrorKind, ToolOutput};
use crate::live::{Protected, Vault};
use view::View;

const UNCONFINED: &str = "or set `sandbox: false`, which asks before each script and confines none";

/// Runs an empty script in the sandbox.
pub(crate) async fn try_sandbox() -> Result<(), Stop> {
    let folder = tempfile::tempdir().map_err(|error| Stop::Local(error.to_string()))?;
    let root = folder.path().to_string_lossy().into_owned();
    let script = Script { root, sandbox: true, ..Script::default() };
    let ran = run(&script, DIAGNOSIS, &Protected::default(), &Vault::default()).await;
    ran.map(drop).map_err(|error| Stop::Local(error.to_string()))
}

pub(super) async fn run(
    script: &Script,
    limit: usize,
    protected: &Protected,
    vault: &Vault,
) -> Result<ToolOutput, CallError> {
    let (own, protected, cancel) = (script.clone(), protected.clone(), CancellationToken::new());
    let _on_leaving = cancel.clone().drop_guard();
    let view = tokio::task::spawn_blocking(move || View::of(&own, &protected, &cancel)).await;
    let view = view.map_err(ToolError::not_run)?.map_err(ToolError::not_run)?;
    let mut command = command_for(script, &view, vault)?;
    command.current_dir(&view.root);
    let (mut child, Pipes { stdout, stderr, .. }) = Child::start(command)
        .map_err(|error| ToolError::not_run(format!("cannot start bash: {error}")))?;

    let (mut output, mut errors) = (Capture::new(limit), Capture::new(DIAGNOSIS));
    let (id, stop) = (child.id(), &CancellationToken::new());
    let ended = {
        let mut piping = pin!(maybe_done(async {
            tokio::join!(read(&mut output, stdout, stop), read(&mut errors, stderr, stop));
        }));
        let mut running = pin!(async move {
            tokio::select! {
                () = stop.cancelled() => Err(limits::printed_too_much()),
                excess = limits::watch(id) => Err(excess),
                status = child.wait() => Ok(status),
            }
        });
        let ended = tokio::select! {
            ended = &mut running => ended,
            () = &mut piping => running.await,
        };
        let _ = timeout(LINGER, piping).await;
        ended
    };
    let status = match ended {
        Ok(_) if stop.is_cancelled() => Err(limits::printed_too_much()),
        other => other,
    };
    let status =
        status.map_err(|excess| ToolError::broke_off(format!("it was stopped: {excess}")))?;
    let status = status.map_err(ToolError::broke_off)?;
    let (output, errors) = (output.lossy(vault), errors.lossy(vault).text);
    match bubblewrap::complaint(&errors).filter(|_| script.sandbox && status.code() == Some(1)) {
        Some(why) => Err(CallError::Unfit(format!("{why}, {UNCONFINED}"))),
        None => Ok(result_of(script, status, output, errors.trim())?),
    }
}

fn command_for(script: &Script, view: &View, vault: &Vault) -> Result<Command, CallError> {
    let bash = limits::bash(&script.script);
    if !script.sandbox {
        let mut command = Command::new(&bash[0]);
        for secret in vault.names() {
            command.env_remove(secret);
        }
        command.args(&bash[1..]).env("SKILLS", view.skill_links());
        return Ok(command);
    }
    let sandbox = match std::env::consts::OS {
        "linux" => bubblewrap::command(script, view),
        "macos" => Ok(seatbelt::command(script, view)),
        _ => Err("this system has no sandbox for `shell`; run it under WSL".into()),
    };
    let mut command = sandbox.map_err(|why| CallError::Unfit(format!("{why}, {UNCONFINED}")))?;
    command.args(bash);
    Ok(command)
}

async fn read(capture: &mut Capture, pipe: impl AsyncRead + Unpin, stop: &CancellationToken) {
    let mut pipe = pipe.take(limits::MAX_PRINTED + 1);
    let _ = capture.read(&mut pipe).await;
    if pipe.limit() == 0 {
        stop.cancel();
    }
}

/// To a model, output is a result whatever the exit code, as that of `diff` or `grep -c` is.
fn result_of(
    script: &Script,
    status: ExitStatus,
    output: ToolOutput,
    errors: &str,
) -> Result<ToolOutput, ToolError> {
    let printed = output.text.trim_end();
    if status.success() && (errors.is_empty() || script.is_step) {
        // A small model takes a mistaken script's silence for proof that there is nothing.
        let is_idle = printed.is_empty() && script.only_reads() && !script.is_step;
        let doubt =
            is_idle.then(|| "it printed nothing (exit code 0); try a simpler script".into());
        return Ok(ToolOutput { doubt, ..output });
    }
    let errors = if errors.is_empty() { String::new() } else { format!("stderr: {errors}") };
    let ending =
        status.code().map_or_else(|| status.to_string(), |code| format!("exit code {code}"));
    let parts = [printed, &errors, &format!("[{ending}]")].map(str::to_owned);
    let text = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n");
    // After a command in a pipeline has failed, `wc` still prints its 0 and exits with 0.
    let is_void = !errors.is_empty() && script.only_reads() && ["", "0"].contains(&printed.trim());
    match status.code() {
        Some(0) if is_void => Ok(ToolOutput { doubt: Some(text), ..output }),
        Some(code) if code == 0 || !(printed.is_empty() || script.is_step) => {
            Ok(ToolOutput { text, ..output })
        }
        Some(code) => {
            let is_silent = printed.is_empty() && errors.is_empty();
            Err(ToolError::new(ToolErrorKind::Exit { code, is_silent }, text))
        }
        None => Err(ToolError::broke_off(text)),
    }
}
