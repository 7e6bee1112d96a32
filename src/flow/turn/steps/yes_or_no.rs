//! Asking a question of yes or no again, about one quotation and nothing else.

use serde_json::{Value, json};

use super::question::{Question, closed_object};
use crate::flow::Halt;
use crate::flow::run::Run;
use crate::flow::turn::state::Turn;
use crate::host::Purpose;
use crate::template::TemplateContext;
use crate::workflow::Prompt;

pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    quotation: String,
) -> Result<(), Halt> {
    let question = Question {
        purpose: Purpose::YesOrNo,
        entries: Vec::new(),
        prompt: Prompt::YesOrNo,
        names: TemplateContext::of("quotation", &quotation),
        schema: closed_object(json!({"answer": {"enum": ["not stated", "yes", "no"]}})),
    };
    let read = |reply: &Value| Some(reply["answer"].as_str()?.to_lowercase());
    let said = match question.ask(run, turn, read).await?.as_deref() {
        Some("yes") => Some(true),
        Some("no") => Some(false),
        _ => None,
    };
    turn.follow_ups.yes_or_no.push((quotation, said));
    Ok(())
}
