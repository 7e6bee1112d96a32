//! What the two ends of a journal say, for a list of runs. Its middle is never read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::format::{Header, Line};
use super::paths::find_workflow;
use crate::host::{Event, Outcome};

/// Only what the task's own template asks for comes before the start.
const LINES_BEFORE_START: usize = 8;

pub(crate) struct Glance {
    pub path: PathBuf,
    pub header: Header,
    pub task: String,
    /// `None` if the run was killed, or is still going.
    pub outcome: Option<Outcome>,
}

impl Glance {
    /// `None` if there is no journal at `path`.
    pub fn at(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        let mut lines = BufReader::new(&file).lines().map_while(Result::ok);
        let header: Header =
            serde_json::from_str(lines.next()?.trim_start_matches('\u{feff}')).ok()?;
        let started = |line: String| match serde_json::from_str(&line) {
            Ok(Line::Event { event: Event::Started { task, .. }, .. }) => Some(task),
            _ => None,
        };
        let task = header.task.clone().or_else(|| lines.take(LINES_BEFORE_START).find_map(started));
        let outcome = match serde_json::from_slice(&last_line(&file).ok()?) {
            Ok(Line::Outcome(outcome)) => Some(*outcome),
            _ => None,
        };
        Some(Self { path: path.to_owned(), header, task: task.unwrap_or_default(), outcome })
    }

    pub fn is_run_of(&self, workflow: &Path) -> bool {
        let own = find_workflow(&self.header.workflow, &self.path);
        own.is_some_and(|own| same_file::is_same_file(own, workflow).unwrap_or(false))
    }
}

fn last_line(mut file: &File) -> io::Result<Vec<u8>> {
    let (length, mut reach) = (file.metadata()?.len(), 1 << 16);
    loop {
        let start = file.seek(SeekFrom::Start(length.saturating_sub(reach)))?;
        let mut end = Vec::new();
        file.read_to_end(&mut end)?;
        match end.trim_ascii_end().iter().rposition(|byte| *byte == b'\n') {
            Some(newline) => return Ok(end.split_off(newline)),
            None if start == 0 => return Ok(end),
            None => reach *= 4,
        }
    }
}
