//! Asking for a reply in words, once the calls are made.

use super::ask::{for_words, send};
use super::question::request_in;
use crate::flow::Halt;
use crate::flow::checks::{language_of_answer, says_not_found};
use crate::flow::run::Run;
use crate::flow::tools::{FailureKind, ToolUse};
use crate::flow::turn::state::{Turn, TurnRole};
use crate::model::{Entry, Priority, Reply, Role};
use crate::template::TemplateContext;
use crate::text::denial::{denies, pleads_ignorance};
use crate::text::passages::sentences;
use crate::text::questions::{asks_for_some, question_in};
use crate::text::terms::stems;
use crate::text::words::NEGATIONS;
use crate::workflow::{Grounding, Prompt};

pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    entries: Vec<Entry>,
) -> Result<Reply, Halt> {
    if !is_answered_from_results(run, turn) {
        return send(run, turn, for_words(turn, entries)).await;
    }
    // After a menu of calls, a small model recites its last result, unless it is asked the question again.
    let is_asked_again = turn.role == TurnRole::Answerer
        && entries.last().is_some_and(|entry| entry.message.role == Role::Tool);
    let reply = match is_asked_again {
        true => answer_now(run, turn, entries.clone(), false).await?,
        false => send(run, turn, for_words(turn, entries.clone())).await?,
    };
    let may_have_given_up = match turn.role {
        // A team's answer is often advice, so only its opening counts.
        TurnRole::Manager => reply.text.split(". ").next().is_some_and(denies),
        TurnRole::Answerer | TurnRole::Participant => {
            is_asked_again && denies_of_its_own(run, turn, &reply.text)
        }
    };
    if !may_have_given_up || says_not_found(&reply.text) {
        return Ok(reply);
    }
    // A small model that may say "Not found" says so of what is there, so that way out comes second.
    let second = answer_now(run, turn, entries, true).await?;
    Ok(if says_not_found(&second.text) { second } else { reply })
}

/// A reply may repeat the denial of "Who has not paid?". After its first sentence, it may pass on a
/// document's: "It does not renew."
fn denies_of_its_own(run: &Run<'_>, turn: &Turn<'_, '_>, reply: &str) -> bool {
    if question_in(turn.request_text()).is_some_and(|it| asks_for_some(&it) && denies(&it)) {
        return pleads_ignorance(reply);
    }
    let is_passed_on = |sentence: &str| {
        let words = &stems(sentence) - &stems(&NEGATIONS.join(" "));
        let documents = run.sources.quotables().filter(|it| it.is_document);
        let mut read = documents.flat_map(|it| sentences(&it.text));
        !pleads_ignorance(sentence)
            && read.any(|it| denies(it.text) && !stems(it.text).is_disjoint(&words))
    };
    let mut all = sentences(reply).into_iter().enumerate();
    all.any(|(position, it)| denies(it.text) && (position == 0 || !is_passed_on(it.text)))
}

fn is_answered_from_results(run: &Run<'_>, turn: &Turn<'_, '_>) -> bool {
    let is_guess = |used: &ToolUse| used.failed_as(&FailureKind::NotGiven);
    let is_used = |key: &String| turn.uses.iter().any(|used| used.tool == *key && !is_guess(used));
    // A task that is to be done has no answer in the results.
    let has_acted = turn.tools.iter().any(|it| it.tool.is_for_acting() && is_used(&it.tool.key));
    turn.agent.output_schema.is_none()
        && turn.grounding(&run.sources) >= Grounding::Check
        && !turn.uses.is_empty()
        && !has_acted
}

async fn answer_now<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut entries: Vec<Entry>,
    may_decline: bool,
) -> Result<Reply, Halt> {
    let request = match turn.role {
        TurnRole::Manager => turn.request_text().to_owned(),
        TurnRole::Answerer | TurnRole::Participant => request_in(&entries, turn),
    };
    let names = TemplateContext::of("request", request)
        .with("language", language_of_answer(&turn.scope.task, turn.agent))
        .with("may_decline", may_decline);
    let question = turn.prompt(run, Prompt::AnswerNow, &names).await?;
    entries.push(Entry::user(question, Priority::Essential));
    send(run, turn, for_words(turn, entries)).await
}
