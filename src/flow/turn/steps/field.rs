//! Asking which of a text's values belongs in a field. The model sees only the lines in question.

use serde_json::{Value, json};

use super::question::{Question, closed_object};
use crate::flow::Halt;
use crate::flow::checks::fields::{About, FieldQuestion};
use crate::flow::run::Run;
use crate::flow::turn::state::Turn;
use crate::host::Purpose;
use crate::template::TemplateContext;
use crate::workflow::Prompt;

const NOT_STATED: &str = "not stated";

pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    asked: FieldQuestion,
) -> Result<(), Halt> {
    let (label, choices, properties) = match &asked.about {
        About::Label(label) => (Some(label), None, json!({"same": {"type": "boolean"}})),
        About::Choices(choices) => {
            let all: Vec<_> =
                [NOT_STATED].into_iter().chain(choices.iter().map(String::as_str)).collect();
            (None, Some(choices), json!({"line": {"enum": all}}))
        }
    };
    let mut entries = turn.entries(run).await?;
    entries.truncate(1);
    let names =
        TemplateContext::of("field", &asked.field).with("label", label).with("choices", choices);
    let schema = closed_object(properties);
    let question =
        Question { purpose: Purpose::Field, entries, prompt: Prompt::Field, names, schema };
    let read = |reply: &Value| match label {
        Some(label) => Some(reply["same"].as_bool()?.then(|| label.clone())),
        None => Some(Some(reply["line"].as_str()?.to_owned())),
    };
    let reply = question.ask(run, turn, read).await?;
    if reply.is_none() {
        let name = &turn.agent.name;
        run.fall_short(format!("{name} could not say which value is the {}", asked.field));
    }
    turn.follow_ups.fields.push((asked, reply.flatten()));
    Ok(())
}
