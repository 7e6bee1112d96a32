//! `each` and `parallel`. Branches share nothing and are joined in the written order, so the order
//! in which their results arrive changes nothing.

use serde_json::Value;

use super::guard::{Guard, test_when};
use super::outage::{ItemEnding, OutageWatch};
use super::schedule::run_branches;
use super::steps::{do_work, run_step};
use crate::flow::answer::{Answer, Fault};
use crate::flow::model::probe_window_if_unknown;
use crate::flow::run::{Findings, Queue, Run, Scope, Sources, StateChange, StepResult};
use crate::flow::tools::offer;
use crate::host::{EndedItem, Event, Stop, Usage};
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::text::{cut_middle, fingerprint};
use crate::workflow::{Step, ToolKind, Tree, Work};

/// What is left of a branch that has ended.
struct Branch {
    answer: Result<Answer, Stop>,
    spent: Usage,
    findings: Findings,
    sources: Sources,
    changes: Vec<StateChange>,
    /// The results of the steps inside it.
    steps: Vec<(String, StepResult)>,
}

pub(super) async fn each<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    step: &'a Step,
    written: &Tree,
) -> Result<Answer, Stop> {
    let inherited = written
        .templates()
        .into_iter()
        .filter_map(|list| run.store.gravest_fault_read_by(list))
        .max();
    let items =
        items(run.renderer(scope).plain(written, &TemplateContext::default()).await?, written)?;
    if items.is_empty() {
        let message =
            "`each` has no items, so the step did nothing; check the list that it is given";
        run.findings.warn_here(&run.effects, message.into());
    } else {
        prepare_servers(run, scope, step, false).await?;
    }
    let path =
        if step.id.is_some() { run.effects.path.clone() } else { run.effects.path_to("each") };
    let path = run.effects.fresh_path(path);
    let budget = run.effects.budget.share_for_item(items.len(), &scope.workflow.limits);
    run.effects.emit(Event::Forked { branches: items.len() as u64, items: true });
    let fingerprints = items.iter().map(fingerprint_of).collect();
    run.effects.emit(Event::ItemsListed { batch: path.clone(), fingerprints });
    run.sources.share();

    let queue = Queue::default();
    let watch =
        &OutageWatch::new(&path, items.len(), step.max_failures_in_a_row, scope.item.clone());
    let branches = items.into_iter().enumerate().map(|(index, item)| {
        let mut branch = run.branch(format!("{path}[{index}]"), budget.clone());
        let started = Event::BranchStarted { item: Some(fingerprint_of(&item)) };
        let names = TemplateContext::of("item", item).with("index", index);
        let scope = Scope {
            may_fail: true,
            ticket: Some(queue.ticket(index)),
            item: Some(watch.item(index)),
            ..scope.with_names(&names)
        };
        let batch = &path;
        async move {
            branch.effects.emit(started);
            let answer = run_item(&mut branch, &scope, step).await;
            if let Ok(answer) = &answer {
                watch.end(index, item_ending(answer, &branch.findings));
                branch.effects.emit(Event::ItemEnded(Box::new(EndedItem {
                    step: batch.clone(),
                    index,
                    answer: answer.value.clone(),
                    error: branch.findings.complaint(),
                })));
            }
            let answer = answer.map_err(|stop| naming_item(stop, &branch.effects.path));
            end(branch, answer, Vec::new())
        }
    });
    let ended =
        run_branches(branches, step.jobs, &queue, watch, |branch| branch.answer.as_ref().err())
            .await;
    run.effects.budget.allow_more_calls(ended.iter().map(|branch| branch.spent.model_calls).sum());
    Ok(join(run, scope, ended)?.with_fault(inherited))
}

fn fingerprint_of(item: &Value) -> String {
    fingerprint(&item.to_string())
}

fn items(list: Value, written: &Tree) -> Result<Vec<Value>, Stop> {
    match list {
        Value::Array(items) => Ok(items),
        Value::Null => Ok(Vec::new()),
        other => {
            let message =
                format!("`each` needs a list, and got {}", cut_middle(&other.to_string(), 80));
            let help = "a filter such as `from_csv` or `from_json` makes one from text";
            Err(Stop::Invalid(if let Tree::Leaf(template) = written {
                template.mistake(&message, help)
            } else {
                message
            }))
        }
    }
}

/// An item that failed is null, and the batch goes on.
async fn run_item<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    step: &'a Step,
) -> Result<Answer, Stop> {
    let when = if step.filters_items() { step.when.as_ref() } else { None };
    match test_when(&mut run.renderer(scope), when).await? {
        Guard::Open => {}
        Guard::Shut => return Ok(Answer::default()),
        Guard::Undecided => return Ok(Answer::missing(Fault::Incomplete)),
    }
    match do_work(run, scope, step).await.map(|stepped| stepped.into_answer()) {
        Ok(answer) if answer.fault >= Some(Fault::Failed) => Ok(Answer::missing(Fault::Failed)),
        Err(Stop::ToolFailed(why) | Stop::Rejected(why)) => {
            run.fall_short(why);
            Ok(Answer::missing(Fault::Failed))
        }
        other => other,
    }
}

/// An item that is itself a batch has failed if all of its own items have.
fn item_ending(answer: &Answer, findings: &Findings) -> ItemEnding {
    let is_all_null = |items: &Vec<Value>| items.iter().all(Value::is_null);
    let has_failed = answer.fault >= Some(Fault::Failed)
        || (answer.fault.is_some() && answer.value.as_array().is_some_and(is_all_null));
    match &answer.value {
        _ if has_failed => ItemEnding::Failed(findings.last_warning().to_owned()),
        Value::Null => ItemEnding::LeftOut,
        _ => ItemEnding::Answered,
    }
}

