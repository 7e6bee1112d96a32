//! Where a turn began, so that its calls can be named if it fails.

use super::{Run, Scope};
use crate::flow::behaviour::Change;
use crate::host::Event;

pub(in crate::flow) struct TurnStart<'a> {
    agent: &'a str,
    chats: u64,
    shortfalls: u64,
}

impl<'a> TurnStart<'a> {
    pub fn new(run: &Run<'_>, agent: &'a str) -> Self {
        Self { agent, chats: run.effects.chats_of(agent), shortfalls: run.findings.shortfalls() }
    }

    /// Whether a limit, a window or a server has got in the turn's way.
    pub fn was_hindered(&self, run: &Run<'_>) -> bool {
        run.findings.shortfalls() > self.shortfalls
    }

    /// The replies of a turn that was hindered are not to blame, and a rerun goes on from them.
    pub fn blame_replies(&self, run: &Run<'_>, scope: &Scope<'_>) {
        if scope.has(Change::FailedTurnEvent) && !self.was_hindered(run) {
            let calls = run.effects.chat_ids(self.agent, self.chats);
            run.effects.emit(Event::TurnFailed { calls });
        }
    }
}
