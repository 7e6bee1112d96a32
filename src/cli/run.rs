//! `runner [run] FILE [TASK]`.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::flags::{AnswerFlags, DisplayFlags, OverrideFlags};
use super::items::ItemsFlag;
use super::terminal::Terminal;
use super::{output, runs};
use crate::host::Stop;
use crate::journal::{Matching, Recording};
use crate::run::{Aim, Finished, Given, Prepared, Revival, history, is_from_stdin, read_stdin};

#[derive(clap::Args)]
#[group(id = "run", args = ["file"])]
pub(super) struct RunArgs {
    /// The workflow, a YAML file
    file: PathBuf,
    /// The task, in place of the workflow's own
    #[arg(value_name = "TASK")]
    task_argument: Option<String>,
    /// The same; `-` reads it from standard input
    #[arg(long, conflicts_with = "task_argument", allow_hyphen_values = true)]
    task: Option<String>,
    /// A value for one of the workflow's inputs; NAME=@FILE reads a file, and NAME=@- standard input
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// A picture that goes with the task
    #[arg(long, value_name = "FILE")]
    attach: Vec<String>,
    #[command(flatten)]
    settings: OverrideFlags,
    /// Write the journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    /// Take every response from this journal, or `last`, and call nothing
    #[arg(long, value_name = "JOURNAL", conflicts_with = "record")]
    replay: Option<PathBuf>,
    /// With --replay: serve the responses without comparing the requests
    #[arg(long, requires = "replay")]
    loose: bool,
    /// Print the first request, and call nothing
    #[arg(long, conflicts_with_all = ["record", "replay", "items"])]
    dry_run: bool,
    #[command(flatten)]
    items: ItemsFlag,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    display: DisplayFlags,
}

pub(super) async fn run(args: RunArgs, interrupt: CancellationToken) -> u8 {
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

async fn dry_run(args: &RunArgs, interrupt: &CancellationToken) -> Result<(), Stop> {
    let prepared = Prepared::live(&args.file, &args.given(interrupt).await?)?;
    for notice in prepared.notices() {
        output::warn(&notice);
    }
    if args.answers.yes || !args.answers.reply.is_empty() {
        output::warn("--dry-run stops at the first question, so --yes and --reply have no effect");
    }
    let first = prepared.dry_run().await?;
    let (place, request) =
        first.unwrap_or_else(|| ("this run would call nothing".into(), serde_json::Value::Null));
    output::note(&place);
    output::print(&format!("{request:#}\n"))
}

impl RunArgs {
    async fn given(&self, interrupt: &CancellationToken) -> Result<Given, Stop> {
        let task = self.task.clone().or(self.task_argument.clone());
        let given = given(task, &self.input, &self.settings, interrupt).await?;
        // A replay gives a recorded answer, so it loses nothing by what it leaves unread.
        let leaves_stdin = given.leaves_stdin && self.replay.is_none();
        Ok(Given { attached: self.attach.clone(), leaves_stdin, ..given })
    }
}

/// Reads standard input, if the task or an input asks for it.
pub(super) async fn given(
    task: Option<String>,
    inputs: &[String],
    settings: &OverrideFlags,
    interrupt: &CancellationToken,
) -> Result<Given, Stop> {
    let is_task_piped = task.as_deref() == Some("-");
    let readers =
        usize::from(is_task_piped) + inputs.iter().filter(|input| is_from_stdin(input)).count();
    let given = Given {
        task,
        inputs: inputs.to_vec(),
        overrides: settings.set.clone(),
        ..Given::default()
    };
    match readers {
        0 => Ok(Given { leaves_stdin: true, ..given }),
        1 => {
            let reading = interrupt.run_until_cancelled(tokio::task::spawn_blocking(read_stdin));
            let text = Some(reading.await.and_then(Result::ok).ok_or(Stop::Interrupted)??);
            Ok(if is_task_piped {
                Given { task: text, ..given }
            } else {
                Given { stdin: text, ..given }
            })
        }
        _ => Err(Stop::Invalid(
            "standard input can be read only once; give the others as NAME=@FILE".into(),
        )),
    }
}

async fn finish(args: &RunArgs, interrupt: CancellationToken) -> Result<Finished, Stop> {
    let given = args.given(&interrupt).await?;
    let items = args.items.claim(args.record.as_deref())?;
    let terminal = Terminal::new(args.display, &interrupt).with_items(items);
    let audience = terminal.audience(args.answers.person());
    let Some(journal) = &args.replay else {
        let prepared = Prepared::live(&args.file, &given)?;
        if let Some(record) = &args.record {
            history::remember(record);
        }
        let recording = prepared.record(args.record.as_deref(), audience);
        return terminal.watch(async { Ok(recording.await?.settle()) }).await;
    };
    let recording = Recording::read(&runs::journal_named(journal)?)?;
    let revival = Revival {
        recording: &recording,
        workflow: Some(&args.file),
        given: &given,
        aim: Aim::Replay,
    };
    let prepared = revival.prepare(&audience).await?;
    terminal.follow(&prepared);
    if recording.header.accepted {
        output::warn(output::ACCEPTED);
    }
    let matching = if args.loose { Matching::Loose } else { Matching::Strict };
    terminal.watch(async { Ok(prepared.replay(&recording, matching, audience).await) }).await
}
