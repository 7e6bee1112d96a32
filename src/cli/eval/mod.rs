//! `runner eval FILE`.

mod attempts;
mod plan;
mod vary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use super::destination::JunitFile;
use super::flags::OverrideFlags;
use super::output;
use crate::host::Stop;
use crate::report::{Baseline, Comparison, Evaluation, Variant, counted, harmless};
use crate::run::read_text;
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
    /// A YAML list or a CSV table of cases, each with a name, task, inputs, replies and expect
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Run the cases with each of these values of a key; repeat it for every combination
    #[arg(long, value_name = "PATH=A,B")]
    vary: Vec<String>,
    /// What an earlier `eval --json` printed; exit 1 for a drop that chance does not explain
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The share of each variant's runs that must pass, from 0 to 1 [default: 1, or 0 with a baseline]
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    min_pass: Option<f64>,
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
    let display = super::flags::DisplayFlags { json: args.json, ..Default::default() };
    evaluate(&args, &interrupt)
        .await
        .unwrap_or_else(|stop| output::conclude(Err(stop), display, false))
}

async fn evaluate(args: &EvalArgs, interrupt: &CancellationToken) -> Result<u8, Stop> {
    let junit = JunitFile::claim(args.junit.as_deref())?;
    let variants = &vary::variants(&args.vary, &args.settings.set)?;
    let cases = &plan::cases(&args.file, args.cases.as_deref())?;
    let plan = plan::plan(&args.file, &args.settings.set, variants, cases)?;
    let baseline = args.baseline.as_deref().map(|path| read_baseline(path, variants, cases));
    let baseline = baseline.transpose()?;

    let (attempts, stop) = attempts::run_all(&plan, args, interrupt).await;
    if let (Some(stop), []) = (&stop, &attempts[..]) {
        return Err(stop.clone());
    }
    let evaluation = Evaluation { variants, attempts: &attempts };
    let comparisons = baseline.as_ref().map(|baseline| baseline.compare(&evaluation));
    let comparisons = comparisons.unwrap_or_default();
    let min_pass = args.min_pass.unwrap_or(if baseline.is_some() { 0.0 } else { 1.0 });
    let falls_short =
        evaluation.lowest_rate() < min_pass || comparisons.iter().any(Comparison::has_dropped);
    let code = stop.as_ref().map_or(falls_short.into(), |stop| stop.status().exit_code());

    output::print(&if args.json {
        let mut summary = evaluation.json();
        summary["exit_code"] = code.into();
        summary["error"] = stop.as_ref().map(Stop::to_string).into();
        if baseline.is_some() {
            summary["baseline"] = comparisons.iter().map(Comparison::json).collect();
        }
        format!("{summary}\n")
    } else {
        let lines: String = comparisons.iter().map(Comparison::line).collect();
        let gap = if lines.is_empty() { "" } else { "\n" };
        format!("{}{gap}{}", evaluation.tables(), harmless(&lines))
    })?;
    if let Some(stop) = &stop {
        output::fail(stop);
        let ended = counted(attempts.len() as u64, "run");
        output::note(&format!("these results are of the {ended} that had ended"));
    }
    let trials: Vec<_> = attempts.into_iter().map(|attempt| attempt.trial).collect();
    Ok(junit.write("runner eval", &trials).map_or_else(|stop| output::fail(&stop), |()| code))
}

fn read_baseline(path: &Path, variants: &[Variant], cases: &[Case]) -> Result<Baseline, Stop> {
    let names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    Baseline::parse(&read_text(path)?, variants, &names)
        .map_err(|why| Stop::Invalid(format!("--baseline {}: {why}", path.display())))
}
