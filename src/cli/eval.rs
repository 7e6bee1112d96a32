//! `runner eval FILE`.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use futures::{StreamExt, TryStreamExt, stream};
use tokio_util::sync::CancellationToken;

use super::destination::JunitFile;
use super::output;
use super::session::{OverrideFlags, ticking};
use crate::host::{Stop, Unwatched};
use crate::live::Person;
use crate::report::{Score, Screen, Tally, Trial, harmless, json_summary, score_json, score_table};
use crate::run::{Audience, Finished, Given, Prepared, read_cases};
use crate::workflow::Case;

#[derive(clap::Args)]
pub(super) struct EvalArgs {
    /// The workflow, a YAML file
    file: PathBuf,
    /// How often each case is run
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    /// How many runs are under way at once
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// A YAML list of cases, each with a name, task, inputs, replies and expect
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// The share of all runs that must pass, from 0 to 1
    #[arg(long, value_name = "RATE", default_value = "1", value_parser = parse_rate)]
    min_pass: f64,
    #[command(flatten)]
    settings: OverrideFlags,
    /// Approve every plan and every tool
    #[arg(long, short)]
    yes: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.0..=1.0).contains(rate))
        .ok_or("write a number from 0 to 1, such as 0.9")
}

pub(super) async fn run(args: EvalArgs, interrupt: CancellationToken) -> u8 {
    let display = super::session::DisplayFlags { json: args.json, ..Default::default() };
    evaluate(&args, &interrupt)
        .await
        .unwrap_or_else(|stop| output::conclude(Err(stop), display, false))
}

async fn evaluate(args: &EvalArgs, interrupt: &CancellationToken) -> Result<u8, Stop> {
    let junit = JunitFile::claim(args.junit.as_deref())?;
    let cases = match &args.cases {
        Some(path) => read_cases(path)?,
        None => {
            vec![Case::named(args.file.file_stem().unwrap_or_default().to_string_lossy().into())]
        }
    };
    let prepare = |case: &Case| {
        let given = Given {
            task: case.task.clone(),
            values: case.inputs.clone(),
            overrides: args.settings.set.clone(),
            ..Given::default()
        };
        Prepared::live(&args.file, &given).map_err(|stop| {
            if args.cases.is_some() {
                Stop::Invalid(format!("{stop}\nin the case `{}`", case.name))
            } else {
                stop
            }
        })
    };
    let prepared: Vec<Prepared> = cases.iter().map(prepare).collect::<Result<_, _>>()?;

    let total = cases.len().saturating_mul(args.runs.get());
    let display = RefCell::new((Screen::new(), Tally::new(total as u64)));
    let runs = cases
        .iter()
        .zip(&prepared)
        .flat_map(|both| (1..=args.runs.get()).map(move |number| (both, number)));
    let runs = runs.enumerate().take_while(|_| !interrupt.is_cancelled()).map(
        async |(position, ((case, prepared), number))| {
            let trial = try_once(case, prepared, number, args.yes, interrupt).await?;
            let (screen, tally) = &mut *display.borrow_mut();
            tally.count(trial.failure.is_none());
            if let Some(why) = &trial.failure
                && !interrupt.is_cancelled()
            {
                screen.print(&harmless(&format!(
                    "FAILED {}: {}",
                    trial.name,
                    why.replace('\n', "\n    ")
                )));
            }
            Ok::<_, Stop>((position, trial))
        },
    );
    let tick = || {
        let (screen, tally) = &mut *display.borrow_mut();
        screen.refresh(|_| vec![tally.bar()], || Some(tally.words()));
    };
    let mut trials: Vec<_> =
        ticking(tick, stream::iter(runs).buffer_unordered(args.jobs.get()).try_collect()).await?;
    drop(display);
    if interrupt.is_cancelled() {
        return Err(Stop::Interrupted);
    }

    trials.sort_by_key(|(position, _)| *position);
    let trials: Vec<Trial> = trials.into_iter().map(|(_, trial)| trial).collect();
    let code = u8::from(Score::of(&trials).rate() < args.min_pass);
    let mut summary = score_json(&trials);
    summary["exit_code"] = code.into();
    output::print(&if args.json { format!("{summary}\n") } else { score_table(&trials) })?;
    Ok(junit.write("runner eval", &trials).map_or_else(|stop| output::fail(&stop), |()| code))
}

async fn try_once(
    case: &Case,
    prepared: &Prepared,
    number: usize,
    approves_all: bool,
    interrupt: &CancellationToken,
) -> Result<Trial, Stop> {
    let (start, person) = (Instant::now(), Person::new(approves_all, case.replies.clone()));
    let audience = Audience { person, watcher: &Unwatched, interrupt: interrupt.clone() };
    let Finished { outcome, journal } = prepared.record(None, audience).await?.settle();
    let failure = case.objection(&json_summary(&outcome, journal.as_deref())).map(|why| {
        let journal =
            journal.iter().map(|path| format!("\njournal: {}", path.display())).collect::<String>();
        format!("{why} (exit {}){}{journal}", outcome.status.exit_code(), output::reasons(&outcome))
    });
    let (group, name) = (case.name.clone(), format!("{}, run {number}", case.name));
    Ok(Trial { group, name, failure, journal, usage: outcome.usage, took: start.elapsed() })
}
