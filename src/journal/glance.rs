//! What the two ends of a journal say, for a list of runs. Its middle is never read.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::format::{Header, Line};
use super::paths::find_workflow;
use super::store::{Ends, store_of};
use crate::host::{Event, Outcome, Stop};

pub(crate) struct Glance {
    pub path: PathBuf,
    pub header: Header,
    pub task: String,
    /// `None` if the run was killed, or is still going.
    pub outcome: Option<Outcome>,
    #[cfg_attr(not(feature = "a2a"), allow(dead_code))]
    pub written: SystemTime,
}

impl Glance {
    /// `None` if there is no journal at `path`.
    pub fn at(path: &Path) -> Result<Option<Self>, Stop> {
        Ok(store_of(path)?.ends(path)?.and_then(|ends| Self::of(path, ends)))
    }

    fn of(path: &Path, Ends { first, last, written }: Ends) -> Option<Self> {
        let (header, early) = first.split_first()?;
        let header: Header =
            serde_json::from_str(str::from_utf8(header).ok()?.trim_start_matches('\u{feff}'))
                .ok()?;
        let started = |line: &Vec<u8>| match serde_json::from_slice(line) {
            Ok(Line::Event { event: Event::Started { task, .. }, .. }) => Some(task),
            _ => None,
        };
        let task = header.task.clone().or_else(|| early.iter().find_map(started));
        let outcome = match serde_json::from_slice(&last) {
            Ok(Line::Outcome(outcome)) => Some(*outcome),
            _ => None,
        };
        Some(Self {
            path: path.to_owned(),
            header,
            task: task.unwrap_or_default(),
            outcome,
            written,
        })
    }

    pub fn is_run_of(&self, workflow: &Path) -> bool {
        let own = find_workflow(&self.header.workflow, &self.path);
        own.is_some_and(|own| same_file::is_same_file(own, workflow).unwrap_or(false))
    }
}
