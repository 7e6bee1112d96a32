//! Running each kind of tool.

use std::time::Duration;

use serde_json::{Value, json};

use super::call::report_cut;
use super::delegate::delegate;
use super::offer::ToolOrigin;
use super::terms::Terms;
use super::{
    Caller, Cause, FailureKind, Found, Offered, ToolFailure, ToolResult, action, built_in, lookup,
    nested,
};
use crate::flow::run::{Renderer, Run, Scope};
use crate::host::{
    Action, Extent, FileView, Job, Question, Stop, ToolErrorKind, ToolOutput, approves,
};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::{self, without_half_characters};
use crate::workflow::{ActionTemplate, Template, ToolKind, Tree};

/// How much of a response, or of a command's output, a `result` template may read.
const MAX_RESPONSE: usize = 16 << 20;

const NO_MATCH: ToolErrorKind = ToolErrorKind::Exit { code: 1, is_silent: true };

/// An action that is ready to be carried out.
struct Prepared<'p> {
    tool: &'p Offered<'p>,
    action: Action,
    needs_approval: bool,
    timeout: Option<Duration>,
    /// `None` for an MCP server's tool.
    declared: Option<(&'p ActionTemplate, Terms<'p>)>,
}

pub(super) async fn execute<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    caller: Caller<'_>,
    offered: &Offered<'a>,
    args: &Value,
) -> Result<ToolResult, Stop> {
    let (key, names) = (&offered.key, &TemplateContext::of("args", args));
    let tool = match &offered.origin {
        ToolOrigin::Declared(tool) => *tool,
        ToolOrigin::Agent(agent) => return delegate(run, scope, caller, agent, args).await,
        ToolOrigin::Mcp { name, server, tool, .. } => {
            let connection = action::connection(&mut run.renderer(scope), name, server).await?;
            let action = Action::Mcp { connection, tool: tool.clone(), arguments: args.clone() };
            let (needs_approval, timeout) = (server.needs_approval(tool), server.timeout);
            return carry_out(
                run,
                scope,
                caller,
                Prepared { tool: offered, action, needs_approval, timeout, declared: None },
                names,
            )
            .await;
        }
    };
    // An action is approved further down, once it can be shown exactly.
    if tool.needs_approval
        && !matches!(tool.kind, ToolKind::Action(_))
        && let Some(refusal) =
            ask_approval(&mut run.renderer(scope), key, &args.to_string()).await?
    {
        return Ok(Err(refusal));
    }
    match &tool.kind {
        ToolKind::Template(template) => {
            Ok(Ok(Found::in_workflow(run.renderer(scope).value(template, names).await?)))
        }
        ToolKind::Lookup(table) => lookup::look_up(&mut run.renderer(scope), table, names).await,
        ToolKind::Ask { question, each } => {
            let answer =
                ask_person(&mut run.renderer(scope), key, question, each.as_ref(), names).await?;
            Ok(Ok(Found::in_workflow(answer)))
        }
        ToolKind::Workflow(workflow) => {
            nested::run_nested(run, scope, caller, key, workflow, args).await
        }
        ToolKind::Action(declared) => {
            let terms = Terms::of(run, scope, caller, tool, declared);
            let action =
                match action::action(&mut run.renderer(scope), declared, args, &terms).await? {
                    Ok(action) => action,
                    Err(refusal) => return Ok(Err(refusal)),
                };
            let (needs_approval, timeout) = (tool.needs_approval, tool.timeout);
            carry_out(
                run,
                scope,
                caller,
                Prepared {
                    tool: offered,
                    action,
                    needs_approval,
                    timeout,
                    declared: Some((declared, terms)),
                },
                names,
            )
            .await
        }
    }
}

/// Gives the refusal, if the person does not approve.
async fn ask_approval(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    shown: &str,
) -> Result<Option<ToolFailure>, Stop> {
    let answer =
        &renderer.effects.ask(key, Question::Approval { text: format!("{key}: {shown}") }).await?;
    if approves(answer) {
        return Ok(None);
    }
    renderer.sources.add_given(answer);
    ToolFailure::of(renderer, Cause::Refused { answer }).await.map(Some)
}

