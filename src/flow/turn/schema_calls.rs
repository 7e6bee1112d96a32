//! Tool calls for a model that does not make them natively. It is asked for the next call as JSON
//! under a schema, and after each result whether anything is still needed.

use serde_json::{Map, Value, json};

use super::calls::OwnedTool;
use super::converse::{Move, close_tools, mark_read};
use super::review::{self, Review, Wanted};
use super::{Draft, Turn};
use crate::flow::Halt;
use crate::flow::model::ReplyForm;
use crate::flow::run::{Run, Spending};
use crate::flow::tools::{FailureKind, Origin};
use crate::host::{Purpose, Stop};
use crate::model::{Call, Entry, Message, Priority, Reply, ReplySchema, Role, ToolChoice};
use crate::template::TemplateContext;
use crate::text::{json, names};
use crate::workflow::Prompt;

/// After this many calls in a row that bring nothing new, there is nothing more to find.
const MOST_FRUITLESS: usize = 3;
/// What a model writes for the tool, when it has no call to make.
const NO_TOOL: &str = "none";

pub(super) async fn next_move<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    entries: Vec<Entry>,
    tools: &[OwnedTool<'a>],
    choice: ToolChoice,
) -> Result<Move, Halt> {
    let entries = with_tool_list(run, turn, entries, tools).await?;
    let has_new_result =
        turn.attempt.review.is_none() && turn.uses.last().is_some_and(|used| used.result.is_ok());
    if has_new_result && choice == ToolChoice::Auto {
        let wanted =
            if turn.agent.output_schema.is_none() { Wanted::Answer } else { Wanted::Nothing };
        match review::ask(run, turn, entries.clone(), tools, wanted).await? {
            Review::Complete { answer } if !answer.is_empty() => {
                turn.attempt.review = Some(Review::Complete { answer: answer.clone() });
                return Ok(Move::Replied(Draft::of_text(answer)));
            }
            Review::Complete { .. } | Review::Unreadable => return Ok(Move::NoCall),
            incomplete @ Review::Incomplete { .. } => turn.attempt.review = Some(incomplete),
        }
    }
    if turn.attempt.fruitless.len() >= MOST_FRUITLESS {
        return Ok(give_up(run, turn).await?);
    }

    // Nobody is made to go on calling once a call has come to nothing: the next could do harm.
    let must_call = choice == ToolChoice::Required || (turn.is_checked() && turn.is_final());
    let may_stop = !must_call || !turn.attempt.fruitless.is_empty();
    match ask_for_call(run, turn, entries, tools, may_stop).await? {
        Some(call) => {
            // A model that is asked for call after call may well repeat one.
            turn.settled = turn.uses.len();
            Ok(Move::Calls(Reply { calls: vec![call], ..Reply::default() }))
        }
        None if must_call => Ok(give_up(run, turn).await?),
        None => Ok(Move::NoCall),
    }
}

/// The list stands in the system message, where a server's prompt cache keeps it.
pub(super) async fn with_tool_list<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
    mut entries: Vec<Entry>,
    tools: &[OwnedTool<'a>],
) -> Result<Vec<Entry>, Stop> {
    if let Some(system) = entries.first_mut().filter(|_| !tools.is_empty()) {
        let specs: Vec<_> = tools.iter().map(|owned| &owned.tool.spec).collect();
        let list = turn.prompt(run, Prompt::ToolList, &TemplateContext::of("tools", specs)).await?;
        system.message =
            Message::new(Role::System, format!("{}\n\n{list}", system.message.text()).trim_start());
    }
    Ok(entries)
}

/// A checked answer ends here, with what the last review said. Any other is asked for in words.
async fn give_up<'a>(run: &mut Run<'a>, turn: &mut Turn<'a, '_>) -> Result<Move, Stop> {
    if !(turn.is_checked() && turn.is_final()) {
        close_tools(run, turn).await?;
        return Ok(Move::Again);
    }
    turn.attempt.tools_closed = true;
    let answer = turn.attempt.review.as_ref().map(|review| review.answer().to_owned());
    Ok(Move::Replied(Draft::of_text(answer.unwrap_or_default())))
}

