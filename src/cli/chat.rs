//! `runner chat FILE`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{Answers, Display, Settings, ticking};
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::run::{Audience, Finished, Given, Prepared};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The workflow, a YAML file
    file: PathBuf,
    /// A value for one of the workflow's inputs; NAME=@FILE reads a file
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// Write the journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    answers: Answers,
    /// Show only answers, warnings, errors and questions
    #[arg(long, short)]
    quiet: bool,
}

pub(super) async fn run(args: Args, interrupt: CancellationToken) -> u8 {
    let display = Display { quiet: args.quiet, ..Display::default() };
    output::conclude(finish(args, display, interrupt).await, display, true)
}

async fn finish(
    args: Args,
    display: Display,
    interrupt: CancellationToken,
) -> Result<Finished, Stop> {
    let given =
        Given { chat: true, inputs: args.input, overrides: args.settings.set, ..Given::default() };
    let prepared = Prepared::live(&args.file, &given)?;
    if io::stdin().is_terminal() && !args.quiet {
        output::note("Type a message; Ctrl-D ends the chat.");
    }
    let progress = display.progress();
    let watcher = &WithoutEcho { inner: &progress, is_one_agent: prepared.is_one_agent() };
    let audience = Audience { person: args.answers.person(), watcher, interrupt };
    Ok(ticking(|| progress.tick(), prepared.record(args.record.as_deref(), audience))
        .await?
        .settle())
}

/// With one agent, a turn's input is what was just typed, and its reply is the answer.
struct WithoutEcho<'a> {
    inner: &'a dyn Watcher,
    is_one_agent: bool,
}

impl Watcher for WithoutEcho<'_> {
    fn event(&self, scope: &str, event: &Event) {
        if !(self.is_one_agent
            && scope.is_empty()
            && matches!(event, Event::Turn { .. } | Event::Said { .. }))
        {
            self.inner.event(scope, event);
        }
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.inner.pulse(id, pulse);
    }
}
