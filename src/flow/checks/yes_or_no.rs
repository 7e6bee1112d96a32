//! Under `cite`, a bare yes or no is not printed on the model's word. Its quotation shares the
//! question's words whichever is right, so the model is asked again, about that alone.

use super::{Evidence, FollowUp, Verdict};
use crate::text::names;
use crate::text::terms::stems;
use crate::text::words::{FRAMING, NO, YES};

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    if verdict.citations.is_empty() || !verdict.problems.is_empty() {
        return;
    }
    let Some(said) = bare_yes_or_no(&verdict.text, evidence.task) else { return };
    let sentences: Vec<_> = verdict.citations.iter().map(|cited| cited.sentence.as_str()).collect();
    let quotation = sentences.join(" ");
    match evidence.follow_ups.yes_or_no.iter().find(|(asked, _)| *asked == quotation) {
        None => verdict.ask(FollowUp::YesOrNo { quotation }),
        Some((_, again)) if *again == Some(said) => {}
        Some(_) => verdict.set_answer(quotation.into()),
    }
}

/// An answer is still bare if it goes on with the question's own words.
fn bare_yes_or_no(answer: &str, task: &str) -> Option<bool> {
    let answer = answer.trim_start_matches(|c: char| !c.is_alphabetic());
    let (first, rest) = answer.split_once(|c: char| !c.is_alphabetic()).unwrap_or((answer, ""));
    let first = names::fold(first);
    let said =
        [(YES, true), (NO, false)].into_iter().find(|(words, _)| words.contains(&&*first))?;
    let known = stems(&format!("{task} {FRAMING} not cannot"));
    stems(&format!("yes {rest}")).is_subset(&known).then_some(said.1)
}
