//! What a turn carries from step to step, and what `judge` and `decide` are shown of it.

use serde_json::{Map, Value};

use super::decide::{FactSought, ReplyState, Situation, Tools, TriesLeft};
use crate::flow::checks::facts::Facts;
use crate::flow::checks::leads::{self, Lead};
use crate::flow::checks::{Evidence, FollowUp, FollowUps, Problem, Review, Verdict};
use crate::flow::context::{Thread, assemble_input, fact_rules};
use crate::flow::model::Lineup;
use crate::flow::run::{Run, Scope, Sources};
use crate::flow::tools::{self, FailureKind, OwnedTool, ToolUse};
use crate::host::Stop;
use crate::model::{Entry, Priority, Reply};
use crate::template::TemplateContext;
use crate::workflow::{Agent, FactRule, Grounding, Prompt, ToolCalls};

pub(super) const WAYS_TO_FACT: u8 = 2;
/// Enough for each field of a wide schema.
const FOLLOW_UPS: u8 = 64;

/// Whose reply this is, which decides how it is checked, and what happens when the budget runs low.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::flow) enum TurnRole {
    /// Someone else will answer: a limit is passed on.
    Participant,
    /// This reply is the answer, so it may use the reserve.
    Answerer,
    /// The same, without tools of its own.
    Manager,
}

/// What a team brings to the turn of one of its members.
pub(in crate::flow) struct InTeam<'a, 't> {
    pub facts: &'t mut Facts<'a>,
    /// The manager's setting, or for the manager its default.
    pub grounding: Option<Grounding>,
    /// The agents whose tools a manager may call, to find what its team has left out.
    pub lenders: Vec<&'a Agent>,
    /// The team's facts that this turn is to bring. One of them will do.
    pub owed: Vec<&'a FactRule>,
    /// False if only results are wanted, from calls that runner makes or asks for.
    pub wants_reply: bool,
}

pub(in crate::flow) struct Turn<'a, 't> {
    pub agent: &'a Agent,
    pub lineup: Lineup<'a>,
    /// Every tool call so far, kept even if the turn is then halted.
    pub uses: Vec<ToolUse>,
    pub follow_ups: FollowUps,
    pub(super) role: TurnRole,
    pub(super) scope: &'t Scope<'a>,
    pub(super) thread: &'t mut Thread,
    pub(super) team: Option<InTeam<'a, 't>>,
    pub(super) draft: Option<Draft>,
    pub(super) left: TriesLeft,
    pub(super) progress: CallProgress,
    /// The agent's own facts, and its providers'.
    pub(super) facts: Facts<'a>,
    pub(super) tools: Vec<OwnedTool<'a>>,
    pub(super) leads: Vec<Lead>,
    /// A call may have changed which providers apply, and which leads there are.
    pub(super) is_outdated: bool,
    /// The calls that runner made for a lead, and that failed. The model never sees them.
    pub(super) dead_ends: Vec<(String, Map<String, Value>)>,
    /// A result was set aside, because it answers some other question.
    pub(super) has_substitute: bool,
    /// The calls before this position are not made again.
    pub(super) settled: usize,
    /// The ids of the calls that `given` refused, and that the model still sees.
    pub(super) guesses: Vec<String>,
    question: String,
    is_asked_for_calls: bool,
}

