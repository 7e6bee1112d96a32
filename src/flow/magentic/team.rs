//! The state of a Magentic run, and the manager's conversation.

use std::collections::BTreeMap;

use serde_json::json;

use super::facts::{Facts, Shown};
use super::ledger;
use super::speak::Member;
use crate::flow::Halt;
use crate::flow::budget::Spending;
use crate::flow::model::{Ask, Wants};
use crate::flow::run::Run;
use crate::flow::thread::Thread;
use crate::flow::tools::ToolUse;
use crate::host::{Event, Ledger, Purpose, Stop};
use crate::model::{Entry, Priority, Reply};
use crate::workflow::{Agent, Magentic, Prompt, TemplateContext};

pub(super) struct Team<'r, 'a> {
    pub run: &'r mut Run<'a>,
    pub settings: &'a Magentic,
    pub manager: &'a Agent,
    pub facts: Facts<'a>,
    pub fact_sheet: Option<String>,
    pub plan: Option<String>,
    pub ledger: Option<Ledger>,
    pub count: Count,
    /// Cleared at a reset, unlike all of the above.
    pub history: History<'a>,
    /// Ledgers only worked without their schema.
    pub schema_garbles: bool,
    /// Asking an agent in words to call its tool has failed.
    pub words_failed: bool,
}

#[derive(Default)]
pub(super) struct Count {
    pub round: u64,
    pub stalls: u64,
    pub resets: u64,
    pub rounds_since_new_fact: u64,
    facts_at_round_start: u64,
}

#[derive(Default)]
pub(super) struct History<'a> {
    pub manager: Thread,
    pub shown_to_manager: Shown,
    /// Where the manager was told what the ledger's fields mean.
    pub explanation: Option<usize>,
    /// Where the newest reply stands in the manager's thread.
    pub newest_reply: Option<usize>,
    /// Each speaker's reply, as it is relayed.
    pub replies: Vec<String>,
    pub members: BTreeMap<&'a str, Member>,
    pub tool_uses: Vec<ToolUse>,
    /// Counts the turns that brought something new.
    pub news: u64,
    /// The speaker whose last turn brought nothing new.
    pub repeated: Option<&'a str>,
}

impl<'r, 'a> Team<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>, settings: &'a Magentic, manager: &'a Agent) -> Self {
        let members = settings.participants.iter().map(|name| run.speaker(name));
        let team: Vec<_> = members
            .map(|agent| json!({"name": agent.name(), "description": agent.description()}))
            .collect();
        run.names.set("team", team);
        let mut team = Self {
            manager,
            run,
            settings,
            facts: Facts::new(&settings.facts),
            fact_sheet: None,
            plan: None,
            ledger: None,
            count: Count::default(),
            history: History::default(),
            schema_garbles: false,
            words_failed: false,
        };
        team.publish();
        team
    }

    /// Brings what templates see up to date.
    pub fn publish(&mut self) {
        let names = &mut self.run.names;
        self.facts.publish(names);
        names.set("fact_sheet", &self.fact_sheet);
        names.set("plan", &self.plan);
        match &self.ledger {
            Some(ledger) => names.set("ledger", &ledger.fields),
            None => names.set("ledger", ledger::blank(&self.settings.ledger_schema)),
        }
        names.set("round", self.count.round);
        names.set("stalls", self.count.stalls);
        names.set("resets", self.count.resets);
        names.set("rounds_since_new_fact", self.count.rounds_since_new_fact);
    }

    /// False once the rounds are used up.
    pub fn start_round(&mut self) -> bool {
        let of = self.run.workflow.limits.max_rounds;
        if self.count.round >= of {
            return false;
        }
        self.count.round += 1;
        self.count.facts_at_round_start = self.facts.revision();
        self.run.emit(Event::Round { round: self.count.round, of });
        self.publish();
        true
    }

    pub fn finish_round(&mut self) {
        let had_new_fact = self.facts.revision() != self.count.facts_at_round_start;
        self.count.rounds_since_new_fact =
            if had_new_fact { 0 } else { self.count.rounds_since_new_fact + 1 };
        self.publish();
    }

    /// Starts the manager's conversation with the task ledger. What the fact sheet and the plan
    /// add to it is an entry of its own, so that fitting may cut them and never the task.
    pub async fn open(&mut self) -> Result<(), Stop> {
        let bare = TemplateContext::of("fact_sheet", ()).with("plan", ());
        let opening = self.run.prompt(Prompt::TaskLedger, &bare).await?;
        let whole = match self.plan {
            Some(_) => self.run.prompt(Prompt::TaskLedger, &TemplateContext::default()).await?,
            None => opening.clone(),
        };
        let (essential, rest) =
            whole.strip_prefix(&opening).map_or((&*whole, ""), |rest| (&opening, rest));
        self.history.manager.push(Entry::user(essential, Priority::Essential));
        self.history.manager.push(Entry::user(rest.trim(), Priority::Context));
        Ok(())
    }

    pub async fn clear_histories(&mut self) -> Result<(), Stop> {
        self.history = History::default();
        self.open().await
    }

    pub async fn show_facts_to_manager(&mut self) -> Result<(), Stop> {
        let History { manager, shown_to_manager, .. } = &mut self.history;
        self.facts.show(self.run, manager, shown_to_manager, None).await
    }

    /// One call to the manager: its thread, then `passing`, which is not kept.
    pub async fn consult(
        &mut self,
        purpose: Purpose,
        passing: &[Entry],
        wants: Wants,
    ) -> Result<Reply, Halt> {
        let mut entries = self.run.context(self.manager, &self.history.manager).await?.entries;
        entries.extend_from_slice(passing);
        self.run
            .call_model(Ask {
                agent: self.manager,
                purpose,
                spending: Spending::Work,
                entries,
                wants,
            })
            .await
    }
}
