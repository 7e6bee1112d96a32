//! runner's own questions to a model. Each is asked under a schema, and neither it nor its reply
//! stays in the thread.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use crate::flow::Halt;
use crate::flow::model::{ModelCall, ReplyForm, ask_json};
use crate::flow::run::{Run, Spending};
use crate::flow::turn::state::{Turn, TurnRole};
use crate::host::{Purpose, Stop};
use crate::model::{Entry, Message, Priority, ReplySchema, Role};
use crate::template::TemplateContext;
use crate::text::{cut_middle, json};
use crate::workflow::Prompt;

pub(super) struct Question {
    /// Also names its schema.
    pub purpose: Purpose,
    /// What the model reads before it.
    pub entries: Vec<Entry>,
    pub prompt: Prompt,
    pub names: TemplateContext,
    pub schema: Value,
}

impl Question {
    /// `read` is given each JSON value of the reply, the last first.
    pub async fn ask<'a, T>(
        self,
        run: &mut Run<'a>,
        turn: &mut Turn<'a, '_>,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Halt> {
        let Self { purpose, mut entries, prompt, names, schema } = self;
        entries.push(Entry::user(turn.prompt(run, prompt, &names).await?, Priority::Essential));
        let form = ReplyForm::DescribedJson(ReplySchema {
            name: purpose.words().replace(' ', "_"),
            schema,
        });
        let call =
            ModelCall { agent: turn.agent, purpose, spending: Spending::Work, entries, form };
        ask_json(run, turn.scope, &mut turn.lineup, call, |reply| {
            json::values_in(reply.json_text()).iter().rev().find_map(&read)
        })
        .await
    }
}

/// An object that has all of these properties and no others, as strict servers demand.
pub(super) fn closed_object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// The turn so far. The list of tools stands in the system message, where a server's prompt cache
/// keeps it.
pub(super) async fn with_tool_list<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
) -> Result<Vec<Entry>, Stop> {
    let mut entries = turn.entries(run).await?;
    if let Some(system) = entries.first_mut().filter(|_| !turn.tools.is_empty()) {
        let specs: Vec<_> = turn.tools.iter().map(|owned| &owned.tool.spec).collect();
        let list = turn.prompt(run, Prompt::ToolList, &TemplateContext::of("tools", specs)).await?;
        system.message =
            Message::new(Role::System, format!("{}\n\n{list}", system.message.text()).trim_start());
    }
    Ok(entries)
}

/// The turn so far, with the same start as the requests for its calls had.
pub(super) async fn so_far<'a>(run: &mut Run<'a>, turn: &Turn<'a, '_>) -> Result<Vec<Entry>, Stop> {
    // Beside the agent's own schema, a list of tools would be a second form to follow.
    let has_list = turn.calls_under_schema(run)
        && turn.role != TurnRole::Manager
        && turn.agent.output_schema.is_none()
        && !turn.progress.are_tools_closed;
    if has_list { with_tool_list(run, turn).await } else { turn.entries(run).await }
}

/// What the turn is to answer: its input, and what providers have put beside it or in its place.
pub(super) fn request_in(entries: &[Entry], turn: &Turn<'_, '_>) -> String {
    let input = Cow::from(turn.request_text());
    let added = entries.iter().filter(|entry| entry.apart && entry.message.role == Role::User);
    let mut parts: Vec<_> = added.map(|entry| entry.message.text()).collect();
    if turn.team.is_some()
        || parts.is_empty()
        || entries.iter().any(|entry| !entry.apart && entry.message.text() == input)
    {
        parts.insert(0, input);
    }
    cut_middle(&parts.join("\n"), 600)
}
