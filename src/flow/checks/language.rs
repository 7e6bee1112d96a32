//! Under `check`, an answer is in its task's language. Small models slip into English once their
//! tools have answered in it.

use super::{Evidence, Problem, Verdict};
use crate::text::script::{self, Script};
use crate::workflow::Agent;

/// A name or a unit may well stay in Latin letters. This many words are a sentence.
const SENTENCE: usize = 3;

/// The language that the answer should be in, where the task's script tells it.
pub(in crate::flow) fn language_of_answer(task: &str, agent: &Agent) -> Option<&'static str> {
    expected_script(task, agent).map(Script::language)
}

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let answer = &verdict.text;
    if evidence.is_checked()
        && evidence.is_final
        && let Some(script) = expected_script(evidence.task, evidence.agent)
        && !answer.contains(|c| script.has(c))
        && answer.split_whitespace().count() >= SENTENCE
    {
        verdict.add(Problem::Language(script.language()));
    }
}

/// `None` if the answer is data, or if English may have been asked for.
fn expected_script(task: &str, agent: &Agent) -> Option<Script> {
    let instructions = agent.instructions.as_ref().map(|text| text.source()).unwrap_or_default();
    if agent.output_schema.is_some()
        || script::names_english(&instructions)
        || script::names_english(task)
    {
        return None;
    }
    Script::of(task)
}
