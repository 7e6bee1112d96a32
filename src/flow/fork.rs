//! `each` and `parallel`. Branches share nothing and are joined in the written order, so the order
//! in which their results arrive changes nothing.

use std::cell::Cell;

use futures::{StreamExt, stream};
use serde_json::Value;

use super::run::Run;
use super::state::Change;
use crate::host::{Event, Stop, Usage};
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::workflow::{Step, TemplateContext, ToolKind, Tree, Work, Workflow};

/// What is left of a branch that has ended.
pub(super) struct Remains {
    pub answer: Result<Value, Stop>,
    pub spent: Usage,
    pub warnings: Vec<String>,
    pub shortfalls: u64,
    changes: Vec<Change>,
    /// The results of the steps inside it.
    steps: Vec<(String, Value)>,
}

impl<'a> Run<'a> {
    pub async fn each(&mut self, step: &'a Step, items: &Tree) -> Result<Value, Stop> {
        let items = match (self.plain(items, &TemplateContext::default()).await?, items) {
            (Value::Array(items), _) => items,
            (Value::Null, _) => Vec::new(),
            (other, written) => {
                let message =
                    format!("`each` needs a list, and got {}", cut_middle(&other.to_string(), 80));
                let help = "a filter such as `from_csv` or `from_json` makes one from text";
                return Err(Stop::Invalid(if let Tree::Leaf(template) = written {
                    template.mistake(&message, help)
                } else {
                    message
                }));
            }
        };
        if !items.is_empty() {
            self.look_around(step, false).await?;
        }
        let scope = self.fresh_scope(if step.id.is_some() {
            self.scope.clone()
        } else {
            self.within("each")
        });
        let (count, budget) =
            (items.len(), self.budget.share_for_item(items.len(), &self.workflow.limits));
        self.emit(Event::Forked { branches: count as u64, items: true });

        let branches = items.into_iter().enumerate().map(|(index, item)| {
            let mut branch = self.branch(format!("{scope}[{index}]"), budget.clone());
            async move {
                branch.may_fail = true;
                branch.names.set("item", &item);
                branch.names.set("index", index);
                branch.emit(Event::BranchStarted);
                let answer = branch.item(step).await;
                branch.end(answer, Vec::new())
            }
        });
        let ended = run_branches(branches, step.jobs).await;
        self.budget.allow_more_calls(ended.iter().map(|remains| remains.spent.model_calls).sum());
        self.join(ended)
    }

    async fn item(&mut self, step: &'a Step) -> Result<Value, Stop> {
        if !self
            .allows(
                step.when.as_ref().filter(|_| step.filters_items()),
                &TemplateContext::default(),
            )
            .await?
        {
            return Ok(Value::Null);
        }
        match self.work(step).await {
            Err(Stop::ToolFailed(why) | Stop::Rejected(why)) => {
                self.fall_short(why);
                Ok(Value::Null)
            }
            answer => Ok(answer?.filter(|_| !self.answer_is_faulty).unwrap_or_default()),
        }
    }

    /// `jobs` bounds how many run at once.
    pub async fn parallel(
        &mut self,
        steps: &'a [Step],
        jobs: Option<usize>,
    ) -> Result<Value, Stop> {
        let mut scopes = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            self.look_around(step, step.when.is_some()).await?;
            let name = step.id.clone().unwrap_or_else(|| format!("parallel[{position}]"));
            scopes.push(self.fresh_scope(self.within(&name)));
        }
        let budget = self.budget.share(steps.len());
        self.emit(Event::Forked { branches: steps.len() as u64, items: false });

