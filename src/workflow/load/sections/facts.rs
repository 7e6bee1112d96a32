//! `facts`, on a team, an agent or a provider.

use regex::Regex;

use super::tools::one_tool;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Field;
use crate::workflow::load::keys::{FactKeys, Keys};
use crate::workflow::load::scalars::{flag, text};
use crate::workflow::load::templates::condition;
use crate::workflow::{FactRule, Speaker};

/// `team` is absent while a participant is in error.
pub(super) fn of_team(field: Field<'_>, team: Option<&[&Speaker]>) -> Vec<FactRule> {
    let facts = field.entries(|name, at| {
        let (mut fact, named) = read(name, at)?;
        let agents = team?.iter().filter_map(|member| member.local());
        fact.owners =
            agents.filter(|agent| agent.has(&fact.tool)).map(|agent| agent.name.clone()).collect();
        if fact.owners.is_empty() {
            let tool = &fact.tool;
            return named.refuse(
                format!(
                    "no participant has the tool `{tool}`, so the fact `{name}` can never be had"
                ),
                "add the tool to a participant's `tools`",
            );
        }
        Some(fact)
    });
    facts.into_values().collect()
}

pub(super) fn of_agent(
    field: Field<'_>,
    agent: &str,
    has_tool: impl Fn(&str) -> bool,
) -> Vec<FactRule> {
    let facts = field.entries(|name, at| {
        let (fact, named) = read(name, at)?;
        if !has_tool(&fact.tool) {
            report_missing_tool(named, agent, &fact);
        }
        Some(fact)
    });
    facts.into_values().collect()
}

/// Their tools are checked at each agent that has the provider.
pub(super) fn of_provider(field: Field<'_>) -> Vec<FactRule> {
    field.entries(read).into_values().map(|(fact, _)| fact).collect()
}

pub(super) fn report_missing_tool(at: NodeCursor<'_>, agent: &str, fact: &FactRule) {
    let FactRule { name, tool, .. } = fact;
    at.report(
        format!("`{agent}` does not have the tool `{tool}`, so the fact `{name}` can never be had"),
        format!("add `{tool}` to its `tools`"),
    );
}

/// The fact, and the place that names its tool.
fn read<'a>(name: &str, at: NodeCursor<'a>) -> Option<(FactRule, NodeCursor<'a>)> {
    let keys = FactKeys::read(at)?;
    let required = keys.required.read(flag).unwrap_or(true);
    let quote = keys.quote.read(regex);
    let when = keys.when.read(|at| condition(at, &["args", "result"]));
    let named = keys.tool.need()?;
    let (name, tool) = (name.to_owned(), one_tool(named)?);
    Some((FactRule { name, tool, required, quote, when, owners: Vec::new() }, named))
}

fn regex(at: NodeCursor<'_>) -> Option<Regex> {
    let error = match Regex::new(&text(at)?) {
        Ok(regex) => return Some(regex),
        Err(error) => error.to_string(),
    };
    let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    at.refuse(
        format!("this is not a regular expression: {why}"),
        "mend it, and keep it in single quotes",
    )
}
