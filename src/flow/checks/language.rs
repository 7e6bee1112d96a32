//! Under `check`, an answer is in its task's language. Small models slip into English once their
//! tools have answered in it.

use super::{Problem, Subject};
use crate::flow::run::Scope;
use crate::text::script::{self, Script};
use crate::workflow::{Agent, Grounding};

/// A name or a unit may well stay in Latin letters. This many words are a sentence.
const SENTENCE: usize = 3;

/// The language that the answer should be in, where the task's script tells it.
pub(in crate::flow) fn language_of_answer(
    scope: &Scope<'_>,
    agent: &Agent,
) -> Option<&'static str> {
    expected_script(scope, agent).map(Script::language)
}

pub(super) fn check(scope: &Scope<'_>, subject: &Subject<'_>, answer: &str) -> Option<Problem> {
    if subject.grounding < Grounding::Check || !subject.is_final {
        return None;
    }
    let script = expected_script(scope, subject.agent)?;
    let is_foreign =
        !answer.contains(|c| script.has(c)) && answer.split_whitespace().count() >= SENTENCE;
    is_foreign.then(|| Problem::Language(script.language()))
}

/// `None` if the answer is data, or if English may have been asked for.
fn expected_script(scope: &Scope<'_>, agent: &Agent) -> Option<Script> {
    let instructions = agent.instructions.as_ref().map(|text| text.source()).unwrap_or_default();
    if agent.output_schema.is_some()
        || script::names_english(&instructions)
        || script::names_english(&scope.task)
    {
        return None;
    }
    Script::of(&scope.task)
}
