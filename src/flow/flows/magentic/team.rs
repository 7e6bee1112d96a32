//! What a Magentic team knows, and what its templates see of that.

use serde_json::{Map, Value, json};

use super::history::History;
use super::ledger;
use super::progress::Progress;
use crate::flow::checks::facts::Facts;
use crate::flow::model::Lineup;
use crate::flow::run::Scope;
use crate::flow::tools::ToolUse;
use crate::host::{Ledger, Stop};
use crate::template::TemplateContext;
use crate::workflow::{Agent, FactRule, Grounding, Limits, Magentic};

pub(super) struct Team<'a> {
    outer: Scope<'a>,
    pub settings: &'a Magentic,
    pub manager: &'a Agent,
    /// The manager keeps to a later model once that has taken over.
    pub lineup: Lineup<'a>,
    pub facts: Facts<'a>,
    /// Every call of every participant.
    pub uses: Vec<ToolUse>,
    pub fact_sheet: Option<String>,
    pub plan: Option<String>,
    pub ledger: Option<Ledger>,
    pub progress: Progress,
    /// Cleared at a reset, unlike all of the above.
    pub history: History<'a>,
}

impl<'a> Team<'a> {
    pub fn new(scope: &Scope<'a>, settings: &'a Magentic) -> Result<Self, Stop> {
        let manager = scope.speaker(&settings.manager).local();
        let manager = manager.ok_or_else(|| Stop::Invalid("a manager needs a model".into()))?;
        let members = settings.participants.iter().map(|name| scope.speaker(name));
        let members: Vec<_> = members
            .map(|agent| json!({"name": agent.name(), "description": agent.description()}))
            .collect();
        let mut facts = Facts::default();
        facts.set_rules(scope.workflow, settings.facts.iter().collect());
        Ok(Self {
            outer: Scope {
                team_prompts: Some(&settings.prompts),
                ..scope.with_names(&TemplateContext::of("team", members))
            },
            settings,
            manager,
            lineup: Lineup::new(manager),
            facts,
            uses: Vec::new(),
            fact_sheet: None,
            plan: None,
            ledger: None,
            progress: Progress::default(),
            history: History::default(),
        })
    }

    pub fn limits(&self) -> &'a Limits {
        &self.outer.workflow.limits
    }

    /// The manager's setting. By default a team is checked if it has tools.
    pub fn grounding(&self) -> Option<Grounding> {
        let has_tools = self.members().any(Agent::may_have_tools);
        self.manager.grounding.or(has_tools.then_some(Grounding::Check))
    }

    pub fn is_checked(&self) -> bool {
        self.grounding() >= Some(Grounding::Check)
    }

    /// The participants that are not remote.
    pub fn members(&self) -> impl Iterator<Item = &'a Agent> {
        self.settings.participants.iter().filter_map(|name| self.outer.speaker(name).local())
    }

    /// The scope for whatever the team does next, with its state as it is now.
    pub fn scope(&self) -> Scope<'a> {
        let latest = |rule: &FactRule| {
            let fact = self.facts.results().iter().rfind(|fact| fact.name == rule.name);
            (rule.name.clone(), fact.map_or(Value::Null, |fact| fact.value.clone()))
        };
        let lacking = |unavailable: bool| -> Vec<&String> {
            let rules =
                self.facts.lacking().filter(|rule| self.facts.is_unavailable(rule) == unavailable);
            rules.map(|rule| &rule.name).collect()
        };
        let ledger = self.ledger.as_ref().map_or_else(
            || ledger::blank(&self.settings.ledger_schema),
            |ledger| ledger.fields.clone(),
        );
        let names = TemplateContext::of(
            "facts",
            self.settings.facts.iter().map(latest).collect::<Map<_, _>>(),
        )
        .with("missing_facts", lacking(false))
        .with("unavailable_facts", lacking(true))
        .with("fact_sheet", &self.fact_sheet)
        .with("plan", &self.plan)
        .with("ledger", ledger)
        .with("round", self.progress.round)
        .with("stalls", self.progress.stalls)
        .with("resets", self.progress.resets)
        .with("rounds_since_new_fact", self.progress.rounds_since_new_fact);
        self.outer.with_names(&names)
    }
}
