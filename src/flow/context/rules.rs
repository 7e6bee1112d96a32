//! The `after` rules of context providers, which change the state.

use serde_json::Value;

use super::providers::providers_of;
use crate::flow::run::{Run, Scope, StateChange};
use crate::host::Stop;
use crate::template::TemplateContext;
use crate::workflow::{Agent, Provider};

/// Applies the agent's rules that follow `tool`, or those that follow a turn.
pub(in crate::flow) async fn after<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    agent: &'a Agent,
    tool: Option<&str>,
    names: &TemplateContext,
) -> Result<(), Stop> {
    follow(run, scope, providers_of(scope, agent), tool, names).await
}

/// A step has no providers of its own, so the rules of all of them follow its tool.
pub(in crate::flow) async fn after_step<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    tool: &str,
    args: &Value,
    result: &Value,
) -> Result<(), Stop> {
    if scope.workflow.context.is_empty() {
        return Ok(());
    }
    let names = TemplateContext::of("args", args).with("result", result);
    follow(run, scope, scope.workflow.context.values(), Some(tool), &names).await
}

async fn follow<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    providers: impl Iterator<Item = &'a Provider>,
    tool: Option<&str>,
    names: &TemplateContext,
) -> Result<(), Stop> {
    for provider in providers {
        let rules: Vec<_> =
            provider.after.iter().filter(|rule| rule.tool.as_deref() == tool).collect();
        if rules.is_empty()
            || !run
                .renderer(scope)
                .allows(provider.when.as_ref(), &TemplateContext::default())
                .await?
        {
            continue;
        }
        for rule in rules {
            let mut renderer = run.renderer(scope);
            if !renderer.allows(rule.when.as_ref(), names).await? {
                continue;
            }
            // Every value of a rule is worked out from the state as it was before the rule.
            let mut changes = Vec::new();
            for (name, value) in &rule.set {
                changes.push(StateChange::Set {
                    name: name.clone(),
                    value: renderer.plain(value, names).await?,
                });
            }
            for (name, value) in &rule.append {
                changes.push(StateChange::Append {
                    name: name.clone(),
                    items: renderer.list(value, names).await?,
                });
            }
            for change in changes {
                run.change_state(scope, change);
            }
        }
    }
    Ok(())
}

/// The rules that follow a turn do not run, so the state that they keep is now stale.
pub(in crate::flow) fn after_failed_turn<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    agent: &'a Agent,
) {
    let rules = providers_of(scope, agent)
        .flat_map(|provider| &provider.after)
        .filter(|rule| rule.tool.is_none());
    for name in rules.flat_map(|rule| rule.set.keys().chain(rule.append.keys())) {
        run.change_state(scope, StateChange::Missed { name: name.clone() });
    }
}

pub(in crate::flow) fn has_rules_after_turns<'a>(scope: &Scope<'a>, agent: &'a Agent) -> bool {
    providers_of(scope, agent).flat_map(|provider| &provider.after).any(|rule| rule.tool.is_none())
}
