//! Under `check`, an agent does not stop short: it is asked about its tools if it has called none,
//! offered each open lead, and asked whether anything is still needed.

use std::cell::LazyCell;

use super::leads::{Fit, Lead, names_a_thing_to_look_up};
use super::{Evidence, FollowUp, NextCall, Problem, Review, Verdict};
use crate::flow::tools::{OwnedTool, ToolUse};
use crate::text::denial::pleads_ignorance;
use crate::text::json::text_of;
use crate::text::names;
use crate::text::passages::sentences;
use crate::text::questions::{asks_for_a_fact, question_in};
use crate::text::terms::stems;
use crate::text::words::ASKING;
use crate::workflow::Grounding;

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let Evidence { tools, uses, follow_ups, .. } = evidence;
    // runner's own prompts ask for these words, where the results do not give the answer.
    let can_be_worked_out = matches!(verdict.follow_up, Some(FollowUp::Working(_)))
        || verdict.problems.iter().any(|problem| matches!(problem, Problem::WorkedOut(_)));
    if evidence.is_checked()
        && (says_not_found(&verdict.text) || has_given_up(evidence, verdict))
        && !can_be_worked_out
        && !uses.iter().any(says_not_found_itself)
    {
        verdict.add(Problem::StillNeeded(None));
    }
    if !evidence.is_checked() {
        return;
    } else if uses.is_empty() {
        if lacks_a_result(evidence, verdict) {
            verdict.add(Problem::NoResult);
        }
        return;
    } else if let Some(Review::Incomplete(needed)) = &follow_ups.review {
        return verdict.add(Problem::StillNeeded(needed.clone()));
    } else if follow_ups.next_call.is_some() {
        return;
    }
    // The model chose one way on from a result. It chose wrongly if its reply makes no use of that, or
    // speaks of the other way.
    let is_unhelped = LazyCell::new(|| {
        !verdict.text.is_empty()
            && uses
                .iter()
                .rfind(|used| !used.is_runners)
                .is_some_and(|used| !verdict.draws_on(used))
    });
    let is_open = |lead: &&Lead| {
        let is_spoken_of =
            matches!(&lead.values[..], [only] if verdict.text.contains(&text_of(&only.value)));
        lead.is_open() || (lead.fit >= Fit::Likely && (is_spoken_of || *is_unhelped))
    };
    // What looks a thing up by a key is found as a lead. Only the model knows if it needs the rest.
    let may_be_needed = |OwnedTool { tool, .. }: &OwnedTool<'_>| {
        let is_untried = uses.iter().all(|used| used.tool != tool.key);
        match tool.takes_leads() {
            true => is_untried && !tool.spec.takes_arguments(),
            false => evidence.is_asked_for_calls || (is_untried && !tool.is_for_acting()),
        }
    };
    if let Some(lead) = evidence.leads.iter().find(is_open) {
        verdict.add(Problem::OpenLead(lead.tool.clone()));
    } else if (evidence.is_final || evidence.is_asked_for_calls)
        && follow_ups.review.is_none()
        && verdict.problems.is_empty()
        && tools.iter().any(may_be_needed)
    {
        verdict.ask(FollowUp::Review);
    }
}

/// As its first words, or later on as the prompts spell it.
pub(in crate::flow) fn says_not_found(reply: &str) -> bool {
    let mut clauses = reply.split([':', '.', '\n']);
    clauses.next().is_some_and(|first| names::letters(first) == "notfound")
        || clauses.any(|clause| clause.trim_start().starts_with("Not found"))
}

/// To say that one does not know is no answer to who, what or when, whatever is said beside it.
fn has_given_up(evidence: &Evidence<'_>, verdict: &Verdict) -> bool {
    let is_unanswered = |question: String| {
        let asked = &stems(&question) - &stems(ASKING);
        let question = question.to_lowercase();
        // A later plea may be of one part of the question, or of something else.
        let is_of_it = |text: &str| {
            let text = text.to_lowercase();
            let repeated = asked.iter().filter(|stem| text.contains(*stem)).count();
            let is_of_the_amount = question.contains("how much") && text.contains("amount");
            match question.contains(" and ") {
                true => repeated >= asked.len().max(1),
                false => repeated * 2 >= asked.len().max(1) || is_of_the_amount,
            }
        };
        let mut later = sentences(&verdict.text).into_iter().map(|piece| piece.text);
        asks_for_a_fact(&question)
            && (pleads_ignorance(&verdict.text)
                || later.any(|it| pleads_ignorance(it) && is_of_it(it)))
    };
    evidence.is_final
        && evidence.agent.output_schema.is_none()
        && !evidence.uses.is_empty()
        && question_in(evidence.text).is_some_and(is_unanswered)
        // A document may itself say "We keep no information on guests."
        && !evidence.sources.have_any(&[verdict.text.to_lowercase().trim_end_matches('.')])
}

fn says_not_found_itself(used: &ToolUse) -> bool {
    used.result.is_ok() && used.text().to_lowercase().contains("not found")
}

/// For a turn without a call.
fn lacks_a_result(evidence: &Evidence<'_>, verdict: &Verdict) -> bool {
    let Evidence { task, tools, sources, follow_ups, .. } = evidence;
    if evidence.grounding == Grounding::Cite && !sources.has_result {
        return true;
    } else if tools.is_empty() || verdict.claims.iter().any(|claim| claim.rests_on_a_result()) {
        return false;
    }
    match follow_ups.next_call {
        None => true,
        Some(_) if sources.has_result => false,
        // No model knows of its own where order A-17 is.
        Some(NextCall::None) => names_a_thing_to_look_up(task, tools),
        Some(NextCall::Unreadable) => true,
    }
}
