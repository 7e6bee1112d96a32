//! An agent's turn: call the model, run the tools that it asks for, and check its reply.

mod calls;
mod conclude;
mod converse;
mod fetch;
mod inquiry;
mod providers;
mod recheck;
mod remote;
mod repair;
mod review;
mod schema_calls;
mod thread;
mod written_call;

use super::Halt;
use super::checks::facts::Facts;
use super::checks::{self, Subject, Verdict};
use super::model::{Lineup, ModelCall, ReplyForm};
use super::run::{Run, Scope, Spending};
use super::tools::{FailureKind, ToolUse};
use crate::host::{Purpose, Stop};
use crate::model::{Entry, Priority, Reply};
use crate::template::TemplateContext;
use crate::workflow::{Agent, FactRule, Grounding, Prompt, ToolCalls};
pub(super) use conclude::conclude;
pub(super) use converse::converse;
pub(super) use fetch::{Fetched, fact_names, fetch};
pub(super) use inquiry::{Inquiry, inquire, take_up};
pub(super) use providers::{after_step, assemble_input, has_rules_after_turns};
use recheck::recheck;
pub(super) use remote::remote_turn;
pub(super) use repair::correction;
use review::Review;
pub(super) use thread::Thread;

/// Whose reply this is, which decides how it is checked, and what happens when the budget runs low.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TurnRole {
    /// Someone else will answer: a limit is passed on.
    Participant,
    /// This reply is the answer, so it may use the reserve.
    Answerer,
    /// The same, without tools of its own.
    Manager,
}

/// What a team brings to the turn of one of its members.
pub(super) struct InTeam<'a, 't> {
    pub facts: &'t mut Facts<'a>,
    pub habits: &'t mut Habits,
    /// The manager's setting.
    pub grounding: Option<Grounding>,
    /// The agents whose tools a manager may call, to find what its team has left out.
    pub lenders: Vec<&'a Agent>,
}

/// What a team has found out about its models.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    /// Asking an agent in words to call its tool has failed.
    pub ignores_demands: bool,
    /// The number of a model whose JSON was readable only without its schema.
    pub garbles_schemas: Option<usize>,
}

pub(super) struct Turn<'a, 't> {
    pub agent: &'a Agent,
    pub role: TurnRole,
    pub scope: &'t Scope<'a>,
    pub thread: &'t mut Thread,
    pub team: Option<InTeam<'a, 't>>,
    pub lineup: Lineup<'a>,
    /// Every tool call so far, kept even if the turn is then halted.
    pub uses: Vec<ToolUse>,
    /// How many results were set aside because they answer some other question.
    pub substitutes: usize,
    /// The agent's own facts, and its providers'.
    facts: Facts<'a>,
    /// The calls before this position are not made again.
    settled: usize,
    /// The ids of the calls that `given` refused, and that the model still sees.
    guesses: Vec<String>,
    attempt: Attempt,
}

/// What starts afresh when the next model takes over.
#[derive(Default)]
struct Attempt {
    tool_rounds: u64,
    /// The calls in a row that brought nothing new.
    fruitless: Vec<ToolUse>,
    tools_closed: bool,
    /// What the model last said about the results so far. A new result outdates it.
    review: Option<Review>,
}

/// A reply in words, which is not yet in the thread.
#[derive(Default)]
pub(super) struct Draft {
    pub reply: Reply,
    /// Its request asked for the agent's `output_schema`.
    is_shaped: bool,
}

impl Draft {
    fn of_text(text: String) -> Self {
        Self { reply: Reply { text, ..Reply::default() }, is_shaped: false }
    }
}

impl<'a, 't> Turn<'a, 't> {
    pub fn new(
        agent: &'a Agent,
        role: TurnRole,
        scope: &'t Scope<'a>,
        thread: &'t mut Thread,
    ) -> Self {
        Self {
            agent,
            role,
            scope,
            thread,
            team: None,
            lineup: Lineup::new(agent),
            uses: Vec::new(),
            substitutes: 0,
            facts: Facts::default(),
            settled: 0,
            guesses: Vec::new(),
            attempt: Attempt::default(),
        }
    }