/// How the present model's calls are going.
#[derive(Default)]
pub(super) struct CallProgress {
    /// The calls in a row that brought nothing new.
    pub fruitless: Vec<ToolUse>,
    pub stuck: Option<Stuck>,
    pub are_tools_closed: bool,
    /// The model has replied, or runner has pressed it for a fact.
    pub has_had_its_say: bool,
    pub demand: Demand,
    /// runner has made a call for a fact.
    pub has_called_for_it: bool,
    /// The tries at the team's fact are used up.
    pub has_missed_owed_fact: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Demand {
    #[default]
    None,
    /// The next request must bring a call.
    Made,
    /// It did, and the model goes on until it replies.
    Met,
    /// The tools were offered in words. A further reply means "none".
    Offer { with_acts: bool },
}

pub(super) enum Stuck {
    OutOfRounds,
    SameFailure { tool: String },
    Fruitless,
}

/// A reply in words, which is not yet in the thread.
pub(super) struct Draft {
    pub reply: Reply,
    /// Its request asked for the agent's `output_schema`.
    pub is_shaped: bool,
    pub failed_expects: Vec<String>,
}

impl<'a, 't> Turn<'a, 't> {
    pub fn new(
        agent: &'a Agent,
        role: TurnRole,
        scope: &'t Scope<'a>,
        thread: &'t mut Thread,
    ) -> Self {
        let mut turn = Self {
            agent,
            lineup: Lineup::new(agent),
            uses: Vec::new(),
            follow_ups: FollowUps::default(),
            role,
            scope,
            question: thread.question().into_owned(),
            thread,
            team: None,
            draft: None,
            left: TriesLeft::default(),
            progress: CallProgress::default(),
            facts: Facts::default(),
            tools: Vec::new(),
            leads: Vec::new(),
            is_outdated: true,
            dead_ends: Vec::new(),
            has_substitute: false,
            settled: 0,
            guesses: Vec::new(),
            is_asked_for_calls: false,
        };
        turn.left = turn.fresh_tries();
        turn
    }

    pub fn in_team(self, team: InTeam<'a, 't>) -> Self {
        Self { team: Some(team), ..self }
    }

    /// A manager's turn starts from its team's calls, and with the model that it has come to.
    pub fn after(self, lineup: Lineup<'a>, uses: Vec<ToolUse>) -> Self {
        Self { lineup, settled: uses.len(), uses, ..self }
    }

    pub(super) fn fresh_tries(&self) -> TriesLeft {
        TriesLeft {
            tool_rounds: self.scope.workflow.limits.max_tool_rounds,
            ways_to_fact: WAYS_TO_FACT,
            // A participant's manager can still send for what is missing.
            returns: if self.is_final() { 3 } else { 1 },
            follow_ups: FOLLOW_UPS,
            reshapings: 2,
            rewordings: 1,
            models: self.lineup.models_left(),
        }
    }

    /// Fetches what the evidence lacks, and only an effect can give.
    pub(super) async fn catch_up(&mut self, run: &mut Run<'a>) -> Result<(), Stop> {
        // A model also gives way inside a call, when its server fails.
        self.left.models = self.lineup.models_left();
        self.is_asked_for_calls = self.role != TurnRole::Manager && self.calls_under_schema(run);
        if !std::mem::take(&mut self.is_outdated) {
            return Ok(());
        }
        let mut renderer = run.renderer(self.scope);
        self.facts.set_rules(self.scope.workflow, fact_rules(&mut renderer, self.agent).await?);
        let mut lists = Vec::new();
        let lenders = self.lenders().iter().map(|lender| (*lender, None));
        let own = (self.role != TurnRole::Manager).then_some((self.agent, Some(&*self.thread)));
        for (owner, thread) in own.into_iter().chain(lenders) {
            let keys = match owner.context[..] {
                [] => owner.tools.clone(),
                _ => {
                    assemble_input(&mut renderer, owner, thread.unwrap_or(&Thread::default()))
                        .await?
                        .tools
                }
            };
            lists.push((owner, keys));
        }
        self.tools = tools::offer_all(run, self.scope, lists).await?;
        if self.grounding(&run.sources) >= Grounding::Check {
            self.leads = leads::find(self.request_text(), &self.tools, &self.uses);
        }
        Ok(())
    }

    pub(super) fn reply(&self) -> Option<&Reply> {
        self.draft.as_ref().map(|draft| &draft.reply)
    }

