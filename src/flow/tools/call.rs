//! What every call of a tool goes through: its arguments are checked before it runs, and its
//! result afterwards.

use serde_json::{Map, Value};

use super::execute::execute;
use super::offer::ToolOrigin;
use super::tool_use::is_blank;
use super::{
    Caller, Cause, FailureKind, Offered, ToolFailure, ToolUse, quotable, source, unfounded,
};
use crate::flow::run::{Renderer, Run, Scope};
use crate::host::{CallSummary, Event, Stop};
use crate::model::Mismatch;
use crate::template::TemplateContext;
use crate::text::json::{leaves, text_of};
use crate::text::values::{Form, sole_value};
use crate::text::{cut_middle, names};
use crate::workflow::{BuiltInTool, FactRule};

/// How much of a result an event or a summary holds.
const SHOWN: usize = 2000;

pub(in crate::flow) async fn call_tool<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    caller: Caller<'_>,
    tool: &Offered<'a>,
    args: Map<String, Value>,
) -> Result<ToolUse, Stop> {
    let (agent, key, written) = (caller.agent(), tool.key.clone(), Value::from(args.clone()));
    run.effects.emit(Event::ToolCalled {
        agent: agent.to_owned(),
        tool: key.clone(),
        args: written.clone(),
    });
    let mark = run.sources.mark();
    let mut used = match complete_arguments(args, tool) {
        Err(mismatch) => ToolUse::failed(
            key,
            written,
            ToolFailure::new(FailureKind::BadArguments, mismatch.to_string()),
        ),
        Ok(args) => match refuse_if_not_given(&mut run.renderer(scope), caller, tool, &args).await?
        {
            Some(refusal) => ToolUse::failed(key, args, refusal),
            None => {
                let result = Box::pin(execute(run, scope, caller, tool, &args)).await?;
                ToolUse { tool: key, args, result, verifies: Vec::new(), is_runners: false }
            }
        },
    };

    let limit = scope.workflow.limits.max_tool_output;
    let is_too_long = used.result.is_ok() && used.text().len() > limit;
    match caller {
        _ if is_too_long && caller.needs_all() => {
            used.result =
                Err(ToolFailure::of(&mut run.renderer(scope), Cause::TooLong { limit }).await?);
        }
        Caller::Step => {}
        Caller::Agent { name, facts, .. } => {
            if is_too_long {
                report_cut(run, scope, name, &used.tool);
            }
            verify_facts(&mut run.renderer(scope), facts, &mut used).await?;
        }
    }
    source::note(&mut run.sources, mark, tool, &used);
    if run.sources.keeps_places {
        run.sources.add_quotables(quotable::parts_of(tool, &used));
    }
    report(run, agent, &used);
    Ok(used)
}

/// Tells of a call's result, also of one that was never run.
pub(in crate::flow) fn report(run: &mut Run<'_>, agent: &str, used: &ToolUse) {
    run.sources.note_call(used.has_result());
    let (agent, tool, ok) = (agent.to_owned(), used.tool.clone(), used.result.is_ok());
    let result = cut_middle(&used.text(), SHOWN);
    run.effects.emit(Event::ToolReturned {
        agent: agent.clone(),
        tool: tool.clone(),
        ok,
        result: result.clone(),
    });
    let agent = Some(agent).filter(|agent| !agent.is_empty());
    run.findings.calls.push(CallSummary { agent, tool, args: used.written_args(), ok, result });
}

/// The middle of a result was left out before `agent` could read it.
pub(super) fn report_cut(run: &mut Run<'_>, scope: &Scope<'_>, agent: &str, tool: &str) {
    let limit = scope.workflow.limits.max_tool_output;
    run.fall_short(format!(
            "{agent} read only the start and the end of what `{tool}` gave, which is over {limit} bytes; \
         raise max_tool_output under `limits`, or have the tool give less"
));
}

