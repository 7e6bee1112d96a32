//! Shows a run as it goes: its progress on stderr, and a chat's answers on stdout.

use std::cell::RefCell;

use tokio_util::sync::CancellationToken;

use super::output;
use super::session::{DisplayFlags, ticking};
use crate::host::{EffectId, Event, Pulse, Stop, Watcher};
use crate::live::Person;
use crate::report::{Progress, answer_text};
use crate::run::{Audience, Finished};

pub(super) struct Terminal {
    pub progress: Progress,
    /// In a chat with one agent, a turn's input is what was just typed, and its reply is the answer.
    pub hides_turns: bool,
    prints_answers: bool,
    interrupt: CancellationToken,
    /// Why an answer could not be written.
    failure: RefCell<Option<Stop>>,
}

impl Terminal {
    pub fn new(display: DisplayFlags, interrupt: &CancellationToken) -> Self {
        Self {
            progress: display.progress(),
            hides_turns: false,
            prints_answers: !display.json,
            interrupt: interrupt.child_token(),
            failure: RefCell::default(),
        }
    }

    pub fn audience(&self, person: Person) -> Audience<'_> {
        Audience { person, watcher: self, interrupt: self.interrupt.clone() }
    }

    /// Waits for a run. It fails if one of its answers could not be written.
    pub async fn watch(
        &self,
        run: impl Future<Output = Result<Finished, Stop>>,
    ) -> Result<Finished, Stop> {
        let mut finished = ticking(|| self.progress.tick(), run).await?;
        if let Some(stop) = self.failure.take() {
            finished.outcome = finished.outcome.stopped(stop);
        }
        Ok(finished)
    }
}

impl Watcher for Terminal {
    fn event(&self, scope: &str, event: &Event) {
        let is_turn = scope.is_empty() && matches!(event, Event::Turn { .. } | Event::Said { .. });
        if !(is_turn && self.hides_turns) {
            self.progress.event(scope, event);
        }
        if let Event::Answered { answer } = event
            && self.prints_answers
            && let Err(stop) = output::print(&answer_text(answer))
        {
            self.failure.replace(Some(stop));
            self.interrupt.cancel();
        }
    }

    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>) {
        self.progress.pulse(id, pulse);
    }
}
