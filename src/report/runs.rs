//! The list that `runner runs` prints.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::summary::status_words;
use super::table::table;
use super::text::one_line;
use crate::host::Status;

const UNFINISHED: &str = "unfinished";

pub(crate) struct ListedRun {
    pub time: Timestamp,
    pub status: Option<Status>,
    pub workflow: String,
    pub task: String,
    pub journal: PathBuf,
}

pub(crate) fn runs_table(runs: &[ListedRun], zone: &TimeZone) -> String {
    let mut rows = vec![["when", "status", "task", "journal"].map(String::from).to_vec()];
    rows.extend(runs.iter().map(|run| {
        vec![
            run.time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M").to_string(),
            run.status.map_or(UNFINISHED.into(), status_words),
            one_line(&run.task, 32),
            one_line(&run.journal.to_string_lossy(), usize::MAX),
        ]
    }));
    table(&rows, usize::MAX)
}

pub(crate) fn runs_json(runs: &[ListedRun]) -> Value {
    let json = |run: &ListedRun| {
        json!({
            "time": run.time,
            "status": run.status.map_or(json!(UNFINISHED), |status| json!(status)),
            "exit_code": run.status.map(Status::exit_code),
            "workflow": run.workflow,
            "task": run.task,
            "journal": run.journal.to_string_lossy(),
        })
    };
    runs.iter().map(json).collect()
}
