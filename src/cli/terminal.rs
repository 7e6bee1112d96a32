//! Shows a run as it goes: its progress on stderr, and a chat's answers on stdout.

use std::cell::{Cell, RefCell};

use tokio_util::sync::CancellationToken;

use super::flags::DisplayFlags;
use super::items::ItemsFile;
use super::output;
use super::session::ticking;
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::live::Person;
use crate::report::{Progress, answer_text};
use crate::run::{Audience, Finished, Prepared};

pub(super) struct Terminal<'a> {
    pub progress: Progress,
    is_chat: Cell<bool>,
    /// In a chat with one agent, a turn's input is what was just typed.
    hides_turns: Cell<bool>,
    /// In a chat, an agent's reply is shown only once it is clear that it is not the answer.
    held_reply: RefCell<Option<(String, Event)>>,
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
            is_chat: Cell::default(),
            hides_turns: Cell::default(),
            held_reply: RefCell::default(),
            prints_answers: !display.json,
            items: None,
            interrupt: interrupt.child_token(),
            failure: RefCell::default(),
        }
    }

    pub fn with_items(self, items: Option<ItemsFile<'a>>) -> Self {
        Self { items, ..self }
    }

    /// Suits the display to the run that is about to start.
    pub fn follow(&self, prepared: &Prepared) {
        self.is_chat.set(prepared.is_chat());
        self.hides_turns.set(prepared.is_chat() && prepared.is_one_agent());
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

    fn show(&self, scope: &str, event: &Event) {
        match event {
            Event::Answered { .. } => drop(self.held_reply.take()),
            Event::Turn { .. } if scope.is_empty() && self.hides_turns.get() => return,
            // These come between a last reply and its answer.
            Event::Warning { .. }
            | Event::TurnFailed { .. }
            | Event::StateSet { .. }
            | Event::StateAppended { .. }
            | Event::StepSkipped { .. } => {}
            _ => self.show_held_reply(),
        }
        if self.is_chat.get() && matches!(event, Event::Said { .. }) {
            self.held_reply.replace(Some((scope.to_owned(), event.clone())));
        } else {
            self.progress.event(scope, event);
        }
    }

    fn show_held_reply(&self) {
        if let Some((scope, event)) = self.held_reply.take() {
            self.progress.event(&scope, &event);
        }
    }
}

impl Watcher for Terminal<'_> {
    fn event(&self, scope: &str, event: &Event) {
        self.show(scope, event);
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
        if matches!(pulse, Pulse::Asking(_)) {
            self.show_held_reply();
        }
        self.progress.pulse(id, pulse);
    }
}
