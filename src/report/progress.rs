//! Progress on stderr: a log of events and, on a terminal, a live status beneath it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};

use super::lines::{describe, indented, paint};
use super::status::Status;
use super::text::{duration, one_line};
use crate::host::{EffectId, Event, Pulse, Question, Watcher};

/// How long a log that is not a terminal may stay silent.
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Verbosity {
    /// Warnings and questions only.
    Quiet,
    Normal,
    Verbose,
}

pub(crate) struct Progress {
    verbosity: Verbosity,
    screen: RefCell<Screen>,
}

struct Screen {
    status: Status,
    /// The redrawn region, while there is something in it.
    region: Option<ProgressBar>,
    last_line: Instant,
    last_plan: String,
    /// The open question, and the lines held back until it is answered.
    asking: Option<(EffectId, Vec<String>)>,
}

impl Progress {
    pub fn new(verbosity: Verbosity) -> Self {
        let (status, last_plan) = Default::default();
        let screen =
            Screen { status, region: None, last_line: Instant::now(), last_plan, asking: None };
        Self { verbosity, screen: RefCell::new(screen) }
    }

    /// To be called about ten times a second while a run waits.
    pub fn tick(&self) {
        let (terminal, mut screen) = (Term::stderr(), self.screen.borrow_mut());
        if self.verbosity == Verbosity::Quiet || screen.asking.is_some() {
            return;
        }
        if terminal.is_term() && !console::is_dumb() {
            screen.redraw(terminal.size().1.into());
        } else if let Some(headline) =
            screen.status.headline().filter(|_| screen.last_line.elapsed() > HEARTBEAT)
        {
            screen.print(format!("  … {headline}"));
        }
    }
}

impl Screen {
    fn redraw(&mut self, width: usize) {
        let rows = self.status.draw(width);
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

    fn clear(&mut self) {
        if let Some(region) = self.region.take() {
            region.finish_and_clear();
        }
    }

    /// A closed stderr must not end a run, so a failed write is ignored.
    fn print(&mut self, mut text: String) {
        if let Some((_, held)) = &mut self.asking {
            return held.push(text);
        }
        text.push('\n');
        let write = || _ = io::stderr().write_all(text.as_bytes());
        self.region.as_ref().map_or_else(write, |region| region.suspend(write));
        self.last_line = Instant::now();
    }

    fn ask(&mut self, id: &EffectId, question: &Question) {
        self.clear();
        let (text, hint) = match question {
            Question::Plan { text } => (
                text.strip_prefix(&self.last_plan).unwrap_or(text),
                "Press Enter to approve the plan, or type what to change",
            ),
        };
        let text = if text.trim().is_empty() {
            String::new()
        } else {
            format!("\n{}\n", indented(text.trim(), true))
        };
        let _ = write!(io::stderr(), "{text}\n{} ", paint("bold", &format!("{hint}:")));
        self.asking = Some((id.clone(), Vec::new()));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Watcher for Progress {
    fn event(&self, _scope: &str, event: &Event) {
        if self.verbosity == Verbosity::Quiet
            && !matches!(event, Event::Warning { .. } | Event::LedgerTrace { .. })
        {
            return;
        }
        let mut screen = self.screen.borrow_mut();
        if let Event::Plan { text } = event {
            screen.last_plan.clone_from(text);
        }
        if let Some(text) = describe(event, self.verbosity == Verbosity::Verbose) {
            screen.print(text);
        }
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        let mut screen = self.screen.borrow_mut();
        screen.status.update(id, &pulse);
        match pulse {
            Pulse::Retrying { why, wait } if self.verbosity > Verbosity::Quiet => {
                let wait = duration(u64::try_from(wait.as_millis()).unwrap_or(u64::MAX));
                screen.print(format!(
                    "  {} {}",
                    paint("yellow", &format!("retrying in {wait}:")),
                    one_line(why, 200)
                ));
            }
            Pulse::Asking(question) => screen.ask(id, question),
            Pulse::Ended => {
                if screen.status.draw(0).is_empty() {
                    screen.clear();
                }
                let held = screen.asking.take_if(|(asker, _)| asker == id).map(|(_, held)| held);
                held.into_iter().flatten().for_each(|text| screen.print(text));
            }
            _ => {}
        }
    }
}
