//! The calls that runner makes by itself, since their arguments are known, and they only read or were ordered.

use std::cell::LazyCell;
use std::cmp::Reverse;

use serde_json::{Map, Value};

use super::state::{Turn, TurnRole};
use crate::flow::checks::claims::Claim;
use crate::flow::checks::{Problem, Verdict};
use crate::flow::run::Quotable;
use crate::flow::tools::{OwnedTool, ToolUse, passages_of};
use crate::text::denial::pleads_ignorance;
use crate::text::hosts::urls_in;
use crate::text::questions::{
    asks_for_a_count, asks_for_a_total, asks_for_some, asks_what_mounted_up, extreme_asked_for,
    files_named, is_of_the_askers_own, question_in, thing_to_remember,
};
use crate::text::records::{List, Records};
use crate::text::terms::{shared, stems};
use crate::workflow::{BuiltInTool, FileOperation, Grounding, MemoryOperation};

pub(super) struct OwedCall<'t, 'a> {
    pub owned: &'t OwnedTool<'a>,
    pub args: Map<String, Value>,
    pub why: &'static str,
}

impl<'a> Turn<'a, '_> {
    pub(super) fn owed_call(&self, verdict: &Verdict) -> Option<OwedCall<'_, 'a>> {
        // The last round is the model's.
        if self.left.tool_rounds <= 1 {
            return None;
        }
        let leads = self.leads.iter().filter_map(|lead| {
            let owned = self.tools.iter().find(|owned| owned.tool.key == lead.tool)?;
            let args = lead.sure_arguments(&owned.tool)?;
            Some(OwedCall { owned, args, why: "a result leads to it, and it only reads" })
        });
        let is_checked_answerer = self.role == TurnRole::Answerer
            && self.agent.grounding.is_none_or(|grounding| grounding >= Grounding::Check);
        let tools = self.tools.iter().filter(|it| is_checked_answerer && !it.tool.needs_approval());
        let others = tools.flat_map(|owned| match owned.tool.built_in() {
            Some(BuiltInTool::Search { .. }) => Vec::from_iter(self.search_owed(owned, verdict)),
            Some(BuiltInTool::Files { operation: FileOperation::Read, .. }) => {
                self.reads_owed(owned)
            }
            Some(BuiltInTool::Memory { operation: MemoryOperation::Remember, .. }) => {
                Vec::from_iter(self.memory_owed(owned))
            }
            _ => Vec::new(),
        });
        leads.chain(others).find(|OwedCall { owned, args, .. }| {
            !self.dead_ends.iter().any(|(tool, tried)| *tool == owned.tool.key && tried == args)
        })
    }

    /// An agent does not go on guessing, or give up, before it has searched its documents.
    fn search_owed<'t>(
        &self,
        owned: &'t OwnedTool<'a>,
        verdict: &Verdict,
    ) -> Option<OwedCall<'t, 'a>> {
        let request = self.request_text();
        let is_a_guess = self.uses.is_empty()
            && self.follow_ups.next_call.is_some()
            && is_of_the_askers_own(request)
            && !verdict.claims.iter().any(Claim::rests_on_a_result);
        let is_lost = verdict.problems.iter().any(|it| matches!(it, Problem::StillNeeded(_)))
            || self.uses.last().is_some_and(|used| used.result.is_err())
            || self.reply().is_some_and(|reply| pleads_ignorance(&reply.text) || is_a_guess);
        let is_untried = self.uses.iter().all(|used| used.tool != owned.tool.key);
        // A URL says where to look.
        let is_owed = is_lost && is_untried && urls_in(request).next().is_none();
        let args =
            Map::from_iter([("query".into(), question_in(request).filter(|_| is_owed)?.into())]);
        Some(OwedCall { owned, args, why: "it lacks the answer, and has not searched" })
    }

    /// A small model would count or pick from the few rows that a search shows, or write a script
    /// that adds up the wrong thing.
    fn reads_owed<'t>(&self, owned: &'t OwnedTool<'a>) -> Vec<OwedCall<'t, 'a>> {
        let request = self.request_text();
        let is_a_sum = asks_for_a_count(request) || asks_for_a_total(request);
        let is_a_choice = question_in(request).is_some_and(|question| asks_for_some(&question));
        let is_of_many_rows =
            is_a_choice || extreme_asked_for(request).is_some() || asks_what_mounted_up(request);
        let is_wanted = |text: &str| match Records::of(text) {
            Some(records) => is_a_sum || (is_of_many_rows && !records.lists.is_empty()),
            None => is_a_sum && List::of_lines(text).is_some(),
        };
        let is_unread = |path: &String| {
            !self.uses.iter().any(|used| used.tool == owned.tool.key && used.args["path"] == **path)
        };
        let search = self.uses.iter().find(|used| self.is_search(used));
        let mut passages = Vec::from_iter(search.into_iter().flat_map(passages_of));
        // A note about a table may come before it. But "how many" and "which" are asked of notes too.
        let takes_a_table = asks_for_a_total(request) || extreme_asked_for(request).is_some();
        let is_a_table = |text: &str| Records::of(text).is_some_and(|it| !it.lists.is_empty());
        let asked = LazyCell::new(|| stems(request));
        let header_of = |text: &str| stems(text.lines().next().unwrap_or_default());
        let names_a_column = |text: &str| !header_of(text).is_disjoint(&asked);
        let is_meant = |text: &str| takes_a_table || (is_a_choice && names_a_column(text));
        if takes_a_table {
            // A search may rank a table first for one of its cells.
            let subject = |it: &Quotable| {
                format!("{} {}", it.place, it.text.lines().next().unwrap_or_default())
            };
            passages.sort_by_cached_key(|it| Reverse(shared(&asked, &stems(&subject(it)))));
        }
        let mut passages = passages.into_iter();
        let best = passages.next().filter(|it| is_wanted(&it.text));
        let found = best.or_else(|| passages.find(|it| is_a_table(&it.text) && is_meant(&it.text)));
        let found = found.map(|it| it.document().to_owned());
        let named = if is_a_sum { files_named(request) } else { Vec::new() };
        let paths = named.into_iter().chain(found).filter(is_unread);
        let call = |path: String| OwedCall {
            owned,
            args: Map::from_iter([("path".into(), path.into())]),
            why: "the question takes the whole file",
        };
        paths.map(call).collect()
    }

    /// A small model would reword it, and drop the number that was the point.
    fn memory_owed<'t>(&self, owned: &'t OwnedTool<'a>) -> Option<OwedCall<'t, 'a>> {
        let text = thing_to_remember(self.request_text()).filter(|_| self.uses.is_empty())?;
        let args = Map::from_iter([("text".into(), text.into())]);
        Some(OwedCall { owned, args, why: "the task says what to remember" })
    }

    pub(super) fn is_search(&self, used: &ToolUse) -> bool {
        let owned = self.tools.iter().find(|owned| owned.tool.key == used.tool);
        matches!(owned.and_then(|owned| owned.tool.built_in()), Some(BuiltInTool::Search { .. }))
    }
}