async fn carry_out<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    caller: Caller<'_>,
    prepared: Prepared<'_>,
    names: &TemplateContext,
) -> Result<ToolResult, Stop> {
    let Prepared { tool, action, needs_approval, timeout, declared } = prepared;
    let key = &tool.key;
    let (declared, terms) = declared.unzip();
    if needs_approval {
        let mut renderer = run.renderer(scope);
        let preview = match (&action, declared.and_then(ActionTemplate::built_in)) {
            (Action::Local(action), Some(_)) => {
                built_in::preview(&mut renderer, key, action).await?
            }
            _ => None,
        };
        let shown = preview.unwrap_or_else(|| action.to_string());
        if let Some(refusal) = ask_approval(&mut renderer, key, &shown).await? {
            return Ok(Err(refusal));
        }
    }
    let shape = declared.and_then(ActionTemplate::result);
    let limit = if shape.is_some() { MAX_RESPONSE } else { scope.workflow.limits.max_tool_output };
    let job = Job {
        read_only: tool.only_reads() && !matches!(action, Action::Local(_)),
        action,
        takes_pictures: caller.sees() && shape.is_none(),
        tool: key.to_owned(),
        timeout: timeout
            .unwrap_or(Job::DEFAULT_TIMEOUT)
            .min(run.effects.budget.time_for_tool(caller.is_step())),
        max_output: limit,
        stops_run: caller.is_step() && !scope.may_fail,
        item: if caller.is_step() { scope.item.clone() } else { None },
    };
    let ToolOutput { text, was_cut, status, data, pictures, notes, doubt, view } =
        match run.effects.run_job(job).await? {
            Ok(output) => output,
            Err(error) if error.kind == NO_MATCH && !caller.is_step() => {
                return ToolFailure::of(&mut run.renderer(scope), Cause::NoMatch).await.map(Err);
            }
            Err(error) => return Ok(Err(ToolFailure::new(FailureKind::Failed, error.message))),
        };
    for note in notes {
        run.warn(note);
    }
    if let Some((terms, view)) = terms.as_ref().zip(view) {
        // A result over the limit is cut before a model sees it.
        let extent = if text.len() > limit { Extent::Excerpt } else { view.extent };
        terms.note_view(run, caller, FileView { extent, ..*view }, &text);
    }
    if was_cut && (caller.needs_all() || shape.is_some()) {
        return ToolFailure::of(&mut run.renderer(scope), Cause::TooLong { limit }).await.map(Err);
    } else if was_cut {
        report_cut(run, scope, caller.agent(), key);
    }
    // An author's query may well find nothing. A model's is sent back.
    match doubt {
        Some(doubt) if caller.is_step() && !terms.is_some_and(|it| it.has_models_query()) => {
            run.findings.warn_here(&run.effects, format!("{key}: {doubt}"))
        }
        Some(doubt) => return Ok(Err(ToolFailure::new(FailureKind::Failed, doubt))),
        None => {}
    }
    let Some(shape) = shape else {
        return Ok(Ok(Found { pictures, ..Found::from_outside(data.unwrap_or(text.into())) }));
    };

    let names = match data {
        Some(details) => (names.clone().with("stdout", &text))
            .with("stderr", &details["stderr"])
            .with("exit_code", &details["exit_code"]),
        None => {
            let json = json::data(&without_half_characters(&text)).unwrap_or_default();
            names.clone().with("response", json!({"status": status, "json": json, "text": text}))
        }
    };
    let mut renderer = run.renderer(scope);
    Ok(match renderer.value_from_outside(shape, &names).await? {
        Some(value) => Ok(Found::from_outside(value)),
        None => Err(ToolFailure::of(
            &mut renderer,
            Cause::UnexpectedResponse { response: &cut_middle(&text, 1000) },
        )
        .await?),
    })
}

async fn ask_person(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    question: &Template,
    each: Option<&Tree>,
    names: &TemplateContext,
) -> Result<Value, Stop> {
    let Some(each) = each else { return ask_once(renderer, key, question, names).await };
    let mut answers = Vec::new();
    for item in renderer.list(each, names).await? {
        answers.push(ask_once(renderer, key, question, &names.clone().with("item", item)).await?);
    }
    Ok(answers.into())
}

async fn ask_once(
    renderer: &mut Renderer<'_, '_>,
    key: &str,
    question: &Template,
    names: &TemplateContext,
) -> Result<Value, Stop> {
    let text = renderer.text(question, names).await?;
    let answer = renderer.effects.ask(key, Question::Ask { text }).await?;
    renderer.sources.add_given(&answer);
    Ok(answer.into())
}
