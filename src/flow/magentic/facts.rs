//! Verified facts: the successful results of the tools named under `facts`. They live outside
//! every history, so they survive resets.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::flow::run::Run;
use crate::flow::thread::Thread;
use crate::flow::tools::{Failure, ToolUse};
use crate::host::{Event, Stop};
use crate::model::{Entry, Priority};
use crate::text::json::text_of;
use crate::text::{cut_middle, names};
use crate::workflow::{FactRule, Prompt, TemplateContext};

/// After this many rounds without a result, a fact is unavailable.
const TRIES: u8 = 2;

pub(super) struct Facts<'a> {
    rules: &'a [FactRule],
    /// The latest result for each fact and distinct arguments, oldest first.
    results: Vec<Finding>,
    /// The latest failure of each fact's tool, and every miss of something that the task names.
    failures: Vec<Finding>,
    failed_rounds: Vec<u8>,
    /// A lookup has had no row for a key.
    has_missed: bool,
    revision: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Finding {
    pub name: String,
    pub args: Value,
    pub result: String,
    #[serde(skip)]
    value: Value,
    /// Whether the task names what was looked up.
    #[serde(skip)]
    on_task: bool,
}

/// What one thread has been shown.
#[derive(Default)]
pub(super) struct Shown {
    results: Vec<Finding>,
    status: Option<(Vec<Value>, Vec<Finding>)>,
    positions: Vec<usize>,
}

impl Shown {
    /// The next showing starts from nothing, and outdates those before it.
    pub fn restart(&mut self, thread: &mut Thread) {
        std::mem::take(self)
            .positions
            .into_iter()
            .for_each(|position| thread.set_priority(position, Priority::Spent));
    }
}

impl<'a> Facts<'a> {
    pub fn new(rules: &'a [FactRule]) -> Self {
        let failed_rounds = vec![0; rules.len()];
        Self {
            rules,
            results: Vec::new(),
            failures: Vec::new(),
            failed_rounds,
            has_missed: false,
            revision: 0,
        }
    }

