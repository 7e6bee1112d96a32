//! The settings of a Magentic flow.

use indexmap::IndexMap;
use regex::Regex;
use serde_json::Value;

use super::keys;
use super::reader::At;
use super::{Prompts, Speaker, Template, schema};

pub(crate) const LEDGER_FIELDS: [&str; 5] = [
    "is_request_satisfied",
    "is_in_loop",
    "is_progress_being_made",
    "next_speaker",
    "instruction_or_question",
];
pub(super) const LEDGER_SCHEMA_FILE: &str = "progress_ledger.json";

/// What every template of a Magentic flow sees.
pub(crate) const MAGENTIC_NAMES: &[&str] = &[
    "team",
    "facts",
    "missing_facts",
    "unavailable_facts",
    "fact_sheet",
    "plan",
    "ledger",
    "round",
    "stalls",
    "resets",
    "rounds_since_new_fact",
];

pub(crate) struct Magentic {
    pub manager: String,
    pub participants: Vec<String>,
    pub plan_review: bool,
    pub auto_approve: bool,
    pub trace_ledger: bool,
    pub facts: Vec<FactRule>,
    pub gather: Gather,
    pub finish_when: Option<Template>,
    pub prompts: Prompts,
    /// With the participants as the choices for the next speaker.
    pub ledger_schema: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gather {
    Managed,
    First,
}

pub(crate) struct FactRule {
    pub name: String,
    pub tool: String,
    pub required: bool,
    pub quote: Option<Regex>,
    /// The participants that have the tool; never empty.
    pub owners: Vec<String>,
}

impl Magentic {
    pub(super) fn read(at: At<'_>, agents: &IndexMap<String, Speaker>) -> Option<Self> {
        let fields = at.section(&keys::MAGENTIC)?;
        let declared = at.file.declared("agents");
        let manager = fields.need("manager").and_then(|at| {
            let name = at.name_among("agent", &declared)?;
            if let Some(Speaker::Remote(_)) = agents.get(&name) {
                return at.refuse(
                    format!("`{name}` is a remote agent, and a manager needs a model"),
                    "list it under `participants`, and name another manager",
                );
            }
            Some(name)
        });
        let listed = fields.need("participants")?;
        let mut participants: Vec<String> = Vec::new();
        let named = listed.list(|at| {
            let name = at.name_among("agent", &declared);
            match name {
                Some(name) if participants.contains(&name) => {
                    at.report(format!("`{name}` is listed twice"), "remove one")
                }
                _ => participants.extend(name),
            }
            Some(())
        });
        if named.is_empty() {
            listed.report("a team needs a participant", "list at least one agent");
        }
        // While a participant is itself in error, who owns a tool cannot be known.
        let team: Option<Vec<&Speaker>> =
            participants.iter().map(|name| agents.get(name)).collect();
        let team = team.filter(|team| team.len() == named.len());

        let flag = |key| fields.read(key, At::flag).unwrap_or(false);
        let modes = [("managed", Gather::Managed), ("first", Gather::First)];
        Some(Self {
            plan_review: flag("plan_review"),
            auto_approve: flag("auto_approve"),
            trace_ledger: flag("trace_ledger"),
            facts: fields
                .entries("facts", |name, at| FactRule::read(name, at, team.as_deref()))
                .into_values()
                .collect(),
            gather: fields.read("gather", |at| at.choice(&modes)).unwrap_or(Gather::Managed),
            finish_when: fields.read("finish_when", |at| at.condition(MAGENTIC_NAMES)),
            prompts: fields.read("prompts", Prompts::read).unwrap_or_default(),
            ledger_schema: read_ledger_schema(at, fields.get("ledger_schema"), &participants)?,
            manager: manager?,
            participants,
        })
    }
}

fn read_ledger_schema(
    flow: At<'_>,
    custom: Option<At<'_>>,
    participants: &[String],
) -> Option<Value> {
    let loader = flow.file.loader;
    let mut schema = match custom {
        Some(at) => at.schema()?.json,
        None => schema::parse_file(&loader.built_in(LEDGER_SCHEMA_FILE))
            .map_err(|e| loader.report(e))
            .ok()?,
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

impl FactRule {
    fn read(name: &str, at: At<'_>, team: Option<&[&Speaker]>) -> Option<Self> {
        let fields = at.section(&keys::FACT)?;
        let required = fields.read("required", At::flag).unwrap_or(true);
        let quote = fields.read("quote", |at| {
            let invalid = |error: regex::Error| {
                let why = error.to_string();
                let why = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
                at.report(
                    format!("this is not a regular expression: {why}"),
                    "mend it, and keep it in single quotes",
                );
            };
            Regex::new(&at.text()?).map_err(invalid).ok()
        });
        let named = fields.need("tool")?;
        let tool = named.one_tool()?;
        let owners =
            team?.iter().filter_map(|member| member.local()).filter(|agent| agent.has(&tool));
        let owners: Vec<String> = owners.map(|agent| agent.name.clone()).collect();
        if owners.is_empty() {
            return named.refuse(
                format!(
                    "no participant has the tool `{tool}`, so the fact `{name}` can never be had"
                ),
                "add the tool to a participant's `tools`",
            );
        }
        Some(Self { name: name.to_owned(), tool, required, quote, owners })
    }
}
