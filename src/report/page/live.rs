//! The pages of `runner ui`. Each can also be made in parts: a part is one element, which takes the
//! place of the one with its id.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::engine::{render, value_of};
use super::trust::Trust;
use super::view::{RunView, name_of};
use crate::host::{ItemChoice, Outcome, Question, Stop};
use crate::report::Trace;
use crate::report::text::one_line;

/// What a run's page offers beyond its report.
#[derive(Default, Serialize)]
pub(crate) struct Controls {
    pub journal: String,
    /// It differs once the page would.
    pub version: String,
    pub choice: ItemChoice,
    pub is_running: bool,
    /// This server runs it.
    pub is_own: bool,
    pub is_asking: bool,
    pub can_resume: bool,
    /// The question that it stopped at.
    pub question: Option<Asked>,
    /// The files that undo would put back.
    pub undoable: Vec<String>,
    pub was_undone: bool,
    /// Why there is no run to show.
    pub damage: Option<String>,
}

/// What a run of this server is doing at this moment.
#[derive(Default, Serialize)]
pub(crate) struct Now {
    pub journal: String,
    pub is_running: bool,
    /// A headline and the text so far, for each call under way.
    pub activities: Vec<(String, String)>,
    pub question: Option<Asked>,
    /// What its journal does not hold.
    pub notice: Option<String>,
    pub failure: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Asked {
    /// An answer must bring this back, so that it can answer no other question.
    pub ticket: String,
    #[serde(flatten)]
    pub question: Question,
}

#[derive(Serialize)]
pub(crate) struct RunList {
    pub rows: Vec<RunRow>,
    /// From 1.
    pub page: usize,
    pub has_older: bool,
}

#[derive(Serialize)]
pub(crate) struct RunRow {
    pub journal: String,
    pub time: Timestamp,
    pub summary: Option<RunSummary>,
    pub damage: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct RunSummary {
    name: String,
    task: String,
    trust: Trust,
}

/// The form that starts a workflow.
#[derive(Serialize)]
pub(crate) struct StartForm {
    pub name: String,
    pub description: Option<String>,
    pub takes_task: bool,
    pub needs_task: bool,
    /// Each input's name and schema.
    pub inputs: Vec<(String, Value)>,
}

impl RunSummary {
    pub fn new(workflow: &str, task: &str, outcome: Option<&Outcome>, is_running: bool) -> Self {
        let (name, task) = (name_of(workflow).to_owned(), one_line(task, 160));
        Self { name, task, trust: Trust::of(outcome, is_running) }
    }

    pub fn asking(self) -> Self {
        Self { trust: Trust::ASKING, ..self }
    }
}

/// `form` is `None` without a workflow, and an error if the workflow has a mistake.
pub(crate) fn home(
    form: Option<Result<StartForm, String>>,
    runs: &RunList,
) -> Result<String, Stop> {
    render("home.html", [("form", value_of(form)), ("runs", value_of(runs))])
}

pub(crate) fn runs_part(runs: &RunList) -> Result<String, Stop> {
    render("runs.html", [("runs", value_of(runs))])
}

/// `trace` is `None` until the run has a journal.
pub(crate) fn run(
    trace: Option<&Trace<'_>>,
    controls: &Controls,
    now: &Now,
) -> Result<String, Stop> {
    let [run, live, asking] = names_of_run(trace, controls);
    render("watch.html", [run, live, asking, ("now", value_of(now))])
}

pub(crate) fn run_part(trace: Option<&Trace<'_>>, controls: &Controls) -> Result<String, Stop> {
    render("run.html", names_of_run(trace, controls))
}

pub(crate) fn now_part(now: &Now) -> Result<String, Stop> {
    render("now.html", [("now", value_of(now))])
}

fn names_of_run(
    trace: Option<&Trace<'_>>,
    controls: &Controls,
) -> [(&'static str, minijinja::Value); 3] {
    [
        ("run", trace.map(RunView::of).unwrap_or_default()),
        ("live", value_of(controls)),
        ("asking", value_of(controls.is_asking.then_some(Trust::ASKING))),
    ]
}
