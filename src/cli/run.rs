//! `runner [run] FILE [TASK]`.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{Answers, Display, Settings, ticking};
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
    #[command(flatten)]
    settings: Settings,
    /// Write the journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    /// Take every response from this journal, and call nothing
    #[arg(long, value_name = "JOURNAL", conflicts_with = "record")]
    replay: Option<PathBuf>,
    /// With --replay: serve the responses without comparing the requests
    #[arg(long, requires = "replay")]
    loose: bool,
    /// Print the first request, and call nothing
    #[arg(long, conflicts_with_all = ["record", "replay"])]
    dry_run: bool,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    display: Display,
}

pub(super) async fn run(args: Args, interrupt: CancellationToken) -> u8 {
    if !args.dry_run {
        return output::conclude(
            finish(&args, interrupt).await,
            args.display,
            args.replay.is_none(),
        );
    }
    dry_run(&args, &interrupt)
        .await
        .map_or_else(|stop| output::conclude(Err(stop), args.display, false), |()| 0)
}

async fn dry_run(args: &Args, interrupt: &CancellationToken) -> Result<(), Stop> {
    let first = Prepared::live(&args.file, &given(args, interrupt).await?)?.dry_run().await?;
    let (place, request) =
        first.unwrap_or_else(|| ("this run would call nothing".into(), serde_json::Value::Null));
    output::note(&place);
    output::print(&format!("{request:#}\n"))
}

async fn given(args: &Args, interrupt: &CancellationToken) -> Result<Given, Stop> {
    let task = match args.task.as_ref().or(args.task_argument.as_ref()) {
        Some(dash) if dash == "-" => {
            let reading = interrupt.run_until_cancelled(tokio::task::spawn_blocking(read_stdin));
            Some(reading.await.and_then(Result::ok).ok_or(Stop::Interrupted)??)
        }
        task => task.cloned(),
    };
    Ok(Given {
        task,
        inputs: args.input.clone(),
        overrides: args.settings.set.clone(),
        ..Given::default()
    })
}

async fn finish(args: &Args, interrupt: CancellationToken) -> Result<Finished, Stop> {
    let given = given(args, &interrupt).await?;
    let progress = args.display.progress();
    let audience = Audience { person: args.answers.person(), watcher: &progress, interrupt };
    let Some(journal) = &args.replay else {
        let prepared = Prepared::live(&args.file, &given)?;
        return Ok(ticking(|| progress.tick(), prepared.record(args.record.as_deref(), audience))
            .await?
            .settle());
    };
    let recording = Recording::read(journal)?;
    let prepared = Prepared::recorded(&args.file, &recording.header, &given)?;
    if recording.header.accepted {
        output::warn(output::ACCEPTED);
    }
    Ok(prepared
        .replay(&recording, if args.loose { Matching::Loose } else { Matching::Strict }, audience)
        .await)
}
