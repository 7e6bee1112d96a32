//! Verified facts: the successful results of the tools named under `facts`. A required one must be
//! there before the answer.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use super::{Evidence, Problem, Verdict, leads};
use crate::flow::run::Scope;
use crate::flow::tools::{FailureKind, FoundIn, ToolUse};
use crate::host::Event;
use crate::text::json::text_of;
use crate::text::values::whole_number;
use crate::text::{cut_middle, names};
use crate::workflow::{FactRule, Workflow};

/// After this many tries without a result, a fact is unavailable.
pub(in crate::flow) const TRIES: u8 = 2;

#[derive(Default)]
pub(in crate::flow) struct Facts<'a> {
    rules: Vec<&'a FactRule>,
    /// The latest result for each fact and distinct arguments, oldest first.
    results: Vec<Fact>,
    /// The latest failure of each fact's tool, and every miss of something that the task names.
    failures: Vec<Fact>,
    failed_tries: BTreeMap<&'a str, u8>,
    /// Each fact with one that its arguments come from.
    follows: BTreeSet<(&'a str, &'a str)>,
    /// Each fact with arguments for which its tool found nothing.
    fruitless: Vec<(String, Value)>,
    /// The facts whose lookup has had no row for a key.
    missed: BTreeSet<String>,
    revision: u64,
}

/// What a fact's tool said to one call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(in crate::flow) struct Fact {
    pub name: String,
    pub args: Value,
    pub result: String,
    #[serde(skip)]
    pub value: Value,
    /// Whether the task names what was looked up.
    #[serde(skip)]
    pub on_task: bool,
}

/// What came of taking in a tool's result.
#[derive(Default)]
pub(in crate::flow) struct Absorbed {
    pub events: Vec<Event>,
    /// A result was set aside. Once a lookup has had no row for a key, a row that the task does not
    /// name answers some other question.
    pub has_substitute: bool,
}

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    verdict.problems.extend(evidence.facts.iter().flat_map(|facts| facts.missing()));
}

/// What a fact's `quote` matches in `text`.
pub(super) fn matches_in<'t>(rule: &FactRule, text: &'t str) -> Vec<&'t str> {
    let ranges =
        rule.quote.iter().flat_map(|quote| quote.find_iter(text)).map(|found| found.range());
    ranges.map(|range| &text[whole_number(text, range)]).collect()
}

impl<'a> Facts<'a> {
    pub fn rules(&self) -> &[&'a FactRule] {
        &self.rules
    }

    /// A provider's facts come and go with its `when`.
    pub fn set_rules(&mut self, workflow: &Workflow, rules: Vec<&'a FactRule>) {
        let spec = |rule: &FactRule| workflow.tools.get(&rule.tool).map(|tool| &tool.spec);
        let leads_to = |one, other| {
            spec(one).zip(spec(other)).is_some_and(|(one, other)| leads::gives_argument(one, other))
        };
        let pairs = rules.iter().flat_map(|later| rules.iter().map(move |first| (*later, *first)));
        self.follows = pairs
            .filter(|(later, first)| leads_to(*first, *later) && !leads_to(*later, *first))
            .map(|(later, first)| (later.name.as_str(), first.name.as_str()))
            .collect();
        self.rules = rules;
    }

