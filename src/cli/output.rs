//! The end of a command: the answer on stdout, all else on stderr, and the exit code.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use console::style;

use super::flags::DisplayFlags;
use crate::host::{Outcome, Status, Stop};
use crate::report::{answer_text, closing_line, harmless, json_summary, receipt};
use crate::run::Finished;

/// A reader that went away, as `head` does, is no failure.
pub(super) fn print(text: &str) -> Result<(), Stop> {
    let mut stdout = io::stdout().lock();
    let text = if stdout.is_terminal() { harmless(text) } else { text.into() };
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Stop::Local(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// A run's first few warnings and its stop, each on a new line.
pub(super) fn reasons(outcome: &Outcome) -> String {
    let all =
        outcome.warnings.iter().take(3).cloned().chain(outcome.stop.as_ref().map(Stop::to_string));
    all.map(|reason| format!("\n{reason}")).collect()
}

pub(super) fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", style(harmless(text)).for_stderr().dim());
}

pub(super) const ACCEPTED: &str = "this journal's requests were rewritten by --accept, so no model has seen them; record it again with `runner test --live`";

pub(super) fn warn(message: &str) {
    let _ = writeln!(
        io::stderr(),
        "{} {}",
        style("warning:").for_stderr().yellow().bold(),
        harmless(message)
    );
}

/// Reports `stop`, and gives its exit code.
pub(super) fn fail(stop: &Stop) -> u8 {
    let message = stop.to_string();
    let message = harmless(message.strip_prefix("error: ").unwrap_or(&message));
    let _ = writeln!(io::stderr(), "{} {message}", style("error:").for_stderr().red().bold());
    stop.status().exit_code()
}

pub(super) fn exit_code(result: Result<u8, Stop>) -> u8 {
    result.unwrap_or_else(|stop| fail(&stop))
}

pub(super) fn usage_error(error: &clap::Error) -> u8 {
    let _ = error.print();
    if !error.use_stderr() {
        return 0;
    }
    let finished = Finished::from(Stop::Invalid(error.to_string()));
    if std::env::args_os().any(|argument| argument == "--json") {
        let _ = print(&format!("{}\n", json_summary(&finished.outcome, None)));
    }
    finished.outcome.status.exit_code()
}

pub(super) fn conclude(
    finished: Result<Finished, Stop>,
    display: DisplayFlags,
    is_live: bool,
) -> u8 {
    let Finished { outcome, journal } = finished.unwrap_or_else(Finished::from);
    let printed = print(&if display.json {
        format!("{}\n", json_summary(&outcome, journal.as_deref()))
    } else {
        answer_text(&outcome.answer)
    });
    if let Some(stop) = &outcome.stop {
        fail(stop);
        if let Stop::Waiting(question) = stop {
            note(question);
        }
    }
    if let Some(journal) = journal
        && (!display.quiet || outcome.stop.is_some())
    {
        let lines = [receipt(&outcome), vec![closing_line(&outcome)]].concat();
        note(&format!("\n{}\njournal: {}", lines.join("\n"), journal.display()));
        if is_live && !outcome.changed_files.is_empty() {
            note(&changes(&outcome.changed_files, &journal));
        }
        if let Some(step) = next_step(&outcome, &journal, is_live) {
            note(&step);
        }
    }
    printed.map_or_else(|stop| fail(&stop), |()| outcome.status.exit_code())
}

fn changes(files: &[String], journal: &Path) -> String {
    const MOST_LISTED: usize = 20;
    let listed: String = files.iter().take(MOST_LISTED).map(|file| format!("\n  {file}")).collect();
    let more = match files.len().saturating_sub(MOST_LISTED) {
        0 => String::new(),
        count => format!("\n  and {count} more"),
    };
    let journal = shell_word(&journal.to_string_lossy());
    format!("changed:{listed}{more}\nto put that back: runner undo {journal}")
}

/// What to do about a journal that no longer matches its workflow.
pub(super) fn how_to_update(journal: &str) -> String {
    format!(
        "if the change is meant, pay only for what changed: runner rerun {journal}\n\
         and keep that run: runner rerun last --record {journal}\n\
         or record all of it again: runner test --live {journal}"
    )
}

fn next_step(outcome: &Outcome, journal: &Path, is_live: bool) -> Option<String> {
    let journal = shell_word(&journal.to_string_lossy());
    let Some(stop) = &outcome.stop else {
        return (is_live && outcome.status == Status::Incomplete).then(|| {
            format!("to redo what failed, or go on after an edit: runner rerun {journal}")
        });
    };
    Some(match (stop, is_live) {
        (Stop::Diverged(_), false) => how_to_update(&journal),
        (_, false) => return None,
        (Stop::Diverged(_), true) => {
            format!(
                "the workflow has changed since this run; undo the change, or pay only for what changed: runner rerun {journal}"
            )
        }
        (Stop::TooLong(_), true) => {
            format!("once that is mended, pay only for the rest: runner rerun {journal}")
        }
        (Stop::Waiting(_), true) => {
            format!("to answer: runner resume {journal} --reply TEXT (or --yes, to approve)")
        }
        (_, true) => format!("to go on from here: runner resume {journal}"),
    })
}

/// `text` as one word of a command that the user may paste.
pub(super) fn shell_word(text: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "-_./:".contains(c) || c == std::path::MAIN_SEPARATOR;
    if text.chars().all(is_plain) {
        text.to_owned()
    } else if cfg!(windows) {
        // Both cmd and PowerShell take double quotes, which no file name there can hold.
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
