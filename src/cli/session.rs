//! What every command shares: the runtime, and the flags for a person and a display.

use std::io::{self, IsTerminal};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{output, signals};
use crate::host::Stop;
use crate::live::Person;
use crate::report::{Progress, Verbosity};

#[derive(clap::Args)]
pub(super) struct OverrideFlags {
    /// Change a key of the workflow, as in limits.max_rounds=4
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct AnswerFlags {
    /// Approve every plan and every tool
    #[arg(long, short)]
    pub yes: bool,
    /// The answer to the next question; give it once for each
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub reply: Vec<String>,
}

impl AnswerFlags {
    pub fn person(&self) -> Person {
        Person::new(self.yes, self.reply.clone()).at_stdin(io::stdin().is_terminal())
    }
}

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct DisplayFlags {
    /// Print one JSON object in place of the answer, on failure too
    #[arg(long)]
    pub json: bool,
    /// Show only warnings, errors and questions
    #[arg(long, short, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also show each ledger's reasons, whole tool results, and each call's tokens and time
    #[arg(long, short)]
    pub verbose: bool,
}

impl DisplayFlags {
    pub fn progress(self) -> Progress {
        let verbosity = match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        Progress::new(verbosity)
    }
}

/// Runs a command on one thread. A signal cancels its token, so that it can end in order.
pub(super) fn block_on(command: impl AsyncFnOnce(CancellationToken) -> u8 + Send) -> u8 {
    let run =
        || output::exit_code(crate::run::block_on(async { command(signals::listen()).await }));
    if !cfg!(windows) {
        return run();
    }
    // A main thread there has an eighth of the stack that it has elsewhere.
    std::thread::scope(|scope| match crate::run::thread().spawn_scoped(scope, run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => output::fail(&Stop::Local(format!("cannot start: {error}"))),
    })
}

/// Keeps the display moving while `work` waits.
pub(super) async fn ticking<T>(tick: impl Fn(), work: impl Future<Output = T>) -> T {
    let ticking = async {
        loop {
            tokio::time::sleep(Duration::from_millis(100)).await;
            tick();
        }
    };
    tokio::select! {
        result = work => result,
        never = ticking => never,
    }
}