    /// Changes whenever a fact is new.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn results(&self) -> &[Fact] {
        &self.results
    }

    pub fn has(&self, rule: &FactRule) -> bool {
        self.results.iter().any(|fact| fact.name == rule.name)
    }

    /// Whether this call gave one of these facts, and its result was not kept.
    pub fn have_set_aside(&self, used: &ToolUse) -> bool {
        let is_kept = |rule: &FactRule| {
            self.results
                .iter()
                .any(|fact| fact.name == rule.name && fact.args == used.written_args())
        };
        self.rules.iter().any(|rule| used.verifies.contains(&rule.name) && !is_kept(rule))
    }

    /// The required facts without a result.
    pub fn lacking(&self) -> impl Iterator<Item = &'a FactRule> {
        self.rules.iter().copied().filter(|rule| rule.required && !self.has(rule))
    }

    pub fn missing(&self) -> Vec<Problem> {
        let missing = |rule: &FactRule| {
            let failure = self.failures.iter().rfind(|failure| failure.name == rule.name);
            Problem::MissingFact {
                name: rule.name.clone(),
                failure: failure.map(|failure| failure.result.clone()),
            }
        };
        self.lacking().map(missing).collect()
    }

    /// The lacking facts that are still worth sending for, each after those that lead to it.
    pub fn sought(&self) -> impl Iterator<Item = &'a FactRule> {
        let sought = self.lacking().filter(|rule| !self.is_unavailable(rule));
        let (ready, waiting): (Vec<_>, Vec<_>) = sought.partition(|rule| self.is_ready(rule));
        ready.into_iter().chain(waiting)
    }

    /// Whether the facts that its arguments come from are there.
    pub fn is_ready(&self, rule: &FactRule) -> bool {
        self.awaited_by(rule).next().is_none()
    }

    /// Its tries are used up, or those of a fact that it waits for.
    pub fn is_unavailable(&self, rule: &FactRule) -> bool {
        self.is_given_up(rule) || self.awaited_by(rule).any(|other| self.is_given_up(other))
    }

    fn is_given_up(&self, rule: &FactRule) -> bool {
        self.failed_tries.get(rule.name.as_str()).is_some_and(|tries| *tries >= TRIES)
    }

    fn awaited_by(&self, rule: &FactRule) -> impl Iterator<Item = &'a FactRule> {
        self.lacking().filter(|other| self.follows.contains(&(rule.name.as_str(), &other.name)))
    }

    /// Where there is a gap, another try would only invite a substitute.
    pub fn count_failed_try(&mut self, rule: &'a FactRule) {
        let count = if self.has_gap(rule) { TRIES } else { 1 };
        *self.failed_tries.entry(&rule.name).or_default() += count;
    }

    /// Whether the fact's tool does not know something that the task names.
    pub fn has_gap(&self, rule: &FactRule) -> bool {
        self.gaps().any(|gap| gap.name == rule.name)
    }

    /// The arguments with which the fact's tool ran, and found nothing.
    pub fn found_nothing_for(&self, rule: &FactRule) -> Vec<Value> {
        let own = self.fruitless.iter().filter(|(name, _)| *name == rule.name);
        own.map(|(_, args)| args.clone()).collect()
    }

    pub fn comes_from_others(&self, rule: &FactRule) -> bool {
        self.follows.iter().any(|(later, _)| *later == rule.name)
    }

    /// Whether a required fact cannot be had, and no other is left to send for.
    pub fn are_exhausted(&self) -> bool {
        self.lacking().next().is_some() && self.sought().next().is_none()
    }

    /// Another model has taken over, and may do better.
    pub fn try_again(&mut self) {
        self.failed_tries.clear();
    }

    /// The failures that still matter to the answer.
    pub fn open_failures(&self) -> impl Iterator<Item = &Fact> {
        let matters = |failure: &&Fact| {
            failure.on_task || self.lacking().any(|rule| rule.name == failure.name)
        };
        self.failures.iter().filter(matters)
    }

    /// What the task asks about and a required fact's tool does not know.
    fn gaps(&self) -> impl Iterator<Item = &Fact> {
        let is_required =
            |name: &str| self.rules.iter().any(|rule| rule.name == name && rule.required);
        self.failures.iter().filter(move |failure| failure.on_task && is_required(&failure.name))
    }

    /// What the answer must repeat: each match of a fact's `quote`, once.
    pub fn quotes(&self) -> IndexSet<&str> {
        self.rules.iter().flat_map(|rule| self.quotes_of(rule)).collect()
    }

    pub fn quotes_of(&self, rule: &FactRule) -> Vec<&str> {
        let results = self.results.iter().filter(|fact| fact.name == rule.name);
        results.flat_map(|fact| matches_in(rule, &fact.result)).collect()
    }

    /// What a person should know of facts that are there, and may not be what was meant.
    pub fn doubts(&self) -> Vec<String> {
        let results_of = |name| self.results.iter().filter(move |fact| fact.name == name);
        let partial = self.gaps().filter(|gap| results_of(gap.name.clone()).next().is_some());
        let partial = partial.map(|gap| {
            format!("the fact `{}` is missing for {}: {}", gap.name, gap.args, gap.result)
        });
        let unasked = self.results.iter().filter(|fact| {
            fact.args.as_object().is_some_and(|args| !args.is_empty())
                && !results_of(fact.name.clone()).any(|other| other.on_task)
        });
        let unasked = unasked.map(|Fact { name, args, .. }| {
            format!("the fact `{name}` is about {args}, which the task does not name; check that this was meant")
        });
        partial.chain(unasked).collect()
    }

    pub fn absorb(&mut self, scope: &Scope<'_>, used: &ToolUse) -> Absorbed {
        let mut absorbed = Absorbed::default();
        for rule in self.rules.clone().into_iter().filter(|rule| rule.tool == used.tool) {
            let new = self.note(scope, rule, used);
            let dropped = self.drop_substitutes();
            if !dropped.is_empty() {
                absorbed.has_substitute = true;
                absorbed.events.extend(dropped);
            } else if let Some(fact) = new {
                self.revision += 1;
                absorbed.events.push(self.announcement(fact));
            }
        }
        absorbed
    }

    /// Gives the fact if it is news.
    fn note(&mut self, scope: &Scope<'_>, rule: &FactRule, used: &ToolUse) -> Option<Fact> {
        let fact = |value: Value, on_task| {
            let result = cut_middle(&text_of(&value), scope.workflow.limits.max_tool_output);
            Fact { name: rule.name.clone(), args: used.written_args(), result, value, on_task }
        };
        let failure = match &used.result {
            Ok(found) if used.verifies.contains(&rule.name) => {
                let on_task = found.from != FoundIn::UnaskedRow || self.led_to(rule, &used.args);
                return self.add(fact(found.value.clone(), on_task));
            }
            Ok(_) => return None,
            Err(failure) => failure,
        };
        match &failure.kind {
            FailureKind::NoRow(key) => {
                self.missed.insert(rule.name.clone());
                let key = names::fold(key);
                let on_task = !key.is_empty() && names::fold(&scope.task).contains(&key);
                self.add_failure(fact(failure.message.as_str().into(), on_task));
            }
            FailureKind::FoundNothing => {
                self.fruitless.push((rule.name.clone(), used.written_args()));
                self.add_failure(fact(failure.message.as_str().into(), false));
            }
            FailureKind::Failed | FailureKind::Refused | FailureKind::NotGiven => {
                self.add_failure(fact(cut_middle(&failure.message, 500).into(), false));
            }
            FailureKind::UnknownTool | FailureKind::BadArguments => {}
        }
        None
    }

    /// A slip in one tool's key says nothing of another tool. A miss of what the task names does.
    fn drop_substitutes(&mut self) -> Vec<Event> {
        let concerns_all = self.failures.iter().any(|failure| {
            failure.on_task
                && !self.results.iter().any(|fact| fact.name == failure.name && fact.on_task)
        });
        let is_substitute =
            |fact: &mut Fact| !fact.on_task && (concerns_all || self.missed.contains(&fact.name));
        let overruled = |Fact { name, args, .. }| {
            Event::Overruled {
            what: format!("{name} {args} is not taken as a fact"),
            why: "the task does not name it, and it came in place of something that the tools do not know".into(),
        }
        };
        self.results.extract_if(.., is_substitute).map(overruled).collect()
    }

    fn announcement(&self, Fact { name, args, result, .. }: Fact) -> Event {
        let known =
            self.rules.iter().filter(|rule| self.has(rule)).map(|rule| rule.name.clone()).collect();
        let missing = self.lacking().map(|rule| rule.name.clone()).collect();
        Event::Fact { name, args, result: cut_middle(&result, 2000), known, missing }
    }

    /// Whether another fact led to these arguments, as an order leads to its customer.
    fn led_to(&self, rule: &FactRule, args: &Value) -> bool {
        let values =
            args.as_object().into_iter().flatten().map(|(_, value)| names::fold(&text_of(value)));
        let others =
            || self.results.iter().filter(|known| known.name != rule.name && known.on_task);
        values
            .filter(|value| !value.is_empty())
            .any(|value| others().any(|known| names::fold(&known.result).contains(&value)))
    }

    fn add(&mut self, fact: Fact) -> Option<Fact> {
        if self.results.contains(&fact) {
            return None;
        }
        self.results.retain(|known| (&known.name, &known.args) != (&fact.name, &fact.args));
        self.results.push(fact.clone());
        Some(fact)
    }

    fn add_failure(&mut self, failure: Fact) {
        if !self.failures.contains(&failure) {
            self.failures.retain(|known| known.name != failure.name || known.on_task);
            self.failures.push(failure);
        }
    }
}
