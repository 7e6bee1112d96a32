//! An answer's claims: its values, and its names of people, places and firms. Each takes the first
//! rung that bears it: a source has it, one step of arithmetic gives it, or the model's working does.

mod classes;
mod clauses;
mod derived;
mod extremes;
mod items;
mod placed;
mod remainders;
pub(in crate::flow) mod tables;
mod totals;
pub(in crate::flow) mod working;

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Evidence, FollowUp, NextCall, Problem, Verdict, fields};
use crate::host::{self, ClaimStatus};
use crate::text::cut_middle;
use crate::text::denial::denies;
use crate::text::passages::sentences;
use crate::text::questions::asks_for_a_count;
use crate::text::terms::stems;
use crate::text::values::{self, Form, Index, Mention, MentionKind, Operands};
use crate::workflow::Grounding;
pub(super) use placed::Place;

/// More than this many would only bury the correction.
const MOST_NAMED: usize = 10;
/// A reply that keeps so many of its words has lost a detail, and not its point.
const GIST: usize = 3;

static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)```.*?(?:```|\z)|`(?<span>[^`\n]*)`").expect("the pattern is valid")
});

pub(in crate::flow) struct Claim {
    pub mention: Mention,
    sentence: Range<usize>,
    basis: Basis,
}

enum Basis {
    /// With the tool whose result has it, unless it was given.
    Quoted(Option<String>),
    Computed {
        tool: Option<String>,
        working: String,
    },
    OwnKnowledge,
    /// A result has it, in another record than the one that is meant.
    Misplaced,
    Unsupported,
}

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    if evidence.grounding == Grounding::Off || !(evidence.is_final || evidence.is_checked()) {
        return;
    }
    let text = stated(evidence, &verdict.answer);
    let mut claims = quoted_or_not(evidence, &text);
    derive(evidence, &text, &mut claims);
    items::add_invented(evidence.sources, &text, &mut claims);
    classes::add_outsiders(evidence, &text, &mut claims);
    if evidence.is_checked() {
        remainders::check(evidence, &mut claims, verdict);
        totals::check(evidence, &claims, verdict);
        extremes::check(evidence, &claims, verdict);
        if evidence.is_read_by_eye() {
            classes::check_members(evidence, &claims, verdict);
        }
    }
    // An answer that is to be written again around its working needs no other correction.
    let is_outdated = verdict.problems.iter().any(|it| matches!(it, Problem::WorkedOut(_)));
    if evidence.is_checked() && !is_outdated {
        let follow_ups = evidence.follow_ups;
        let is_own_knowledge = !evidence.sources.has_result
            && evidence.uses.is_empty()
            && follow_ups.next_call == Some(NextCall::None);
        for claim in claims.iter_mut().filter(|claim| claim.is_unsupported()) {
            match working::outcome(evidence, claim, &text) {
                _ if is_own_knowledge => claim.basis = Basis::OwnKnowledge,
                working::Outcome::Agrees(basis) => claim.basis = basis,
                working::Outcome::Unasked(blank) => verdict.ask(FollowUp::Working(blank)),
                working::Outcome::Fails => {}
            }
        }
        let unsupported = claims.iter().filter(|claim| claim.is_unsupported());
        let mut named: Vec<_> = unsupported.map(|claim| claim.mention.text.clone()).collect();
        if let Some((left_out, before)) = &follow_ups.left_out
            && verdict.answer.is_string()
            && !still_answers(evidence.task, before, &text, &claims)
        {
            named.clone_from(left_out);
        }
        for text in named.into_iter().take(MOST_NAMED) {
            verdict.add(Problem::Unsupported(text));
        }
    }
    verdict.claims = claims;
}

/// The part of an answer that can hold claims. Code is blanked, so that the rest keeps its place.
fn stated(evidence: &Evidence<'_>, answer: &Value) -> String {
    let text = match &evidence.agent.output_schema {
        // Set off, so that a number at the start of a line is not taken for a list's numbering.
        Some(schema) => format!("| {} |", fields::stated(answer, &schema.json).join(" |\n| ")),
        None => answer.as_str().unwrap_or_default().to_owned(),
    };
    if !text.contains('`') {
        return text;
    }
    let blanked = |code: &Captures<'_>| match code.name("span") {
        Some(span) if !is_code(span.as_str()) => code[0].to_owned(),
        _ => " ".repeat(code[0].len()),
    };
    CODE.replace_all(&text, blanked).into_owned()
}

/// Whether a span in backticks is an expression or a command, and not one value.
fn is_code(span: &str) -> bool {
    span.contains(['(', '=', '<', '>'])
        || (span.contains(' ') && span.starts_with(|c: char| matches!(c, 'a'..='z' | '.' | '/')))
}