    pub fn in_team(self, team: InTeam<'a, 't>) -> Self {
        Self { team: Some(team), ..self }
    }

    fn is_final(&self) -> bool {
        self.role != TurnRole::Participant
    }

    fn declared_grounding(&self) -> Option<Grounding> {
        self.agent.grounding.max(self.team.as_ref().and_then(|team| team.grounding))
    }

    pub fn is_checked(&self) -> bool {
        self.declared_grounding() >= Some(Grounding::Check)
    }

    fn lenders(&self) -> &[&'a Agent] {
        self.team.as_ref().map_or(&[], |team| &team.lenders)
    }

    fn can_call_tools(&self) -> bool {
        !self.attempt.tools_closed && (self.role != TurnRole::Manager || !self.lenders().is_empty())
    }

    fn calls_under_schema(&self, run: &mut Run<'_>) -> bool {
        self.role == TurnRole::Manager || run.servers.of(self.lineup.model()).calls_under_schema
    }

    /// The model has failed to make a call natively. Gives whether that changes how it is asked.
    fn turn_to_schema(&self, run: &mut Run<'_>, why: &str) -> bool {
        let model = self.lineup.model();
        let turns = model.tool_calls == ToolCalls::Auto && !self.calls_under_schema(run);
        if turns {
            run.servers.of(model).calls_under_schema = true;
            run.effects.overrule("calls are asked for under a schema from now on", why);
        }
        turns
    }

    /// The facts that `rule` is one of: the team's, or else the agent's own.
    fn facts_of(&mut self, rule: &FactRule) -> &mut Facts<'a> {
        match &mut self.team {
            Some(team) if team.facts.rules().iter().any(|known| std::ptr::eq(*known, rule)) => {
                team.facts
            }
            _ => &mut self.facts,
        }
    }

    async fn call_model(
        &mut self,
        run: &mut Run<'a>,
        purpose: Purpose,
        spending: Spending,
        entries: Vec<Entry>,
        form: ReplyForm,
    ) -> Result<Reply, Halt> {
        let call = ModelCall { agent: self.agent, purpose, spending, entries, form };
        self.lineup.call(run, self.scope, &call).await
    }

    async fn prompt(
        &self,
        run: &mut Run<'a>,
        prompt: Prompt,
        names: &TemplateContext,
    ) -> Result<String, Stop> {
        run.renderer(self.scope).prompt(prompt, names).await
    }

    /// Adds a request that matters only during this turn.
    fn demand(&mut self, text: String) {
        self.thread.push_fading(Entry::user(text, Priority::Essential), Priority::Spent);
    }

    /// A small model copies its own guesses, and goes on believing their refusals after it has
    /// looked the value up. So they are withdrawn once they have had their effect.
    fn withdraw_guesses(&mut self) {
        self.attempt.fruitless.retain(|used| !used.failed_as(&FailureKind::NotGiven));
        self.thread.withdraw_calls(&std::mem::take(&mut self.guesses));
    }

    async fn judge(&self, run: &mut Run<'a>, reply: &Reply) -> Result<Verdict, Stop> {
        let default = if run.sources.has_call { Grounding::Warn } else { Grounding::Off };
        let mut facts = vec![&self.facts];
        if let (Some(team), TurnRole::Manager) = (&self.team, self.role) {
            facts.push(team.facts);
        }
        let subject = Subject {
            agent: self.agent,
            grounding: self.declared_grounding().unwrap_or(default),
            is_final: self.is_final(),
            uses: &self.uses,
            facts,
        };
        checks::judge(run, self.scope, &subject, reply).await
    }

    /// Lets the next model take over, with the results so far. Gives whether there is one.
    async fn hand_over(&mut self, run: &mut Run<'a>, why: &str) -> Result<bool, Stop> {
        let has_next = self.lineup.advance(&run.effects, self.scope, why).await?;
        if has_next {
            self.start_afresh();
        }
        Ok(has_next)
    }

    fn start_afresh(&mut self) {
        self.attempt = Attempt::default();
        self.settled = self.uses.len();
        self.facts.try_again();
        self.thread.withdraw_demands();
        self.withdraw_guesses();
    }
}
