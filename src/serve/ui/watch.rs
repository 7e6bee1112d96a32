//! A run's page. It is made from the journal, whoever writes that, and made again when it changes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::extract::State;
use axum::response::{Html, IntoResponse};

use super::fields::Fields;
use super::journals::{self, Revision, Sample};
use super::{Refused, Ui, aside, stream};
use crate::host::{ItemChoice, Stop};
use crate::live::Undo;
use crate::report::Trace;
use crate::report::live::{self, Controls, Now};
use crate::run::trace_of;

const PAUSE: Duration = Duration::from_millis(40);
/// So many of a batch's items get a row at once. The filter searches them all.
const ROWS: usize = 500;

struct Watch {
    ui: Arc<Ui>,
    journal: PathBuf,
    choice: ItemChoice,
    standing: Standing,
}

/// All that a run's page depends on.
#[derive(Default, Hash)]
struct Standing {
    revision: Option<Revision>,
    is_running: bool,
    is_own: bool,
    is_asking: bool,
    undos: u64,
}

pub(super) async fn page(
    State(ui): State<Arc<Ui>>,
    fields: Fields,
) -> Result<Html<String>, Refused> {
    let mut watch = Watch::new(ui, &fields)?;
    let page = move || {
        let now = watch.look();
        watch.render(|trace, controls| live::run(trace, controls, &now))
    };
    aside(page).await.map(Html)
}

pub(super) async fn events(
    State(ui): State<Arc<Ui>>,
    fields: Fields,
) -> Result<impl IntoResponse, Refused> {
    let (mut seen, mut sent) = (fields.get("seen").to_owned(), String::new());
    let mut watch = Watch::new(ui.clone(), &fields)?;
    Ok(stream::of(PAUSE, ui.shutdown.clone(), move || {
        let now = stream::if_new(&mut sent, live::now_part(&watch.look())?);
        let run = stream::if_new(&mut seen, watch.version()).map(|_| watch.render(live::run_part));
        Ok(run.transpose()?.into_iter().chain(now).collect())
    }))
}

impl Watch {
    fn new(ui: Arc<Ui>, fields: &Fields) -> Result<Self, Refused> {
        let choice = ItemChoice {
            rows: ROWS,
            find: fields.get("find").to_owned(),
            only_failed: !fields.get("failed").is_empty(),
            whole: fields.get("item").to_owned(),
        };
        Ok(Self { journal: fields.journal(&ui)?, ui, choice, standing: Standing::default() })
    }

    /// Brings the standing up to date, without reading the journal.
    fn look(&mut self) -> Now {
        self.journal = journals::settled(std::mem::take(&mut self.journal));
        let job = self.ui.jobs.get(&self.journal);
        let now = job.map(|job| job.now()).unwrap_or_default();
        // While a database is away, the page stays as it is.
        let revision = Revision::of(&self.journal).unwrap_or(self.standing.revision);
        let may_be_running = self.standing.is_running || revision != self.standing.revision;
        self.standing = Standing {
            revision,
            is_running: now.is_running
                || (may_be_running && journals::is_being_written(&self.journal)),
            is_own: now.is_running,
            is_asking: now.question.is_some(),
            undos: self.ui.undos.load(Ordering::Relaxed),
        };
        Now { journal: self.journal.to_string_lossy().into_owned(), ..now }
    }

    fn version(&self) -> String {
        let ItemChoice { find, only_failed, .. } = &self.choice;
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        hasher.hash_one((&self.standing, find, only_failed)).to_string()
    }

    fn render(
        &self,
        render: impl FnOnce(Option<&Trace<'_>>, &Controls) -> Result<String, Stop>,
    ) -> Result<String, Stop> {
        let Standing { revision, is_running, is_own, is_asking, .. } = self.standing;
        let mut controls = Controls {
            journal: self.journal.to_string_lossy().into_owned(),
            version: self.version(),
            choice: self.choice.clone(),
            is_running,
            is_own,
            is_asking,
            ..Controls::default()
        };
        let mut sample = match Sample::read(&self.journal, &self.choice) {
            Ok(sample) => sample,
            Err(_) if is_own && revision.is_none_or(|it| it.bytes == 0) => {
                return render(None, &controls);
            }
            Err(stop) => {
                return render(None, &Controls { damage: Some(stop.to_string()), ..controls });
            }
        };
        if is_own {
            // It may be that of the try which is being resumed.
            sample.recording.outcome = None;
        } else if !is_running {
            let (recording, undo) = (&sample.recording, Undo::of_run(&sample.recording.header.id));
            (controls.undoable, controls.was_undone) = (undo.changed_files(), undo.was_used());
            controls.can_resume = !recording.is_finished()
                && !recording.header.has_earlier_rules()
                && !controls.was_undone;
            let question = journals::open_question(&sample).filter(|_| controls.can_resume);
            controls.question = question.map(|(_, asked)| asked);
        }
        render(Some(&trace_of(&sample, is_running)), &controls)
    }
}
