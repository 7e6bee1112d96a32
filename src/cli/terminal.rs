//! Shows a run as it goes: its progress on stderr, and a chat's answers on stdout.

use std::cell::RefCell;

use tokio_util::sync::CancellationToken;

use super::items::ItemsFile;
use super::output;
use super::session::{DisplayFlags, ticking};
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::live::Person;
use crate::report::{Progress, answer_text};
use crate::run::{Audience, Finished};

pub(super) struct Terminal<'a> {
    pub progress: Progress,
    /// In a chat with one agent, a turn's input is what was just typed, and its reply is the answer.
    pub hides_turns: bool,
    prints_answers: bool,
    items: Option<ItemsFile<'a>>,
    interrupt: CancellationToken,
    /// Why an answer or an item could not be written.
    failure: RefCell<Option<Stop>>,
}

impl<'a> Terminal<'a> {
    pub fn new(display: DisplayFlags, interrupt: &CancellationToken) -> Self {
        Self {
            progress: display.progress(),
            hides_turns: false,
            prints_answers: !display.json,
            items: None,
            interrupt: interrupt.child_token(),
            failure: RefCell::default(),
        }
    }

    pub fn with_items(self, items: Option<ItemsFile<'a>>) -> Self {
        Self { items, ..self }
    }

    pub fn audience(&self, person: Person) -> Audience<'_> {
        Audience { person, watcher: self, interrupt: self.interrupt.clone() }
    }

    /// Waits for a run. It fails if one of its answers could not be written.
    pub async fn watch(
        &self,
        run: impl Future<Output = Result<Finished, Stop>>,
    ) -> Result<Finished, Stop> {
        self.items.as_ref().map_or(Ok(()), ItemsFile::open)?;
        let mut finished = ticking(|| self.progress.tick(), run).await?;
        if let Some(stop) = self.failure.take() {
            finished.outcome = finished.outcome.stopped(stop);
        }
        if finished.outcome.stop.is_none() && self.items.as_ref().is_some_and(ItemsFile::is_empty) {
            output::warn("this run had no item of a batch, so the --items file is empty");
        }
        Ok(finished)
    }
}

impl Watcher for Terminal<'_> {
    fn event(&self, scope: &str, event: &Event) {
        let is_turn = scope.is_empty() && matches!(event, Event::Turn { .. } | Event::Said { .. });
        if !(is_turn && self.hides_turns) {
            self.progress.event(scope, event);
        }
        let written = match (event, &self.items) {
            (Event::Answered { answer }, _) if self.prints_answers => {
                output::print(&answer_text(answer))
            }
            (Event::ItemEnded(item), Some(items)) => items.add(item),
            _ => Ok(()),
        };
        if let Err(stop) = written {
            self.failure.replace(Some(stop));
            self.interrupt.cancel();
        }
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.progress.pulse(id, pulse);
    }
}
