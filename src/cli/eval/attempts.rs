//! Running the cases, and grading each run.

use std::cell::RefCell;
use std::time::Instant;

use futures::{StreamExt, stream};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::EvalArgs;
use super::plan::Planned;
use crate::cli::output;
use crate::cli::session::ticking;
use crate::host::{Outcome, Status, Stop, Unwatched};
use crate::live::Person;
use crate::report::{Attempt, Grade, Screen, Tally, Trial, harmless, json_summary};
use crate::run::{Audience, Finished, history};
use crate::text::cut_middle;
use crate::text::json::text_of;

/// Gives the runs that ended, in the order of the plan, and what kept the others from ending.
pub(super) async fn run_all(
    plan: &[Planned<'_>],
    args: &EvalArgs,
    interrupt: &CancellationToken,
) -> (Vec<Attempt>, Option<Stop>) {
    let total = plan.len().saturating_mul(args.runs.get());
    let display = RefCell::new((Screen::new(), Tally::new(total as u64)));
    let stop = RefCell::new(None);
    let runs = plan.iter().flat_map(|one| (1..=args.runs.get()).map(move |number| (one, number)));
    let goes_on = || !interrupt.is_cancelled() && stop.borrow().is_none();
    let runs = runs.enumerate().take_while(|_| goes_on()).map(async |(position, (one, number))| {
        let attempt = try_once(one, number, args, interrupt).await;
        let attempt = attempt.map_err(|why| _ = stop.borrow_mut().get_or_insert(why)).ok()?;
        let (screen, tally) = &mut *display.borrow_mut();
        let Trial { name, failure, .. } = &attempt.trial;
        tally.count(failure.is_none());
        if let Some(why) = failure {
            screen.print(&harmless(&format!("FAILED {name}: {}", why.replace('\n', "\n    "))));
        }
        Some((position, attempt))
    });
    let tick = || {
        let (screen, tally) = &mut *display.borrow_mut();
        screen.refresh(|_| vec![tally.bar()], || Some(tally.words()));
    };
    let ended: Vec<_> =
        ticking(tick, stream::iter(runs).buffer_unordered(args.jobs.get()).collect()).await;
    let mut ended: Vec<_> = ended.into_iter().flatten().collect();
    ended.sort_by_key(|(position, _)| *position);
    let stop = stop.take().or((ended.len() < total).then_some(Stop::Interrupted));
    (ended.into_iter().map(|(_, attempt)| attempt).collect(), stop)
}

async fn try_once(
    Planned { variant, name, case, prepared }: &Planned<'_>,
    number: usize,
    args: &EvalArgs,
    interrupt: &CancellationToken,
) -> Result<Attempt, Stop> {
    let (start, person) = (Instant::now(), Person::new(args.yes, case.replies.clone()));
    let audience = Audience { person, watcher: &Unwatched, interrupt: interrupt.clone() };
    let journal = history::eval_journal(&args.file);
    let Finished { outcome, journal } = prepared.record(Some(&journal), audience).await?.settle();
    if outcome.status == Status::Interrupted {
        return Err(Stop::Interrupted);
    }
    let summary = json_summary(&outcome, journal.as_deref());
    let failure = case.objection(&summary, prepared.inputs(), &outcome.steps).map(|why| {
        let journal = journal.iter().map(|path| format!("\njournal: {}", path.display()));
        explain(&why, &outcome) + &journal.collect::<String>()
    });
    let (grade, answer) = match failure {
        Some(_) => (Grade::of_failure(outcome.status), outcome.answer),
        None => (Grade::Passed, Value::Null),
    };
    let (group, name) = (case.name.clone(), format!("{name}, run {number}"));
    let trial = Trial { group, name, failure, journal, took: start.elapsed() };
    Ok(Attempt { variant: *variant, grade, answer, usage: outcome.usage, trial })
}

fn explain(objection: &str, outcome: &Outcome) -> String {
    let (grade, code) = (Grade::of_failure(outcome.status).word(), outcome.status.exit_code());
    let mut text = format!("{objection} ({grade}, exit {code}){}", output::reasons(outcome));
    if !outcome.answer.is_null() {
        text += &format!("\nanswer: {}", cut_middle(text_of(&outcome.answer).trim(), 600));
    }
    text
}
