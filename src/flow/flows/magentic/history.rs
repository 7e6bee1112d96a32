//! What has been said in a team since its last reset.

use std::collections::BTreeMap;

use super::shown::Shown;
use crate::flow::context::Thread;
use crate::flow::tools::ToolUse;
use crate::model::{Entry, Priority};
use crate::text::names;

#[derive(Default)]
pub(super) struct History<'a> {
    pub manager: Thread,
    pub shown_to_manager: Shown,
    /// Where the manager was told what the ledger's fields mean.
    pub explanation: Option<usize>,
    /// Each speaker's reply, as it is relayed.
    pub relays: Vec<String>,
    pub members: BTreeMap<&'a str, Member>,
    /// The speaker whose last turn brought nothing new.
    pub repeated: Option<&'a str>,
    /// Where the newest relay stands in the manager's thread.
    newest_relay: Option<usize>,
    /// Each distinct successful call.
    results: Vec<ToolUse>,
    /// Counts the turns that brought something new.
    news: u64,
}

#[derive(Default)]
pub(super) struct Member {
    pub thread: Thread,
    pub shown: Shown,
    /// How many of the relays it has heard.
    pub heard: usize,
    last_turn: Option<LastTurn>,
}

struct LastTurn {
    instruction: String,
    reply: String,
    /// The team's count of news when it ended.
    news: u64,
}

impl<'a> History<'a> {
    /// Tells the manager now, and each participant at its next turn.
    pub fn relay(&mut self, text: String) {
        let position = self.manager.push(Entry::user(&text, Priority::Context));
        if let Some(older) = self.newest_relay.replace(position) {
            self.manager.set_priority(older, Priority::Old);
        }
        self.relays.push(text);
    }

    /// A turn is a repeat if no tool told anything new, and either the reply is the same, or the
    /// instruction is and nobody has added anything since.
    pub fn end_turn(
        &mut self,
        speaker: &'a str,
        mut member: Member,
        instruction: &str,
        reply: &str,
        uses: &[ToolUse],
    ) {
        let known = self.results.len();
        for used in uses.iter().filter(|used| used.result.is_ok()) {
            if !self.results.contains(used) {
                self.results.push(used.clone());
            }
        }
        let (instruction, reply) = (names::fold(instruction), names::fold(reply));
        let is_same = |last: &LastTurn| {
            last.reply == reply || (last.instruction == instruction && last.news == self.news)
        };
        // A manager may send for the same results again and again, each time in other words.
        let has_fetched_again = !uses.is_empty() && uses.iter().all(|used| used.result.is_ok());
        let is_repeat = self.results.len() == known
            && member.last_turn.as_ref().is_some_and(|last| has_fetched_again || is_same(last));
        self.news += u64::from(!is_repeat);
        self.repeated = is_repeat.then_some(speaker);
        member.last_turn = Some(LastTurn { instruction, reply, news: self.news });
        member.heard = self.relays.len();
        self.members.insert(speaker, member);
    }
}