/// A mistake in a template may show for one item only. The innermost item is the one to name.
fn naming_item(stop: Stop, path: &str) -> Stop {
    const LEAD: &str = "\nthis happened in the item ";
    match stop {
        Stop::Invalid(message) if !message.contains(LEAD) => {
            Stop::Invalid(format!("{message}{LEAD}{path}"))
        }
        other => other,
    }
}

/// `jobs` bounds how many run at once.
pub(super) async fn parallel<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    steps: &'a [Step],
    jobs: usize,
) -> Result<Answer, Stop> {
    let mut paths = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        prepare_servers(run, scope, step, step.when.is_some()).await?;
        let name = step.id.clone().unwrap_or_else(|| format!("parallel[{position}]"));
        paths.push(run.effects.fresh_path(run.effects.path_to(&name)));
    }
    let budget = run.effects.budget.share(steps.len());
    run.effects.emit(Event::Forked { branches: steps.len() as u64, items: false });
    run.sources.share();

    // An item's place in a queue is for one waiter only.
    let scope = &Scope { ticket: None, ..scope.clone() };
    let branches = steps.iter().zip(paths).map(|(step, path)| {
        let mut branch = run.branch(path, budget.clone());
        async move {
            branch.effects.emit(Event::BranchStarted { item: None });
            let answer =
                run_step(&mut branch, scope, step).await.map(|stepped| stepped.into_answer());
            let ids = step.with_inner().into_iter().filter_map(|step| step.id.as_ref());
            let steps =
                ids.filter_map(|id| Some((id.clone(), branch.store.step(id)?.clone()))).collect();
            end(branch, answer, steps)
        }
    });
    let ended =
        run_branches(branches, jobs, &Queue::default(), &OutageWatch::default(), |branch| {
            branch.answer.as_ref().err()
        })
        .await;
    let is_unguarded = |branch: &Branch| {
        branch.answer.as_ref().is_ok_and(|answer| answer.fault == Some(Fault::Unguarded))
    };
    let fault = ended.iter().any(is_unguarded).then_some(Fault::Unguarded);
    Ok(join(run, scope, ended)?.with_fault(fault))
}

fn end(run: Run<'_>, answer: Result<Answer, Stop>, steps: Vec<(String, StepResult)>) -> Branch {
    let Run { effects, mut findings, store, mut sources, .. } = run;
    if findings.has_fallen_short()
        && let Some(share) = effects.budget.used_up_share()
    {
        findings.warn_here(&effects, share);
    }
    if let Ok(answer) = &answer {
        let answer = cut_middle(&text_of(&answer.value), 2000);
        effects.emit(Event::BranchEnded { ok: !findings.has_fallen_short(), answer });
    }
    sources.shrink();
    Branch {
        answer,
        spent: effects.budget.spent,
        findings,
        sources,
        changes: store.into_changes(),
        steps,
    }
}

/// The first `Stop` in the written order wins.
fn join(run: &mut Run<'_>, scope: &Scope<'_>, ended: Vec<Branch>) -> Result<Answer, Stop> {
    let (mut answers, mut changes, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for branch in ended {
        run.effects.budget.spent.add(branch.spent);
        run.findings.merge(branch.findings);
        run.sources.merge(branch.sources);
        answers.push(branch.answer);
        changes.extend(branch.changes);
        steps.extend(branch.steps);
    }
    let answers = answers.into_iter().collect::<Result<Vec<_>, _>>()?;
    for (id, result) in steps {
        run.store.set_step(&id, result);
    }
    run.effects.emit(Event::Joined);
    run.merge_state(scope, &changes);
    let fault = answers.iter().any(|answer| answer.fault.is_some()).then_some(Fault::Incomplete);
    Ok(Answer::new(answers.into_iter().map(|answer| answer.value).collect(), fault))
}

/// Reads windows and tool lists once before a fork, so that no branch has to. An MCP server is not
/// started for a step that may be skipped.
async fn prepare_servers<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    step: &'a Step,
    may_be_skipped: bool,
) -> Result<(), Stop> {
    let may_be_skipped =
        may_be_skipped || step.with_inner()[1..].iter().any(|inner| inner.when.is_some());
    for step in step.with_inner() {
        let mut tools = match &step.work {
            Work::Tool { name, .. } => vec![name.clone()],
            Work::Flow(_) | Work::Route(_) => Vec::new(),
            Work::Parallel(_) | Work::Set(_) | Work::Stop(_) => continue,
        };
        let agents =
            scope.workflow.with_delegates(scope.workflow.agents_of(step).into_iter().collect());
        let mut agents: Vec<_> =
            agents.into_iter().filter_map(|name| scope.speaker(name).local()).collect();
        tools.extend(agents.iter().flat_map(|agent| agent.tools.clone()));
        for name in &tools {
            match scope.workflow.tools_at(name).next().map(|(_, tool)| &tool.kind) {
                Some(ToolKind::Workflow(nested)) => agents.extend(nested.local_agents()),
                None if !may_be_skipped => {
                    drop(offer(run, scope, std::slice::from_ref(name)).await?)
                }
                Some(_) | None => {}
            }
        }
        for model in agents.into_iter().flat_map(|agent| &agent.models) {
            probe_window_if_unknown(run, model, 0).await?;
        }
    }
    Ok(())
}