    pub(super) fn evidence<'e>(&'e self, sources: &'e Sources) -> Evidence<'e> {
        let team_facts = self.team.as_ref().filter(|_| self.role == TurnRole::Manager);
        Evidence {
            workflow: self.scope.workflow,
            task: &self.scope.task,
            text: self.request_text(),
            agent: self.agent,
            grounding: self.grounding(sources),
            is_final: self.is_final(),
            sources,
            tools: if self.progress.are_tools_closed { &[] } else { &self.tools },
            is_asked_for_calls: self.is_asked_for_calls,
            uses: &self.uses,
            leads: if self.progress.are_tools_closed { &[] } else { &self.leads },
            facts: [&self.facts].into_iter().chain(team_facts.map(|team| &*team.facts)).collect(),
            failed_expects: self.draft.as_ref().map_or(&[], |draft| &draft.failed_expects),
            follow_ups: &self.follow_ups,
        }
    }

    pub(super) fn situation(&self, run: &mut Run<'_>, verdict: &Verdict) -> Situation {
        let (progress, follow_ups) = (&self.progress, &self.follow_ups);
        let tools = match self.calls_under_schema(run) {
            _ if self.tools.is_empty() || progress.are_tools_closed => Tools::Closed,
            true => Tools::UnderSchema,
            false => Tools::Native,
        };
        let is_held_to_native =
            tools == Tools::Native && self.lineup.model().tool_calls == ToolCalls::Native;
        let ignores_demands =
            is_held_to_native && run.servers.of(self.lineup.model()).ignores_demands;
        let fact = self.fact_sought().map(|rule| FactSought {
            is_owed: self.owes(rule),
            is_overdue: progress.has_had_its_say
                || tools != Tools::Native
                || ignores_demands
                || (!is_held_to_native && self.leaves_no_choice(rule)),
            insists_first: is_held_to_native,
            ignores_demands,
        });
        let wants_reply = self.team.as_ref().is_none_or(|team| team.wants_reply);
        let has_what_it_came_for = progress.has_called_for_it && !wants_reply && fact.is_none();
        let is_garbled = verdict.problems.contains(&Problem::GarbledCall);
        let reply = match &self.draft {
            Some(draft)
                if verdict.answer.is_null()
                    && !draft.is_shaped
                    && !is_garbled
                    && self.agent.output_schema.is_some() =>
            {
                ReplyState::Unshaped
            }
            Some(_) => ReplyState::Given,
            None if progress.has_missed_owed_fact => ReplyState::NotWanted,
            None if matches!(progress.demand, Demand::Made | Demand::Met) => ReplyState::Demanded,
            None if has_what_it_came_for || (!wants_reply && self.role == TurnRole::Manager) => {
                ReplyState::NotWanted
            }
            None => ReplyState::Due,
        };
        let is_checked = self.grounding(&run.sources) >= Grounding::Check;
        let has_result = progress.demand != Demand::Made
            && self.uses.last().is_some_and(|used| used.result.is_ok());
        // Without checks there are no leads, so only the model can tell that it needs more.
        let wants_review = has_result
            && follow_ups.review.is_none()
            && (!is_checked || verdict.follow_up == Some(FollowUp::Review));
        let is_satisfied = (has_result || self.role == TurnRole::Manager)
            && !wants_review
            && !matches!(follow_ups.review, Some(Review::Incomplete(_)))
            && verdict.problems.iter().all(|problem| !problem.remedy().takes_a_call());
        Situation {
            reply,
            is_final: self.is_final(),
            is_checked,
            tools: if has_what_it_came_for { Tools::Closed } else { tools },
            is_stuck: progress.stuck.is_some(),
            fact,
            has_sure_lead: self.owed_call(verdict).is_some(),
            wants_review,
            is_done_calling: follow_ups.next_call.is_some() || is_satisfied,
            has_follow_up: verdict.follow_up.is_some(),
            is_ungrounded: self.is_ungrounded(),
        }
    }

    /// Whether only this fact is wanted, and its tool takes no arguments. Then the call is known.
    pub(super) fn leaves_no_choice(&self, rule: &FactRule) -> bool {
        let is_bare =
            |it: &OwnedTool<'_>| it.tool.key == rule.tool && !it.tool.spec.takes_arguments();
        self.team.as_ref().is_some_and(|team| !team.wants_reply) && self.tools.iter().any(is_bare)
    }

