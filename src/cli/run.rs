//! `runner [run] FILE [TASK]`.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{Answers, Display, watched};
use crate::host::Stop;
use crate::journal::{Matching, Recording};
use crate::run::{Audience, Finished, Given, Prepared, read_stdin};

#[derive(clap::Args)]
#[group(id = "run", args = ["file"])]
pub(super) struct Args {
    /// The workflow, a YAML file
    file: PathBuf,
    /// The task, in place of the workflow's own
    #[arg(value_name = "TASK")]
    task_argument: Option<String>,
    /// The same; `-` reads it from standard input
    #[arg(long, conflicts_with = "task_argument", allow_hyphen_values = true)]
    task: Option<String>,
    /// A value for one of the workflow's inputs; NAME=@FILE reads a file
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// Change a key of the workflow, as in limits.max_rounds=4
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Write the journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    /// Take every response from this journal, and call nothing
    #[arg(long, value_name = "JOURNAL", conflicts_with = "record")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    display: Display,
}

pub(super) async fn run(args: Args, interrupt: CancellationToken) -> u8 {
    output::conclude(finish(&args, interrupt).await, args.display)
}

async fn finish(args: &Args, interrupt: CancellationToken) -> Result<Finished, Stop> {
    let task = match args.task.as_ref().or(args.task_argument.as_ref()) {
        Some(dash) if dash == "-" => {
            let reading = interrupt.run_until_cancelled(tokio::task::spawn_blocking(read_stdin));
            Some(reading.await.and_then(Result::ok).ok_or(Stop::Interrupted)??)
        }
        task => task.cloned(),
    };
    let given = Given { task, inputs: args.input.clone(), overrides: args.set.clone() };
    let progress = args.display.progress();
    let audience = Audience { person: args.answers.person(), watcher: &progress, interrupt };
    let Some(journal) = &args.replay else {
        let prepared = Prepared::live(&args.file, &given)?;
        return watched(&progress, prepared.record(args.record.as_deref(), audience)).await;
    };
    let recording = Recording::read(journal)?;
    let prepared = Prepared::recorded(&args.file, &recording.header, &given)?;
    Ok(prepared.replay(&recording, Matching::Strict, audience).await)
}
