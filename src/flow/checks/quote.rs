//! Each match of a fact's `quote` in its results must be in the answer. Where there is none, a match
//! in the answer is invented, unless the task or another fact has it.

use super::facts::{Facts, matches_in};
use super::{Evidence, Problem, Verdict};
use crate::text::values::{alters, quotes, restates};
use crate::workflow::FactRule;

/// More than this many would only bury the correction.
const MOST_INVENTED: usize = 20;

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    for facts in &evidence.facts {
        for rule in facts.rules() {
            for problem in check_rule(evidence.task, facts, rule, &verdict.text) {
                verdict.add(problem);
            }
        }
    }
}

fn check_rule(task: &str, facts: &Facts<'_>, rule: &FactRule, answer: &str) -> Vec<Problem> {
    let has = |text: &str, value: &str| {
        (quotes(text, value) && !alters(text, value)) || restates(text, value)
    };
    let verified = facts.quotes_of(rule);
    let may_be_invented = if facts.has(rule) { verified.is_empty() } else { rule.required };
    if !may_be_invented {
        let left_out = verified.into_iter().filter(|value| !has(answer, value));
        return left_out.map(|value| Problem::Quote(value.to_owned())).collect();
    }
    let given = || facts.results().iter().map(|fact| fact.result.as_str()).chain([task]);
    let stated = matches_in(rule, answer).into_iter().take(MOST_INVENTED);
    let invented = stated.filter(|value| !given().any(|source| has(source, value)));
    invented.map(|value| Problem::Invented(value.to_owned())).collect()
}
