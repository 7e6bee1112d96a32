//! Descendants that have left their process group, as `timeout` and shells with job control do.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

struct ProcessStatus {
    id: i32,
    parent: i32,
    session: i32,
}

/// Ends every process in the session that `leader` started, and all that those have started.
pub(super) fn end_session(leader: u32) {
    for id in in_session(leader) {
        let _ = kill(Pid::from_raw(id), Signal::SIGKILL);
    }
}

/// Those processes, each before its children.
pub(super) fn in_session(leader: u32) -> Vec<i32> {
    let mut found = Vec::new();
    let mut others: Vec<ProcessStatus> = all().collect();
    let mut unvisited: Vec<ProcessStatus> =
        others.extract_if(.., |process| process.session.unsigned_abs() == leader).collect();
    while let Some(ProcessStatus { id, .. }) = unvisited.pop() {
        unvisited.extend(others.extract_if(.., |process| process.parent == id));
        found.push(id);
    }
    found
}

/// Ends each session that a child of this process leads.
pub(super) fn end_children() {
    for child in all().filter(|process| process.parent.unsigned_abs() == std::process::id()) {
        end_session(child.id.unsigned_abs());
    }
}

fn all() -> impl Iterator<Item = ProcessStatus> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?))
}

/// The line is `id (name) state parent group session …`, and the name may hold anything.
fn read(id: i32) -> Option<ProcessStatus> {
    let line = String::from_utf8_lossy(&fs::read(format!("/proc/{id}/stat")).ok()?).into_owned();
    let mut fields = line.rsplit_once(") ")?.1.split(' ');
    Some(ProcessStatus {
        id,
        parent: fields.nth(1)?.parse().ok()?,
        session: fields.nth(1)?.parse().ok()?,
    })
}
