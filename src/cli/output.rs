//! The end of a command: the answer on stdout, all else on stderr, and the exit code.

use std::io::{self, IsTerminal, Write};

use console::style;

use super::session::Display;
use crate::host::Stop;
use crate::report::{answer_text, closing_line, harmless, json_summary};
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

pub(super) fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", style(harmless(text)).for_stderr().dim());
}

/// Reports `stop`, and gives its exit code.
pub(super) fn fail(stop: &Stop) -> u8 {
    let message = stop.to_string();
    let message = harmless(message.strip_prefix("error: ").unwrap_or(&message));
    let _ = writeln!(io::stderr(), "{} {message}", style("error:").for_stderr().red().bold());
    stop.status().exit_code()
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

pub(super) fn conclude(finished: Result<Finished, Stop>, display: Display) -> u8 {
    let Finished { outcome, journal } = finished.unwrap_or_else(Finished::from);
    let printed = print(&if display.json {
        format!("{}\n", json_summary(&outcome, journal.as_deref()))
    } else {
        answer_text(&outcome.answer)
    });
    if let Some(stop) = &outcome.stop {
        fail(stop);
        match stop {
            Stop::Waiting(question) => {
                note(&format!("{question}\nanswer with --reply TEXT, or approve with --yes"))
            }
            Stop::Diverged(_) => note("if the change is meant, record the run again with --record"),
            _ => {}
        }
    }
    if let Some(journal) = journal.filter(|_| !display.quiet || outcome.stop.is_some()) {
        note(&format!("\n{}\njournal: {}", closing_line(&outcome), journal.display()));
    }
    printed.map_or_else(|stop| fail(&stop), |()| outcome.status.exit_code())
}
