//! What the page's buttons do.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;

use super::fields::Fields;
use super::jobs::launch;
use super::journals::{self, Glance, Sample};
use super::work::Work;
use super::{Refused, Ui, aside};
use crate::host::{ItemChoice, Question, Stop};
use crate::live::{IfChanged, Undo, Undone};
use crate::run::{Given, fresh_id, journal_path};
use crate::text::percent_encoded;

pub(super) async fn start(
    State(ui): State<Arc<Ui>>,
    fields: Fields,
) -> Result<impl IntoResponse, Refused> {
    let no_file = || Stop::Invalid("to start runs here, give a workflow: runner ui FILE".into());
    let workflow = ui.terms.file.clone().ok_or_else(no_file)?;
    let task = Some(fields.get("task").to_owned()).filter(|task| !task.trim().is_empty());
    let mut given = Box::new(Given { task, ..Given::default() });
    for (name, text) in fields.inputs() {
        // One line is read as `--input` reads it, so `@FILE` gives a file's text.
        if text.contains('\n') {
            given.texts.push((name.to_owned(), text.to_owned()));
        } else {
            given.inputs.push(format!("{name}={text}"));
        }
    }
    launch_anew(&ui, &workflow.clone(), Work::Start { workflow, given }).await
}

pub(super) async fn rerun(
    State(ui): State<Arc<Ui>>,
    fields: Fields,
) -> Result<impl IntoResponse, Refused> {
    let earlier = fields.journal(&ui)?;
    let workflow = glance_at_ended(&earlier)?.header.workflow;
    launch_anew(&ui, Path::new(&workflow), Work::Rerun { earlier }).await
}

/// The response names the new run's page.
async fn launch_anew(
    ui: &Arc<Ui>,
    workflow: &Path,
    work: Work,
) -> Result<impl IntoResponse + use<>, Refused> {
    let journal = journal_path(workflow, &fresh_id());
    launch(ui, &journal, work).await?;
    let page = format!("run?journal={}", percent_encoded(&journal.to_string_lossy()));
    Ok((StatusCode::CREATED, [(LOCATION, page)]))
}

pub(super) async fn resume(State(ui): State<Arc<Ui>>, fields: Fields) -> Result<(), Refused> {
    Ok(launch(&ui, &fields.journal(&ui)?, Work::Resume { answer: None }).await?)
}

pub(super) async fn stop(State(ui): State<Arc<Ui>>, fields: Fields) -> Result<(), Refused> {
    if let Some(job) = ui.jobs.get(&fields.journal(&ui)?) {
        job.interrupt.cancel();
    }
    Ok(())
}

/// Only the question whose ticket it brings is answered, and only once.
pub(super) async fn answer(State(ui): State<Arc<Ui>>, fields: Fields) -> Result<(), Refused> {
    let (journal, ticket) = (fields.journal(&ui)?, fields.get("ticket"));
    let closed = || Refused(StatusCode::CONFLICT, "that question is no longer open".into());
    let job = ui.jobs.get(&journal).map(|job| (job.now(), job));
    if let Some((now, job)) = job.filter(|(now, _)| now.is_running) {
        let asked = now.question.filter(|asked| asked.ticket == ticket).ok_or_else(closed)?;
        let (text, answer) = (words(&asked.question, &fields)?, job.take_question(ticket));
        // To drop it unanswered ends a chat.
        if let (answer, Some(text)) = (answer.ok_or_else(closed)?, text) {
            let _ = answer.send(text);
        }
        return Ok(());
    }
    let stopped = journal.clone();
    let read =
        move || Ok(journals::open_question(&Sample::read(&stopped, &ItemChoice::default())?));
    let open = aside(read).await?.filter(|(_, asked)| asked.ticket == ticket);
    let (id, asked) = open.ok_or_else(closed)?;
    let answer = words(&asked.question, &fields)?.map(|text| (id, text));
    Ok(launch(&ui, &journal, Work::Resume { answer }).await?)
}

/// What a person at a terminal would type. Only the button that approves can approve.
fn words(question: &Question, fields: &Fields) -> Result<Option<String>, Stop> {
    let text = fields.get("text").trim();
    Ok(Some(match (question, fields.get("choice")) {
        (Question::Plan { .. } | Question::Approval { .. }, "approve") => "y".into(),
        (Question::Approval { .. }, _) if text.is_empty() => "no".into(),
        (Question::Approval { .. }, _) => format!("no: {text}"),
        (Question::Plan { .. }, _) if text.is_empty() || crate::host::approves(text) => {
            return Err(Stop::Invalid("write what should change in the plan".into()));
        }
        (Question::Message, "end") => return Ok(None),
        (Question::Plan { .. } | Question::Ask { .. } | Question::Message, _) => text.into(),
    }))
}

/// Gives a line for each file.
pub(super) async fn undo(State(ui): State<Arc<Ui>>, fields: Fields) -> Result<String, Refused> {
    let undo = Undo::of_run(&glance_at_ended(&fields.journal(&ui)?)?.header.id);
    let restore = move || undo.restore(IfChanged::Leave).map_err(|it| Stop::Local(it.to_string()));
    let files = aside(restore).await?;
    ui.undos.fetch_add(1, Ordering::Relaxed);
    Ok(files.iter().map(|(file, undone)| Undone::words(file, undone)).collect())
}

fn glance_at_ended(journal: &Path) -> Result<Glance, Stop> {
    if journals::is_being_written(journal) {
        return Err(Stop::Invalid("this run is still going on".into()));
    }
    Glance::at(journal)?.ok_or_else(|| Stop::Invalid("this run's journal is damaged".into()))
}
