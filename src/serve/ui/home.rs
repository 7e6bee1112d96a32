//! The first page: the form that starts a run, and the list of runs.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::{Html, IntoResponse};

use super::fields::Fields;
use super::{Refused, Ui, aside, journals, stream};
use crate::host::Stop;
use crate::report::live::{self, RunList, RunRow, StartForm};
use crate::run::Opened;

const RUNS_ON_A_PAGE: usize = 50;
const PAUSE: Duration = Duration::from_millis(500);

pub(super) async fn page(
    State(ui): State<Arc<Ui>>,
    fields: Fields,
) -> Result<Html<String>, Refused> {
    let page = move || live::home(ui.terms.file.as_deref().map(form), &runs(&ui, &fields)?);
    aside(page).await.map(Html)
}

pub(super) async fn events(State(ui): State<Arc<Ui>>, fields: Fields) -> impl IntoResponse {
    let mut sent = String::new();
    stream::of(PAUSE, ui.shutdown.clone(), move || {
        let Ok(runs) = runs(&ui, &fields) else { return Ok(Vec::new()) };
        Ok(Vec::from_iter(stream::if_new(&mut sent, live::runs_part(&runs)?)))
    })
}

/// The file is read again, since it may have been edited.
fn form(file: &Path) -> Result<StartForm, String> {
    let Opened { workflow, .. } = Opened::today(file, &[]).map_err(|stop| stop.to_string())?;
    let inputs = workflow.inputs.schemas().iter();
    Ok(StartForm {
        takes_task: workflow.uses_task(),
        needs_task: workflow.lacks_task(),
        inputs: inputs.map(|(name, schema)| (name.clone(), schema.json.clone())).collect(),
        name: workflow.name,
        description: workflow.description,
    })
}

fn runs(ui: &Ui, fields: &Fields) -> Result<RunList, Stop> {
    let page = fields.get("page").parse::<u32>().unwrap_or(1).max(1) as usize;
    let newer = (page - 1).saturating_mul(RUNS_ON_A_PAGE);
    let mut listed = journals::list(newer.saturating_add(RUNS_ON_A_PAGE + 1))?.skip(newer);
    let rows = listed.by_ref().take(RUNS_ON_A_PAGE).map(|(time, journal)| {
        let is_asking = ui.jobs.get(&journal).is_some_and(|job| job.is_asking());
        let summary = ui.summaries.of(&journal);
        RunRow {
            journal: journal.to_string_lossy().into_owned(),
            time,
            damage: summary.as_ref().err().map(ToString::to_string),
            summary: summary.ok().map(|summary| if is_asking { summary.asking() } else { summary }),
        }
    });
    Ok(RunList { rows: rows.collect(), page, has_older: listed.next().is_some() })
}
