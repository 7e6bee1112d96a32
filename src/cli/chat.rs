//! `runner chat FILE`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{AnswerFlags, DisplayFlags, OverrideFlags};
use super::terminal::Terminal;
use crate::host::Stop;
use crate::run::{Finished, Given, Prepared, history};

#[derive(clap::Args)]
pub(super) struct ChatArgs {
    /// The workflow, a YAML file
    file: PathBuf,
    /// A value for one of the workflow's inputs; NAME=@FILE reads a file
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// A picture to talk about
    #[arg(long, value_name = "FILE")]
    attach: Vec<String>,
    /// Write the journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    #[command(flatten)]
    settings: OverrideFlags,
    #[command(flatten)]
    answers: AnswerFlags,
    /// Show only answers, warnings, errors and questions
    #[arg(long, short)]
    quiet: bool,
}

pub(super) async fn run(args: ChatArgs, interrupt: CancellationToken) -> u8 {
    let display = DisplayFlags { quiet: args.quiet, ..DisplayFlags::default() };
    output::conclude(finish(args, display, interrupt).await, display, true)
}

async fn finish(
    args: ChatArgs,
    display: DisplayFlags,
    interrupt: CancellationToken,
) -> Result<Finished, Stop> {
    let given = Given {
        chat: true,
        attached: args.attach,
        inputs: args.input,
        overrides: args.settings.set,
        ..Given::default()
    };
    let prepared = Prepared::live(&args.file, &given)?;
    if io::stdin().is_terminal() && !args.quiet {
        output::note("Type a message; Ctrl-D ends the chat.");
    }
    if let Some(record) = &args.record {
        history::remember(record);
    }
    let mut terminal = Terminal::new(display, &interrupt);
    terminal.hides_turns = prepared.is_one_agent();
    let recording =
        prepared.record(args.record.as_deref(), terminal.audience(args.answers.person()));
    terminal.watch(async { Ok(recording.await?.settle()) }).await
}
