//! A `magentic` flow.

use serde_json::Value;

use super::agents::{Agents, agent_name};
use super::{facts, prompts};
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::keys::{GATHERS, Keys, MagenticKeys};
use crate::workflow::load::scalars::{choice, distinct_names, flag};
use crate::workflow::load::schemas;
use crate::workflow::load::templates::condition;
use crate::workflow::magentic::LEDGER_SCHEMA;
use crate::workflow::yaml::SourceFile;
use crate::workflow::{LEDGER_FIELDS, MAGENTIC_NAMES, Magentic, Speaker};

pub(super) fn read(at: NodeCursor<'_>, agents: &Agents) -> Option<Magentic> {
    let keys = MagenticKeys::read(at)?;
    let manager = keys.manager.need().and_then(|at| manager(at, agents));
    let listed = keys.participants.need()?;
    let participants = distinct_names(listed, agent_name);
    let written = listed.list(Some).len();
    if written == 0 {
        listed.report("a team needs a participant", "list at least one agent");
    }
    // While a participant is itself in error, who owns a tool cannot be known.
    let team: Vec<&Speaker> = participants.iter().filter_map(|name| agents.get(name)).collect();
    let team = (team.len() == written).then_some(&team[..]);

    Some(Magentic {
        plan_review: keys.plan_review.read(flag).unwrap_or(false),
        auto_approve: keys.auto_approve.read(flag).unwrap_or(false),
        trace_ledger: keys.trace_ledger.read(flag).unwrap_or(false),
        facts: facts::of_team(keys.facts, team),
        gather: keys.gather.read(|at| choice(at, GATHERS)),
        finish_when: keys.finish_when.read(|at| condition(at, MAGENTIC_NAMES)),
        prompts: keys.prompts.read(prompts::read).unwrap_or_default(),
        ledger_schema: ledger_schema(at, keys.ledger_schema.get(), &participants)?,
        manager: manager?,
        participants,
    })
}

fn manager(at: NodeCursor<'_>, agents: &Agents) -> Option<String> {
    let name = agent_name(at)?;
    if let Some(Speaker::Remote(_)) = agents.get(&name) {
        return at.refuse(
            format!("`{name}` is a remote agent, and a manager needs a model"),
            "list it under `participants`, and name another manager",
        );
    }
    Some(name)
}

fn ledger_schema(
    flow: NodeCursor<'_>,
    custom: Option<NodeCursor<'_>>,
    participants: &[String],
) -> Option<Value> {
    let loader = flow.file.loader;
    let mut schema = match custom {
        Some(at) => schemas::schema(at)?.json,
        None => {
            let source = SourceFile::built_in("progress_ledger.json", LEDGER_SCHEMA);
            loader.ok_or_report(schemas::parse_file(&source))?
        }
    };
    for field in LEDGER_FIELDS {
        let path = format!("/properties/{field}");
        // The speaker's choices go into its own definition, which a `$ref` may share.
        let target =
            schema.pointer(&path).and_then(|field| field["$ref"].as_str()?.strip_prefix('#'));
        if let Some(definition) = target.and_then(|target| schema.pointer(target)).cloned() {
            *schema.pointer_mut(&path)? = definition;
        }
        if !schema.pointer(&format!("{path}/properties/answer")).is_some_and(Value::is_object) {
            return custom.unwrap_or(flow).refuse(
                format!("the ledger's schema lacks `{field}.answer`"),
                "a custom schema may add fields, and must keep the five built-in ones",
            );
        }
    }
    schema["properties"]["next_speaker"]["properties"]["answer"]["enum"] = participants.into();
    Some(schema)
}
