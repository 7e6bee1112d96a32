//! Wires one run: a loaded workflow, a journal around the live host, and the flow.

mod files;
mod prepare;

use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use crate::flow;
use crate::host::{Outcome, Stop, Watcher};
use crate::journal::{Journal, Matching, Recording, Writer, workflow_path_for};
use crate::live::{Live, Person};
pub(crate) use files::read_stdin;
pub(crate) use prepare::{Given, Prepared};

const RUNS_FOLDER: &str = ".runner/runs";

/// Who is around a run.
pub(crate) struct Audience<'a> {
    pub person: Person,
    pub watcher: &'a dyn Watcher,
    pub interrupt: CancellationToken,
}

pub(crate) struct Finished {
    pub outcome: Outcome,
    /// The journal that was written, or else the one that was read.
    pub journal: Option<PathBuf>,
}

impl From<Stop> for Finished {
    fn from(stop: Stop) -> Self {
        Self { outcome: Outcome::default().stopped(stop), journal: None }
    }
}

impl Prepared {
    /// Runs live, recording to `journal` or to a new file under `.runner/runs`.
    pub async fn record(
        &self,
        journal: Option<&Path>,
        audience: Audience<'_>,
    ) -> Result<Finished, Stop> {
        let path = journal.map_or_else(|| self.fresh_journal_path(), Path::to_owned);
        Ok(self.run(None, Some(self.writer(&path)?), audience).await)
    }

    pub async fn replay(
        &self,
        recording: &Recording,
        matching: Matching,
        audience: Audience<'_>,
    ) -> Finished {
        let finished = self.run(Some((recording, matching)), None, audience).await;
        Finished { journal: Some(recording.path.clone()), ..finished }
    }

    async fn run(
        &self,
        past: Option<(&Recording, Matching)>,
        writer: Option<Writer>,
        audience: Audience<'_>,
    ) -> Finished {
        let live =
            Live::new(self.vault.clone(), audience.person, audience.watcher, audience.interrupt);
        let journal = Journal::new(&live, past, writer);
        let outcome =
            flow::run(&journal, &self.workflow, self.header.task.as_deref(), &self.inputs).await;
        let (outcome, journal) = journal.finish(outcome);
        Finished { outcome, journal }
    }

    fn writer(&self, path: &Path) -> Result<Writer, Stop> {
        if path
            .canonicalize()
            .is_ok_and(|path| self.path.canonicalize().is_ok_and(|own| own == path))
        {
            return Err(Stop::Invalid(
                "the journal would overwrite the workflow; name another file".into(),
            ));
        }
        let mut header = self.header.clone();
        header.workflow = workflow_path_for(&self.path, path);
        Writer::create(path, &header)
    }

    fn fresh_journal_path(&self) -> PathBuf {
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let (time, tag) = (jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), rand::random::<u32>());
        Path::new(RUNS_FOLDER).join(format!("{name}-{time}-{tag:08x}.jsonl"))
    }
}
