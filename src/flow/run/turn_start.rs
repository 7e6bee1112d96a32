//! Where a turn began, so that its calls can be named if it fails.

use super::Run;
use crate::host::Event;

pub(in crate::flow) struct TurnStart<'a> {
    agent: &'a str,
    chats: u64,
    shortfalls: u64,
    repeated_failures: u64,
}

impl<'a> TurnStart<'a> {
    pub fn new(run: &Run<'_>, agent: &'a str) -> Self {
        Self {
            agent,
            chats: run.effects.chats_of(agent),
            shortfalls: run.findings.shortfalls(),
            repeated_failures: run.findings.repeated_failures,
        }
    }

    pub fn has_fallen_short(&self, run: &Run<'_>) -> bool {
        run.findings.shortfalls() > self.shortfalls
    }

    /// Has a rerun make the model calls again, if the turn failed by the model's own doing. If a
    /// limit, a window or a server got in its way, the rerun goes on from them.
    pub fn judge_replies(&self, run: &Run<'_>, is_at_fault: bool) {
        let repeated_failures = run.findings.repeated_failures - self.repeated_failures;
        let was_hindered = run.findings.shortfalls() - self.shortfalls > repeated_failures;
        if (is_at_fault || repeated_failures > 0) && !was_hindered {
            let calls = run.effects.chat_ids(self.agent, self.chats);
            run.effects.emit(Event::TurnFailed { calls });
        }
    }
}
