//! Each match of a fact's `quote` in its results must be in the answer. Where there is none, a match
//! in the answer is invented, unless the task or another fact has it.

use super::facts::{Facts, matches_in};
use super::{Problem, Subject};
use crate::flow::run::Scope;
use crate::text::values::{alters, quotes, restates};
use crate::workflow::FactRule;

/// More than this many would only bury the correction.
const MOST_INVENTED: usize = 20;

pub(super) fn check(scope: &Scope<'_>, subject: &Subject<'_>, answer: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    for facts in &subject.facts {
        for problem in facts.rules().iter().flat_map(|rule| check_rule(scope, facts, rule, answer))
        {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    problems
}

fn check_rule(scope: &Scope<'_>, facts: &Facts<'_>, rule: &FactRule, answer: &str) -> Vec<Problem> {
    let has = |text: &str, value: &str| {
        (quotes(text, value) && !alters(text, value)) || restates(text, value)
    };
    let verified = facts.quotes_of(rule);
    let may_be_invented = if facts.has(rule) { verified.is_empty() } else { rule.required };
    if !may_be_invented {
        let left_out = verified.into_iter().filter(|value| !has(answer, value));
        return left_out.map(|value| Problem::Quote(value.to_owned())).collect();
    }
    let given = || facts.results().iter().map(|fact| fact.result.as_str()).chain([&*scope.task]);
    let stated = matches_in(rule, answer).into_iter().take(MOST_INVENTED);
    let invented = stated.filter(|value| !given().any(|source| has(source, value)));
    invented.map(|value| Problem::Invented(value.to_owned())).collect()
}