fn quoted_or_not(evidence: &Evidence<'_>, text: &str) -> Vec<Claim> {
    let mut mentions = if asks_for_a_count(evidence.task) && evidence.is_checked() {
        values::mentions_and_counts(text)
    } else {
        values::mentions(text)
    }
    .into_iter()
    .peekable();
    let (in_task, mut claims) = (LazyCell::new(|| Index::of(evidence.task)), Vec::new());
    for clause in sentences(text).into_iter().flat_map(|piece| clauses::clauses(piece.text)) {
        let start = clause.as_ptr().addr() - text.as_ptr().addr();
        let sentence = start..start + clause.len();
        let place = Place::new(evidence.task, clause);
        let first = claims.len();
        while let Some(mention) = mentions.next_if(|mention| mention.range.start < sentence.end) {
            let basis = match in_task.supports(&mention) && evidence.sources.support(&mention) {
                true => Basis::Quoted(None),
                false if is_borrowed_count(evidence, &mention, text) => Basis::Unsupported,
                false => place.basis_of(&mention, evidence.sources),
            };
            claims.push(Claim { mention, sentence: sentence.clone(), basis });
        }
        for (range, basis) in place.cells_stated(evidence.sources) {
            let range = start + range.start..start + range.end;
            let overlaps = |claim: &Claim| {
                claim.mention.range.start < range.end && range.start < claim.mention.range.end
            };
            if !claims[first..].iter().any(overlaps) {
                let mention = Mention::word(text, range);
                claims.push(Claim { mention, sentence: sentence.clone(), basis });
            }
        }
    }
    claims
}

/// Whether it is the count that the task asks for, and the sources have it only in an id or a path.
/// The file `2026-10.md` does not make it 10 kinds of seed.
fn is_borrowed_count(evidence: &Evidence<'_>, mention: &Mention, text: &str) -> bool {
    if mention.form() != Form::Number || !asks_for_a_count(evidence.task) {
        return false;
    }
    let after = text[mention.range.end..].split(['.', ',', ':', '\n']).next().unwrap_or_default();
    let counted = Vec::from_iter(after.split_whitespace().take(2)).join(" ");
    let is_the_count = !stems(&counted).is_disjoint(&stems(evidence.task))
        || text.trim().trim_end_matches('.') == mention.text;
    is_the_count && !evidence.sources.supporting(mention).any(|source| source.has_amount(mention))
}

fn derive(evidence: &Evidence<'_>, text: &str, claims: &mut [Claim]) {
    if !claims.iter().any(|claim| claim.is_unsupported() && claim.mention.form() == Form::Number) {
        return;
    }
    let tables = tables::of(evidence.sources);
    let supported = claims.iter().filter(|claim| !claim.is_unsupported());
    let mut shown = Operands::of(supported.map(|claim| &claim.mention));
    for claim in claims.iter_mut().filter(|claim| claim.is_unsupported()) {
        let place = Place::new(evidence.task, &text[claim.sentence.clone()]);
        if let Some(basis) = derived::basis_of(&claim.mention, &place, &tables) {
            claim.basis = basis;
        } else if shown.derive(&claim.mention) {
            claim.basis = Basis::Computed { tool: None, working: "the numbers beside it".into() };
        }
    }
}

/// Whether a reply that was told to leave claims out has more to say than that it cannot tell.
fn still_answers(task: &str, before: &str, now: &str, claims: &[Claim]) -> bool {
    let kept = &(&stems(now) & &stems(before)) - &stems(task);
    let gives_up = denies(now) && !denies(before);
    !gives_up && (claims.iter().any(Claim::rests_on_a_result) || kept.len() >= GIST)
}

impl Claim {
    pub fn is_unsupported(&self) -> bool {
        matches!(self.basis, Basis::Misplaced | Basis::Unsupported)
    }

    pub fn is_value(&self) -> bool {
        self.mention.kind == MentionKind::Value
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.basis, Basis::Computed { .. })
    }

    pub fn rests_on_a_result(&self) -> bool {
        matches!(self.basis, Basis::Quoted(Some(_)) | Basis::Computed { .. })
    }

    pub fn for_receipt(&self) -> host::Claim {
        let (status, source, working) = match &self.basis {
            Basis::Quoted(tool) => (ClaimStatus::Quoted, tool.clone(), None),
            Basis::Computed { tool, working } => {
                (ClaimStatus::Computed, tool.clone(), Some(cut_middle(working, 500)))
            }
            Basis::OwnKnowledge => (ClaimStatus::OwnKnowledge, None, None),
            Basis::Misplaced | Basis::Unsupported => (ClaimStatus::Unsupported, None, None),
        };
        host::Claim { text: self.mention.text.clone(), status, source, working }
    }
}
