//! Stderr: lines that stay and, on a terminal, a region beneath them that is redrawn.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};

/// How long a log that is not a terminal may stay silent.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub(crate) struct Screen {
    /// Present while there is something in it.
    region: Option<ProgressBar>,
    last_line: Instant,
}

impl Screen {
    pub fn new() -> Self {
        Self { region: None, last_line: Instant::now() }
    }

    /// Shows what is under way: as `rows` for a width on a terminal, else now and then as `line`.
    pub fn refresh(
        &mut self,
        rows: impl FnOnce(usize) -> Vec<String>,
        line: impl FnOnce() -> Option<String>,
    ) {
        let terminal = Term::stderr();
        if terminal.is_term() && !console::is_dumb() {
            self.redraw(&rows(terminal.size().1.into()));
        } else if self.last_line.elapsed() > HEARTBEAT
            && let Some(line) = line()
        {
            self.print(&format!("  … {line}"));
        }
    }

    fn redraw(&mut self, rows: &[String]) {
        if rows.is_empty() {
            return self.clear();
        }
        let style = || {
            ProgressStyle::with_template("{msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner())
        };
        self.region
            .get_or_insert_with(|| ProgressBar::new_spinner().with_style(style()))
            .set_message(rows.join("\n"));
    }

    pub fn clear(&mut self) {
        if let Some(region) = self.region.take() {
            region.finish_and_clear();
        }
    }

    /// A closed stderr must not end a run, so a failed write is ignored.
    pub fn print(&mut self, text: &str) {
        let write = || _ = io::stderr().write_all(format!("{text}\n").as_bytes());
        self.region.as_ref().map_or_else(write, |region| region.suspend(write));
        self.last_line = Instant::now();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.clear();
    }
}
