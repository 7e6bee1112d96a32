//! The manager's conversation.

use super::team::Team;
use crate::flow::Halt;
use crate::flow::context::{Thread, assemble_input};
use crate::flow::model::{ModelCall, ReplyForm};
use crate::flow::run::{Renderer, Run, Spending};
use crate::flow::tools::ToolUse;
use crate::host::{Purpose, Stop};
use crate::model::{Entry, Priority, Reply};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::workflow::Prompt;

/// Starts it with the task ledger. What the fact sheet and the plan add to that is an entry of its
/// own, so that fitting may cut them and never the task.
pub(super) async fn open_thread<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Stop> {
    let scope = &team.scope();
    let mut renderer = run.renderer(scope);
    let opening = renderer
        .prompt(Prompt::TaskLedger, &TemplateContext::of("fact_sheet", ()).with("plan", ()))
        .await?;
    let whole = match team.plan {
        Some(_) => renderer.prompt(Prompt::TaskLedger, &TemplateContext::default()).await?,
        None => opening.clone(),
    };
    let (essential, rest) =
        whole.strip_prefix(&opening).map_or((&*whole, ""), |rest| (&opening, rest));
    tell_history(&mut renderer, &mut team.history.manager).await?;
    team.history.manager.push(Entry::user(essential, Priority::Essential));
    team.history.manager.push(Entry::user(rest.trim(), Priority::Context));
    if team.is_checked() && !team.uses.is_empty() {
        team.history.relay(results_text(&mut renderer, &team.uses).await?);
    }
    Ok(())
}

/// The conversation before the task, as an entry that fitting may cut.
pub(super) async fn tell_history(
    renderer: &mut Renderer<'_, '_>,
    thread: &mut Thread,
) -> Result<(), Stop> {
    if !renderer.scope.history.is_empty() {
        let text = renderer.prompt(Prompt::History, &TemplateContext::default()).await?;
        thread.push(Entry::user(text, Priority::Context));
    }
    Ok(())
}

pub(super) async fn show_facts<'a>(run: &mut Run<'a>, team: &mut Team<'a>) -> Result<(), Stop> {
    let scope = &team.scope();
    team.history
        .shown_to_manager
        .update(&mut run.renderer(scope), &team.facts, &mut team.history.manager, None)
        .await
}

/// What tools said, for those who did not call them. Verified facts are shown on their own.
pub(super) async fn results_text(
    renderer: &mut Renderer<'_, '_>,
    uses: &[ToolUse],
) -> Result<String, Stop> {
    let mut lines = Vec::new();
    for used in uses {
        let is_told = used
            .result
            .as_ref()
            .map_or_else(|failure| failure.is_from_the_tool(), |_| used.verifies.is_empty());
        if is_told {
            let result =
                cut_middle(used.text().trim(), renderer.scope.workflow.limits.max_tool_output);
            let names = TemplateContext::of("tool", &used.tool)
                .with("args", used.written_args())
                .with("result", result)
                .with("failed", used.result.is_err());
            lines.push(renderer.prompt(Prompt::ToolResult, &names).await?);
        }
    }
    lines.dedup();
    Ok(lines.join("\n"))
}

/// One call to the manager: its thread, then `passing`, which is not kept.
pub(super) async fn consult<'a>(
    run: &mut Run<'a>,
    team: &mut Team<'a>,
    purpose: Purpose,
    passing: &[Entry],
    form: ReplyForm,
) -> Result<Reply, Halt> {
    let scope = &team.scope();
    let mut entries = assemble_input(&mut run.renderer(scope), team.manager, &team.history.manager)
        .await?
        .entries;
    entries.extend_from_slice(passing);
    team.lineup
        .call(
            run,
            scope,
            &ModelCall { agent: team.manager, purpose, spending: Spending::Work, entries, form },
        )
        .await
}