        let branches = steps.iter().zip(scopes).map(|(step, scope)| {
            let mut branch = self.branch(scope, budget.clone());
            async move {
                branch.emit(Event::BranchStarted);
                let answer = branch.step(step).await.map(Option::unwrap_or_default);
                let ids = step.with_inner().into_iter().filter_map(|step| step.id.clone());
                let steps = ids
                    .filter_map(|id| Some((id.clone(), Value::clone(branch.steps.get(&id)?))))
                    .collect();
                branch.end(answer, steps)
            }
        });
        let ended = run_branches(branches, jobs.unwrap_or(usize::MAX)).await;
        self.join(ended)
    }

    fn end(self, answer: Result<Value, Stop>, steps: Vec<(String, Value)>) -> Remains {
        if let Ok(answer) = &answer {
            self.emit(Event::BranchEnded {
                ok: !self.has_fallen_short(),
                answer: cut_middle(&text_of(answer), 2000),
            });
        }
        Remains { steps, ..self.remains(answer) }
    }

    pub fn remains(self, answer: Result<Value, Stop>) -> Remains {
        let (spent, warnings) = (self.budget.spent, self.warnings.into_iter().collect());
        Remains {
            answer,
            spent,
            warnings,
            shortfalls: self.shortfalls,
            changes: self.changes,
            steps: Vec::new(),
        }
    }

    /// Takes over what a branch or a nested run spent and reported.
    pub fn inherit(&mut self, remains: &mut Remains) {
        self.budget.spent.add(remains.spent);
        self.warnings.extend(remains.warnings.drain(..));
        self.shortfalls += remains.shortfalls;
    }

    /// The first `Stop` in the written order wins.
    fn join(&mut self, mut ended: Vec<Remains>) -> Result<Value, Stop> {
        ended.iter_mut().for_each(|remains| self.inherit(remains));
        let (mut answers, mut changes) = (Vec::new(), Vec::new());
        for remains in ended {
            answers.push(remains.answer?);
            changes.extend(remains.changes);
            remains.steps.into_iter().for_each(|(id, result)| self.set_step(&id, result));
        }
        self.emit(Event::Joined);
        self.merge_changes(&changes);
        Ok(answers.into())
    }

    /// Reads windows and tool lists once before a fork, so that no branch has to. An MCP
    /// server is not started for a step that may be skipped.
    async fn look_around(&mut self, step: &'a Step, may_be_skipped: bool) -> Result<(), Stop> {
        let may_be_skipped =
            may_be_skipped || step.with_inner()[1..].iter().any(|inner| inner.when.is_some());
        let workflow: &'a Workflow = self.workflow;
        for step in step.with_inner() {
            let (agents, mut tools) = match &step.work {
                Work::Flow(flow) => (flow.agents(), Vec::new()),
                Work::Tool { name, .. } => (Vec::new(), vec![name.clone()]),
                Work::Parallel(_) => continue,
            };
            let mut agents: Vec<_> =
                agents.into_iter().filter_map(|name| self.speaker(name).local()).collect();
            tools.extend(agents.iter().flat_map(|agent| agent.tools.clone()));
            for name in &tools {
                match workflow.tools.get(name).map(|tool| &tool.kind) {
                    Some(ToolKind::Workflow(nested)) => agents.extend(nested.local_agents()),
                    Some(_) => {}
                    None if may_be_skipped => {}
                    None => _ = self.offer(std::slice::from_ref(name)).await?,
                }
            }
            for agent in agents {
                self.meet(&agent.models[0], 0).await?;
            }
        }
        Ok(())
    }
}

/// Starts branches in order, `jobs` at a time. After a `Stop` none starts, and none is cancelled.
async fn run_branches(
    branches: impl Iterator<Item = impl Future<Output = Remains>>,
    jobs: usize,
) -> Vec<Remains> {
    let stopped = &Cell::new(false);
    let numbered =
        branches.take_while(|_| !stopped.get()).enumerate().map(|(position, branch)| async move {
            let remains = branch.await;
            stopped.set(stopped.get() || remains.answer.is_err());
            (position, remains)
        });
    let mut ended: Vec<_> = stream::iter(numbered).buffer_unordered(jobs).collect().await;
    ended.sort_by_key(|(position, _)| *position);
    ended.into_iter().map(|(_, remains)| remains).collect()
}
