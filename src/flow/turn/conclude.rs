//! From a first reply, or none, to the verdict that ends a turn.

use serde_json::Value;

use super::{Draft, Turn, TurnRole, fetch, providers, recheck, repair};
use crate::flow::Halt;
use crate::flow::checks::{Problem, Verdict, describe, language_of_answer};
use crate::flow::run::Run;
use crate::flow::tools::ToolUse;
use crate::host::{Event, Stop, Unsupported};
use crate::model::{Entry, Priority};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::values::MentionKind;
use crate::workflow::Prompt;

/// Gets the agent's facts and a reply, checks that, and has it corrected. If it is still at fault,
/// the next model starts from the same results.
pub(in crate::flow) async fn conclude<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    mut draft: Option<Draft>,
) -> Result<Verdict, Halt> {
    let mut verdict = loop {
        let first = fetch::reply_with_own_facts(run, turn, draft.take()).await?;
        let (last, mut verdict) = recheck(run, turn, first).await?;
        if is_worth_correcting(turn, &verdict) {
            match repair::improve(run, turn, &mut verdict, last.is_shaped).await {
                Err(Halt::Limit(limit)) if turn.is_final() => {
                    run.fall_short(format!(
                        "{limit} left no room to correct {}'s reply",
                        turn.agent.name
                    ));
                    break verdict;
                }
                other => other?,
            }
        }
        // A manager has no tools here, so another model could only word the answer better.
        let may_do_better = match turn.role {
            TurnRole::Manager => !verdict.curable().is_empty(),
            TurnRole::Participant | TurnRole::Answerer => !verdict.problems.is_empty(),
        };
        if !may_do_better || !turn.hand_over(run, &describe(&verdict.problems)).await? {
            break verdict;
        }
    };
    warn_of_doubts(run, turn, &mut verdict);
    if turn.is_checked() && turn.is_final() && verdict.problems.iter().any(Problem::leaves_a_gap) {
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
    let is_excused = |problem: &Problem| {
        turn.role == TurnRole::Manager && matches!(problem, Problem::MissingFact { .. })
    };
    if verdict.problems.iter().all(is_excused) {
        providers::after(
            run,
            turn.scope,
            turn.agent,
            None,
            &TemplateContext::of("reply", &verdict.answer),
        )
        .await?;
    } else {
        providers::after_failed_turn(run, turn.scope, turn.agent);
    }
    Ok(verdict)
}

/// Under `check`, no rewording makes up for a missing result, and a participant's unsupported
/// values are simply not passed on.
fn is_worth_correcting(turn: &Turn<'_, '_>, verdict: &Verdict) -> bool {
    let is_beyond_words =
        |problem: &Problem| !problem.is_curable() || (!turn.is_final() && problem.needs_a_call());
    !(turn.is_checked() && verdict.problems.iter().any(is_beyond_words))
}

/// Names what does not make the run fall short.
fn warn_of_doubts(run: &mut Run<'_>, turn: &Turn<'_, '_>, verdict: &mut Verdict) {
    let name = &turn.agent.name;
    let mut warnings = turn.facts.doubts();
    // The task may have asked for another language, in words that code cannot read.
    for problem in
        verdict.problems.extract_if(.., |problem| matches!(problem, Problem::Language(_)))
    {
        warnings.push(format!("{name}'s answer may be in the wrong language: {problem}"));
    }
    if turn.is_final() {
        for (kind, what) in [(MentionKind::Value, "values"), (MentionKind::Name, "names")] {
            let found = verdict.unsupported.iter().filter(|mention| mention.kind == kind);
            let found: Vec<_> = found.map(|mention| mention.text.clone()).collect();
            if !found.is_empty() && (kind == MentionKind::Name || !turn.is_checked()) {
                let listed = cut_middle(&found.join(", "), 500);
                warnings.push(format!("{name}'s answer has {what} that no tool gave: {listed}"));
            }
            run.findings
                .unsupported
                .extend(found.into_iter().map(|text| Unsupported { text, kind }));
        }
    }
    for warning in warnings {
        run.findings.warn_here(&run.effects, warning);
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
    if turn.agent.output_schema.is_some() {
        verdict.answer = Value::Null;
        return Ok(());
    }
    let has_invented = verdict.problems.iter().any(|problem| {
        matches!(problem, Problem::Unsupported(_) | Problem::Invented(_) | Problem::Uncited(_))
    });
    let is_kept = !has_invented && run.sources.has_result;
    let mut results: Vec<_> =
        turn.uses.iter().filter(|used| used.has_result()).map(ToolUse::text).collect();
    results.dedup();
    let names = TemplateContext::of("answer", if is_kept { &verdict.answer } else { &Value::Null })
        .with("problems", &verdict.problems)
        .with(
            "results",
            results.iter().map(|text| cut_middle(text.trim(), 500)).collect::<Vec<_>>(),
        )
        .with("language", language_of_answer(turn.scope, turn.agent));
    verdict.text = turn.prompt(run, Prompt::NotFound, &names).await?;
    verdict.answer = verdict.text.as_str().into();
    Ok(())
}