/// Checks the arguments. For a declared tool, each absent one takes its default, or null.
pub(in crate::flow) fn complete_arguments(
    mut args: Map<String, Value>,
    tool: &Offered<'_>,
) -> Result<Value, Mismatch> {
    let Some(schema) = &tool.parameters else { return Ok(args.into()) };
    let declared = match tool.origin {
        ToolOrigin::Declared(_) => schema.json["properties"].as_object(),
        ToolOrigin::Mcp { .. } | ToolOrigin::Agent(_) => None,
    };
    if schema.check(&args.clone().into()).is_err() {
        // Models write null for an argument that they mean to leave out.
        args.retain(|_, value| !value.is_null());
    }
    let defaults =
        || declared.into_iter().flatten().map(|(name, property)| (name, &property["default"]));
    for (name, default) in defaults().filter(|(_, default)| !default.is_null()) {
        args.entry(name).or_insert_with(|| default.clone());
    }
    let mut args = schema.accept(args.into())?;
    if let Value::Object(args) = &mut args {
        for (name, default) in defaults() {
            args.entry(name).or_insert_with(|| default.clone());
        }
    }
    Ok(args)
}

async fn refuse_if_not_given(
    renderer: &mut Renderer<'_, '_>,
    caller: Caller<'_>,
    tool: &Offered<'_>,
    args: &Value,
) -> Result<Option<ToolFailure>, Stop> {
    if let Some(refusal) = unfounded::refusal(renderer, tool, args).await? {
        return Ok(Some(refusal));
    }
    let has_default = matches!(caller, Caller::Agent { is_checked: true, .. })
        && !tool.works_on_files()
        && !matches!(tool.built_in(), Some(BuiltInTool::Shell(_) | BuiltInTool::Fetch { .. }));
    for (argument, value) in args.as_object().into_iter().flatten() {
        let declared = tool.spec.parameters["properties"][argument].to_string();
        let is_made_up = |part: &&String| match tool.given() {
            Some(given) => given.contains(argument) && !renderer.sources.have_whole(part),
            // A new name may be put together from the task's words, as "bug-12" is from "bug 12".
            None => {
                has_default
                    && is_id(argument, part)
                    && !declared.contains(&Value::from(part.as_str()).to_string())
                    && !renderer.sources.have_whole(part)
                    && !renderer.sources.have_whole(&part.replace(['-', '_'], " "))
            }
        };
        if let Some(value) = leaves(value).iter().find(is_made_up) {
            let value = &cut_middle(value, 200);
            return ToolFailure::of(renderer, Cause::NotGiven { argument, value }).await.map(Some);
        }
    }
    Ok(None)
}

/// Digits alone are an id only under a name that says so, and if they are too many for a default.
fn is_id(argument: &str, value: &str) -> bool {
    match sole_value(value).map(|value| value.form()) {
        Some(Form::Id | Form::Url) => true,
        Some(Form::Number) => value.len() > 2 && names::words(argument).ends_with(&["id".into()]),
        _ => false,
    }
}

/// Notes the facts that the result verifies. If its tool has facts and it verifies none of them,
/// the call has failed.
async fn verify_facts(
    renderer: &mut Renderer<'_, '_>,
    facts: &[&FactRule],
    used: &mut ToolUse,
) -> Result<(), Stop> {
    let own: Vec<_> = facts.iter().filter(|fact| fact.tool == used.tool).collect();
    let Ok(found) = &used.result else { return Ok(()) };
    if own.is_empty() {
        return Ok(());
    }
    let names = TemplateContext::of("args", &used.args).with("result", &found.value);
    for fact in own {
        let holds = match &fact.when {
            Some(when) => renderer.holds_of_outside(when, &names).await?,
            None => !is_blank(&found.value),
        };
        if holds {
            used.verifies.push(fact.name.clone());
        }
    }
    if used.verifies.is_empty() {
        let result = &cut_middle(&text_of(&found.value), SHOWN);
        let cause =
            if is_blank(&found.value) { Cause::Blank } else { Cause::FailsCondition { result } };
        used.result = Err(ToolFailure::of(renderer, cause).await?);
    }
    Ok(())
}
