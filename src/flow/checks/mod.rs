//! What code can check in a reply. In every flow, a local agent's reply goes through [`judge`],
//! which is pure: whatever takes an effect has been fetched, and is in the [`Evidence`].

mod citation;
pub(super) mod claims;
mod currency;
mod evidence;
pub(super) mod facts;
pub(super) mod fields;
mod language;
pub(super) mod leads;
mod look_ups;
mod problem;
mod quote;
mod relevance;
mod results;
mod rows;
pub(super) mod shape;
mod written_call;
mod yes_or_no;

use serde_json::Value;

use super::tools::ToolUse;
use crate::model::Reply;
use crate::text::json::{self, text_of};
use crate::text::values::{Index, mentions_and_counts};
use citation::Citation;
use claims::Claim;
pub(super) use evidence::{Evidence, FollowUp, FollowUps, NextCall, Review};
pub(super) use language::language_of_answer;
pub(super) use look_ups::says_not_found;
pub(super) use problem::{Problem, Remedy, describe};

const MOST_CELLS: usize = 200;

/// A reply, checked.
#[derive(Default)]
pub(super) struct Verdict {
    /// Text, or a value under `output_schema`. Null if there is nothing that may be printed.
    pub answer: Value,
    pub text: String,
    pub problems: Vec<Problem>,
    pub claims: Vec<Claim>,
    pub citations: Vec<Citation>,
    /// What the model has to be asked before this verdict is final.
    pub follow_up: Option<FollowUp>,
}

/// A check adds to the verdict, and may read what those before it have added.
type Check = fn(&Evidence<'_>, &mut Verdict);

/// The checks on what an answer says.
const OF_THE_ANSWER: &[Check] = &[
    fields::check,
    shape::check_expects,
    quote::check,
    written_call::check,
    currency::check,
    claims::check,
    rows::check,
    language::check,
    citation::check,
    yes_or_no::check,
    relevance::check,
];

/// The checks on the work behind it, which need no reply.
const OF_THE_WORK: &[Check] = &[facts::check, results::check, look_ups::check];

pub(super) fn judge(reply: Option<&Reply>, evidence: &Evidence<'_>) -> Verdict {
    let mut verdict = Verdict::default();
    if let Some(reply) = reply {
        let answer;
        (answer, verdict.problems) = shape::read(evidence.agent, reply);
        verdict.text = answer.as_ref().map_or_else(|| reply.text.clone(), text_of);
        if let Some(answer) = answer {
            verdict.answer = answer;
            for check in OF_THE_ANSWER {
                check(evidence, &mut verdict);
            }
        }
    }
    for check in OF_THE_WORK {
        check(evidence, &mut verdict);
    }
    verdict
}

impl Verdict {
    /// The problems that writing the reply again could cure.
    pub fn faults_of_wording(&self) -> Vec<Problem> {
        self.problems.iter().filter(|problem| problem.remedy().rewords()).cloned().collect()
    }

    /// Whether the answer states a value that this call gave, or one that was worked out.
    pub fn draws_on(&self, used: &ToolUse) -> bool {
        let (text, answer) = (used.text(), Index::of(&self.text));
        let (result, stated) = (Index::of(&text), mentions_and_counts(&self.text));
        let cells =
            json::data(&text).map_or_else(|_| vec![text.clone()], |data| json::leaves(&data));
        stated.iter().any(|mention| result.supports(mention))
            || cells
                .iter()
                .take(MOST_CELLS)
                .any(|cell| answer.has_phrase(cell) || answer.has_phrase(&format!("{cell}s")))
            || self.claims.iter().any(Claim::is_computed)
    }

    fn add(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// The first check to ask is the first to be answered.
    fn ask(&mut self, follow_up: FollowUp) {
        self.follow_up.get_or_insert(follow_up);
    }

    fn set_answer(&mut self, answer: Value) {
        (self.text, self.answer) = (text_of(&answer), answer);
    }
}