    /// Changes whenever a fact is new.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn results(&self) -> &[Finding] {
        &self.results
    }

    /// What the answer must repeat: each match of a fact's `quote`, once.
    pub fn quotes(&self) -> IndexSet<&str> {
        self.rules.iter().flat_map(|rule| self.quotes_of(rule)).collect()
    }

    /// What one rule's `quote` matches in that fact's results.
    pub fn quotes_of(&self, rule: &FactRule) -> impl Iterator<Item = &str> {
        let results = self.results.iter().filter(|fact| fact.name == rule.name);
        let matches = results
            .flat_map(|fact| rule.quote.iter().flat_map(|quote| quote.find_iter(&fact.result)));
        matches.map(|found| found.as_str())
    }

    pub fn has(&self, rule: &FactRule) -> bool {
        self.results.iter().any(|finding| finding.name == rule.name)
    }

    /// The required facts without a result, with their positions.
    pub fn lacking(&self) -> impl Iterator<Item = (usize, &'a FactRule)> {
        self.rules.iter().enumerate().filter(|(_, rule)| rule.required && !self.has(rule))
    }

    /// Those of them that are still worth sending for.
    pub fn sought(&self) -> impl Iterator<Item = (usize, &'a FactRule)> {
        self.lacking().filter(|(position, _)| self.failed_rounds[*position] < TRIES)
    }

    /// What the task asks about and a required fact's tool does not know.
    pub fn gaps(&self) -> impl Iterator<Item = &Finding> {
        let is_required =
            |name: &str| self.rules.iter().any(|rule| rule.name == name && rule.required);
        self.failures.iter().filter(move |failure| failure.on_task && is_required(&failure.name))
    }

    pub fn last_failure(&self, rule: &FactRule) -> Option<&Finding> {
        self.failures.iter().rfind(|failure| failure.name == rule.name)
    }

    /// Returns whether the fact is now unavailable.
    pub fn count_failed_round(&mut self, position: usize) -> bool {
        self.failed_rounds[position] += 1;
        self.failed_rounds[position] >= TRIES
    }

    /// Takes in a turn's tool results. Returns whether one was a stand-in: once a lookup has had
    /// no row for a key, a row that the task does not name answers some other question.
    pub fn absorb(&mut self, run: &Run<'_>, uses: &[ToolUse]) -> bool {
        let rules = self.rules;
        let mut has_stand_in = false;
        for (used, rule) in uses
            .iter()
            .flat_map(|used| rules.iter().filter(|r| r.tool == used.tool).map(move |r| (used, r)))
        {
            let finding = |value: Value, on_task| {
                let result = cut_middle(&text_of(&value), run.workflow.limits.max_tool_output);
                Finding { name: rule.name.clone(), args: given(&used.args), result, value, on_task }
            };
            let mut new = None;
            match &used.result {
                Ok(value) => {
                    new = self
                        .add(finding(value.clone(), !used.off_task || self.gave(rule, &used.args)))
                }
                Err(Failure::NoRow { key, message }) => {
                    self.has_missed = true;
                    let key = names::fold(key);
                    let on_task = !key.is_empty() && names::fold(&run.task).contains(&key);
                    self.add_failure(finding(message.as_str().into(), on_task));
                }
                Err(Failure::Failed(message) | Failure::Refused(message)) => {
                    self.add_failure(finding(cut_middle(message, 500).into(), false))
                }
                Err(Failure::Unknown | Failure::Arguments(_)) => {}
            }
            for stand_in in
                self.results.extract_if(.., |finding| self.has_missed && !finding.on_task)
            {
                let what = format!("{} {} is not taken as a fact", stand_in.name, stand_in.args);
                run.overrule(what, "the task does not name it, and it came in place of something that the tools do not know");
                (has_stand_in, new) = (true, None);
            }
            if let Some(Finding { name, args, result, .. }) = new {
                self.revision += 1;
                let known = rules
                    .iter()
                    .filter(|rule| self.has(rule))
                    .map(|rule| rule.name.clone())
                    .collect();
                let missing = self.lacking().map(|(_, rule)| rule.name.clone()).collect();
                run.emit(Event::Fact {
                    name,
                    args,
                    result: cut_middle(&result, 2000),
                    known,
                    missing,
                });
            }
        }
        has_stand_in
    }

    /// Whether another fact led to these arguments, as an order leads to its customer.
    fn gave(&self, rule: &FactRule, args: &Value) -> bool {
        let values =
            args.as_object().into_iter().flatten().map(|(_, value)| names::fold(&text_of(value)));
        let others =
            || self.results.iter().filter(|known| known.name != rule.name && known.on_task);
        values
            .filter(|value| !value.is_empty())
            .any(|value| others().any(|known| names::fold(&known.result).contains(&value)))
    }

    /// The results of facts that rest only on rows which the task does not name.
    pub fn unasked(&self) -> impl Iterator<Item = &Finding> {
        self.results.iter().filter(|finding| {
            !self.results.iter().any(|other| other.name == finding.name && other.on_task)
        })
    }

    /// Returns the finding if it is news.
    fn add(&mut self, finding: Finding) -> Option<Finding> {
        if self.results.contains(&finding) {
            return None;
        }
        self.results.retain(|known| (&known.name, &known.args) != (&finding.name, &finding.args));
        self.results.push(finding.clone());
        Some(finding)
    }

    fn add_failure(&mut self, failure: Finding) {
        if !self.failures.contains(&failure) {
            self.failures.retain(|known| known.name != failure.name || known.on_task);
            self.failures.push(failure);
        }
    }

    pub fn publish(&self, names: &mut TemplateContext) {
        let latest = |rule: &FactRule| {
            let finding = self.results.iter().rfind(|finding| finding.name == rule.name);
            (rule.name.clone(), finding.map_or(Value::Null, |finding| finding.value.clone()))
        };
        let (missing, unavailable): (Vec<_>, Vec<_>) =
            self.lacking().partition(|(p, _)| self.failed_rounds[*p] < TRIES);
        names.set("facts", self.rules.iter().map(latest).collect::<Map<_, _>>());
        for (name, rules) in [("missing_facts", missing), ("unavailable_facts", unavailable)] {
            names.set(name, rules.iter().map(|(_, rule)| &rule.name).collect::<Vec<_>>());
        }
    }

    /// Adds to `thread` what it has not been shown. If a value that it saw is outdated, it is
    /// shown all the facts afresh. `speaker` is the participant that reads it, if one does.
    pub async fn show(
        &self,
        run: &mut Run<'_>,
        thread: &mut Thread,
        shown: &mut Shown,
        speaker: Option<&str>,
    ) -> Result<(), Stop> {
        if !self.results.starts_with(&shown.results) {
            shown.restart(thread);
        }
        let results = &self.results[shown.results.len()..];
        let wanted: Vec<_> = self
            .sought()
            .map(|(_, rule)| json!({"name": rule.name, "owner": rule.owners[0]}))
            .collect();
        let matters = |failure: &&Finding| {
            failure.on_task || self.lacking().any(|(_, rule)| rule.name == failure.name)
        };
        let status = (wanted, self.failures.iter().filter(matters).cloned().collect());
        if self.rules.is_empty() || (results.is_empty() && shown.status.as_ref() == Some(&status)) {
            return Ok(());
        }
        let names = TemplateContext::of("results", results)
            .with("wanted", &status.0)
            .with("failures", &status.1)
            .with("speaker", speaker);
        let text = run.prompt(Prompt::VerifiedFacts, &names).await?;
        shown.positions.push(thread.push(Entry::user(text, Priority::Essential)));
        shown.results.extend_from_slice(results);
        shown.status = Some(status);
        Ok(())
    }
}

/// The arguments without those that were left out.
fn given(args: &Value) -> Value {
    args.as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .map(|(k, v)| (k, v.clone()))
        .collect()
}
