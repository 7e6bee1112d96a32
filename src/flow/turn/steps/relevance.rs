//! Asking whether one quotation answers the question, with nothing else in view.

use serde_json::{Value, json};

use super::question::{Question, closed_object};
use crate::flow::Halt;
use crate::flow::run::Run;
use crate::flow::turn::state::Turn;
use crate::host::Purpose;
use crate::template::TemplateContext;
use crate::workflow::Prompt;

const OFF_SUBJECT: &str = "is about something else";

/// Other words are no fault in themselves, so the answer stands if the reply cannot be read.
pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    quotation: String,
    question: String,
) -> Result<(), Halt> {
    let question = Question {
        purpose: Purpose::Relevance,
        entries: Vec::new(),
        prompt: Prompt::Relevance,
        names: TemplateContext::of("quotation", &quotation).with("question", question),
        schema: closed_object(json!({"statement": {"enum": ["answers it", OFF_SUBJECT]}})),
    };
    let read = |reply: &Value| Some(reply["statement"].as_str()? != OFF_SUBJECT);
    let is_relevant = question.ask(run, turn, read).await?.unwrap_or(true);
    turn.follow_ups.relevance.push((quotation, is_relevant));
    Ok(())
}