/// `None` if the model has no call to make, or wrote none that can be read.
async fn ask_for_call<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut entries: Vec<Entry>,
    tools: &[OwnedTool<'a>],
    may_stop: bool,
) -> Result<Option<Call>, Halt> {
    let still_needed = turn.attempt.review.as_ref().and_then(|review| review.still_needed());
    let names = TemplateContext::of("still_needed", still_needed).with("may_stop", may_stop);
    entries
        .push(Entry::user(turn.prompt(run, Prompt::NextCall, &names).await?, Priority::Essential));
    let schema = ReplySchema {
        name: "next_call".into(),
        schema: call_schema(&worth_trying(turn, tools), may_stop),
    };
    let reply = turn
        .call_model(
            run,
            Purpose::NextCall,
            Spending::Work,
            entries.clone(),
            ReplyForm::DescribedJson(schema),
        )
        .await?;
    mark_read(turn, &reply);
    if let Some(call) = read_call(&reply, tools) {
        return Ok(call);
    }
    // Some servers garble whatever they write under a schema.
    if reply.under_schema && json::values_in(reply.json_text()).is_empty() {
        let reply = turn
            .call_model(run, Purpose::NextCall, Spending::Work, entries, ReplyForm::Words)
            .await?;
        return Ok(read_call(&reply, tools).flatten());
    }
    Ok(None)
}

/// A tool whose arguments must be given, and that has just failed, would only be asked the same again.
fn worth_trying<'o, 'a>(turn: &Turn<'a, '_>, tools: &'o [OwnedTool<'a>]) -> Vec<&'o OwnedTool<'a>> {
    let is_spent = |owned: &OwnedTool<'_>| {
        let needs_given =
            matches!(owned.tool.origin, Origin::Declared(tool) if !tool.given.is_empty());
        let mut own = turn.attempt.fruitless.iter().filter(|used| used.tool == owned.tool.key);
        needs_given
            && own.any(|used| used.result.is_err() && !used.failed_as(&FailureKind::BadArguments))
    };
    let fresh: Vec<_> = tools.iter().filter(|owned| !is_spent(owned)).collect();
    if fresh.is_empty() { tools.iter().collect() } else { fresh }
}

/// An object that has all of these properties and no others, as strict servers demand.
pub(super) fn closed_object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn call_schema(tools: &[&OwnedTool<'_>], may_stop: bool) -> Value {
    let call = |(position, owned): (usize, &&OwnedTool<'_>)| {
        let spec = &owned.tool.spec;
        let pointer = format!("/anyOf/{position}/properties/arguments");
        let declared = owned.tool.parameters.as_ref().filter(|_| spec.takes_arguments());
        let arguments =
            declared.map_or_else(|| spec.parameters.clone(), |schema| schema.nested_at(&pointer));
        closed_object(json!({"tool": {"const": spec.name}, "arguments": arguments}))
    };
    let mut choices: Vec<_> = tools.iter().enumerate().map(call).collect();
    if may_stop {
        choices.push(closed_object(json!({"tool": {"const": NO_TOOL}})));
    }
    json!({"type": "object", "anyOf": choices})
}

/// The outer `None` is a reply that says neither which call to make nor that there is none.
fn read_call(reply: &Reply, tools: &[OwnedTool<'_>]) -> Option<Option<Call>> {
    let offered: Vec<&str> = tools.iter().map(|owned| owned.tool.spec.name.as_str()).collect();
    json::values_in(reply.json_text()).iter().rev().find_map(|value| {
        let written = value.get("tool").or(value.get("name"))?.as_str().unwrap_or(NO_TOOL);
        let name = match names::same(written, &offered) {
            Some(name) => name,
            None if ["", NO_TOOL, "null"].contains(&&*names::letters(written)) => {
                return Some(None);
            }
            None => written,
        };
        let mut call = Call::new(name, Map::new());
        match &value["arguments"] {
            Value::Object(arguments) => call.arguments = Ok(arguments.clone()),
            Value::Null => {}
            other => call.arguments = Err(json::text_of(other)),
        }
        Some(Some(call))
    })
}
