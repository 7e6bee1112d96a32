//! The end of a turn: its answer as it is printed, its receipt, and the rules that follow it.

use serde_json::Value;

use super::decide::TurnEnd;
use super::state::{Turn, TurnRole};
use crate::flow::checks::{Problem, Remedy, Verdict, describe, fields, language_of_answer};
use crate::flow::context::rules;
use crate::flow::run::Run;
use crate::flow::tools::{ToolUse, passages_of};
use crate::host::{Event, Stop, Unsupported};
use crate::model::{Entry, Priority};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::text::values::MentionKind;
use crate::workflow::{Agent, Grounding, Prompt};

pub(super) async fn finish<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut verdict: Verdict,
    end: TurnEnd,
) -> Result<Verdict, Stop> {
    if matches!(end, TurnEnd::WithoutReply | TurnEnd::Ungrounded) {
        return Ok(verdict);
    }
    verdict.problems.retain(|problem| problem.remedy() != Remedy::Offer);
    warn_of_doubts(run, turn, &mut verdict);
    if turn.is_final() {
        note_claims(run, turn, &verdict);
    }
    if end == TurnEnd::Decline {
        decline(run, turn, &mut verdict).await?;
    } else if !verdict.citations.is_empty() {
        let names =
            TemplateContext::of("answer", &verdict.text).with("citations", &verdict.citations);
        verdict.answer = turn.prompt(run, Prompt::CitedAnswer, &names).await?.into();
    }

    turn.thread.push_fading(Entry::assistant(&verdict.text, Priority::Context), Priority::Old);
    if !verdict.answer.is_null() && turn.role != TurnRole::Manager {
        run.effects
            .emit(Event::Said { agent: turn.agent.name.clone(), text: verdict.text.clone() });
    }
    // A team that lacks a fact still has its manager's word.
    let is_excused =
        |problem: &Problem| turn.role == TurnRole::Manager && problem.remedy() == Remedy::Fetch;
    if verdict.problems.iter().all(is_excused) {
        let names = TemplateContext::of("reply", &verdict.answer);
        rules::after(run, turn.scope, turn.agent, None, &names).await?;
    } else {
        rules::after_failed_turn(run, turn.scope, turn.agent);
    }
    Ok(verdict)
}

/// Why a turn that ended with these problems makes the run fall short.
pub(in crate::flow) fn complaint(agent: &Agent, end: TurnEnd, problems: &[Problem]) -> String {
    let (name, why) = (&agent.name, describe(problems));
    let has_invented = problems.iter().any(|problem| matches!(problem, Problem::Unsupported(_)));
    match end {
        TurnEnd::Decline if has_invented && agent.grounding.is_none() => format!(
            "{name}'s answer is declined: {why}; if it is meant to invent, give it `grounding: warn` or `off`"
        ),
        TurnEnd::Decline => format!("{name}'s answer is declined: {why}"),
        _ => format!("{name}'s reply is still at fault: {why}"),
    }
}

/// Names what does not make the run fall short.
fn warn_of_doubts(run: &mut Run<'_>, turn: &Turn<'_, '_>, verdict: &mut Verdict) {
    let (name, mut warnings) = (&turn.agent.name, turn.facts.doubts());
    // The task may have asked for another language, in words that code cannot read.
    for problem in
        verdict.problems.extract_if(.., |problem| matches!(problem, Problem::Language(_)))
    {
        warnings.push(format!("{name}'s answer may be in the wrong language: {problem}"));
    }
    for warning in warnings {
        run.findings.warn_here(&run.effects, warning);
    }
}

fn note_claims(run: &mut Run<'_>, turn: &Turn<'_, '_>, verdict: &Verdict) {
    run.findings.claims.extend(verdict.claims.iter().map(|claim| claim.for_receipt()));
    for (kind, what) in [(MentionKind::Value, "values"), (MentionKind::Name, "names")] {
        let found =
            verdict.claims.iter().filter(|it| it.is_unsupported() && it.mention.kind == kind);
        let found: indexmap::IndexSet<_> = found.map(|claim| claim.mention.text.clone()).collect();
        if !found.is_empty() && turn.grounding(&run.sources) == Grounding::Warn {
            let listed =
                cut_middle(&Vec::from_iter(found.iter().map(String::as_str)).join(", "), 500);
            let warning =
                format!("{}'s answer has {what} that no tool gave: {listed}", turn.agent.name);
            run.findings.warn_here(&run.effects, warning);
        }
        run.findings.unsupported.extend(found.into_iter().map(|text| Unsupported { text, kind }));
    }
}

/// Puts an account of what was not found in the answer's place. The model's own words stay only if
/// all their values have a source.
async fn decline<'a>(
    run: &mut Run<'a>,
    turn: &Turn<'a, '_>,
    verdict: &mut Verdict,
) -> Result<(), Stop> {
    verdict.problems.retain(|problem| *problem != Problem::Empty);
    if let Some(schema) = &turn.agent.output_schema {
        let claims = verdict.problems.iter().map(|problem| match problem {
            Problem::Unsupported(claim) => Some(claim.as_str()),
            _ => None,
        });
        let claims: Option<Vec<_>> = claims.collect();
        let left =
            claims.and_then(|claims| fields::without(&verdict.answer, &schema.json, &claims));
        verdict.answer = left.unwrap_or_default();
        verdict.text = text_of(&verdict.answer);
        return Ok(());
    }
    let is_withheld = |problem: &Problem| {
        problem.remedy() == Remedy::CallThenReword
            || matches!(problem, Problem::Invented(_) | Problem::StillNeeded(_))
    };
    let is_kept = run.sources.has_result && !verdict.problems.iter().any(is_withheld);
    let facts = turn.evidence(&run.sources).facts;
    let is_substitute = |used: &ToolUse| facts.iter().any(|facts| facts.have_set_aside(used));
    let results =
        turn.uses.iter().filter(|used| used.has_result() && !is_substitute(used)).flat_map(
            |used| if turn.is_search(used) { passages_found(used) } else { vec![used.text()] },
        );
    let results: indexmap::IndexSet<_> = results.map(|text| cut_middle(text.trim(), 500)).collect();
    let names = TemplateContext::of("answer", if is_kept { &verdict.answer } else { &Value::Null })
        .with("problems", &verdict.problems)
        .with("results", Vec::from_iter(results))
        .with("language", language_of_answer(&turn.scope.task, turn.agent));
    verdict.text = turn.prompt(run, Prompt::NotFound, &names).await?;
    verdict.answer = verdict.text.as_str().into();
    Ok(())
}

/// A line for each, since a person would not read them as JSON.
fn passages_found(search: &ToolUse) -> Vec<String> {
    let on_one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    passages_of(search).map(|it| format!("{}: {}", it.place, on_one_line(&it.text))).collect()
}
