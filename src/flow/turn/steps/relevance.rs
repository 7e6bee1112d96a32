//! Asking the question again, with only one quotation in view. Asked whether a quotation answers it,
//! a small model says yes to anything near.

use serde_json::json;

use super::question::{Question, closed_object};
use crate::flow::Halt;
use crate::flow::run::Run;
use crate::flow::turn::state::Turn;
use crate::host::Purpose;
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::Prompt;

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
        schema: closed_object(json!({"answer": {"type": ["string", "null"]}})),
    };
    let reading = question.ask(run, turn, |reply| reply.get("answer").map(text_of)).await?;
    turn.follow_ups.relevance.push((quotation, reading));
    Ok(())
}