    fn is_ungrounded(&self) -> bool {
        let Some(team) = self.team.as_ref().filter(|_| !self.is_final()) else { return false };
        let is_only_owner = |rule: &FactRule| rule.owners == [self.agent.name.as_str()];
        self.has_substitute
            || self.progress.has_missed_owed_fact
            || (team.owed.is_empty() && team.facts.lacking().any(is_only_owner))
    }

    /// The team's fact comes before the agent's own.
    pub(super) fn fact_sought(&self) -> Option<&'a FactRule> {
        if self.progress.has_missed_owed_fact {
            return None;
        }
        let team =
            self.team.as_ref().filter(|team| !team.owed.iter().any(|rule| team.facts.has(rule)));
        team.and_then(|team| team.owed.first().copied()).or_else(|| self.facts.sought().next())
    }

    pub(super) fn owes(&self, rule: &FactRule) -> bool {
        self.team.iter().flat_map(|team| &team.owed).any(|owed| std::ptr::eq(*owed, rule))
    }

    /// The facts that `rule` is one of: the team's, or else the agent's own.
    pub(super) fn facts_of(&mut self, rule: &FactRule) -> &mut Facts<'a> {
        let is_owed = self.owes(rule);
        match &mut self.team {
            Some(team) if is_owed => team.facts,
            _ => &mut self.facts,
        }
    }

    /// Of the tool that the model knows by `name`.
    pub(super) fn is_for_acting(&self, name: &str) -> bool {
        self.tools.iter().any(|owned| owned.tool.spec.name == name && owned.tool.is_for_acting())
    }

    pub(super) fn is_final(&self) -> bool {
        self.role != TurnRole::Participant
    }

    /// What the turn is to answer. A team's member is told its part, and the task is the whole.
    pub(super) fn request_text(&self) -> &str {
        if self.team.is_some() { &self.scope.task } else { &self.question }
    }

    /// An agent is checked unless there is nothing to check it against.
    pub fn grounding(&self, sources: &Sources) -> Grounding {
        let declared = self.agent.grounding.max(self.team.as_ref().and_then(|team| team.grounding));
        let has_sources =
            sources.has_result || self.agent.may_have_tools() || self.agent.output_schema.is_some();
        declared.unwrap_or(if has_sources { Grounding::Check } else { Grounding::Off })
    }

    pub(super) fn lenders(&self) -> &[&'a Agent] {
        self.team.as_ref().map_or(&[], |team| &team.lenders)
    }

    pub(super) fn calls_under_schema(&self, run: &mut Run<'_>) -> bool {
        self.role == TurnRole::Manager || run.servers.of(self.lineup.model()).calls_under_schema
    }

    /// The model has failed to make a call natively. Gives whether that changes how it is asked.
    pub(super) fn turn_to_schema(&self, run: &mut Run<'_>, why: &str) -> bool {
        let model = self.lineup.model();
        let turns = model.tool_calls == ToolCalls::Auto && !self.calls_under_schema(run);
        if turns {
            run.servers.of(model).calls_under_schema = true;
            run.effects.overrule("calls are asked for under a schema from now on", why);
        }
        turns
    }

    /// The messages of the next request.
    pub(super) async fn entries(&self, run: &mut Run<'a>) -> Result<Vec<Entry>, Stop> {
        Ok(assemble_input(&mut run.renderer(self.scope), self.agent, self.thread).await?.entries)
    }

    pub(super) async fn prompt(
        &self,
        run: &mut Run<'a>,
        prompt: Prompt,
        names: &TemplateContext,
    ) -> Result<String, Stop> {
        run.renderer(self.scope).prompt(prompt, names).await
    }

    /// Adds a request that matters only during this turn.
    pub(super) fn demand(&mut self, text: String) {
        self.thread.push_fading(Entry::user(text, Priority::Essential), Priority::Spent);
    }

    /// A small model copies its own guesses, and goes on believing their refusals after it has
    /// looked the value up. So they are withdrawn once they have had their effect.
    pub(super) fn withdraw_guesses(&mut self) {
        self.progress.fruitless.retain(|used| !used.failed_as(&FailureKind::NotGiven));
        self.thread.withdraw_calls(&std::mem::take(&mut self.guesses));
    }
}
