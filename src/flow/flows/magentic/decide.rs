//! What a round does, decided from the ledger and from what code knows. Pure.

use crate::flow::run::Limit;
use crate::host::Ledger;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Satisfied,
    FinishWhen,
    /// The results will be checked anyway, which finds what is missing better than a new plan.
    Stalled,
    /// A required fact cannot be had, so no further round could complete the answer.
    NothingLeftToTry,
    Limit(Limit),
}

#[derive(Debug, PartialEq)]
pub(super) enum RoundMove {
    Speak {
        speaker: String,
        instruction: String,
    },
    /// Overrules the manager, and sends for a missing fact.
    Fetch {
        why: &'static str,
        /// How the rounds would have ended, but for that fact.
        ending: Option<Ending>,
    },
    Reassess,
    Replan,
    Finish(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stall {
    InLoop,
    NoProgress,
    Repeated,
    Unreadable,
}

#[derive(Debug, PartialEq)]
pub(super) struct Decision {
    pub stall: Option<Stall>,
    pub next: RoundMove,
}

#[derive(Clone, Default)]
pub(super) struct Situation<'a> {
    /// The owners of each required fact that is still sought.
    pub missing: Vec<&'a [String]>,
    pub finish_when: bool,
    /// The last turn brought nothing new.
    pub repeated: bool,
    /// The team is checked, and has results to check.
    pub checks_before_answering: bool,
    /// Counting this one.
    pub rounds_left: u64,
    /// The stalls that can be added before the team must replan.
    pub stalls_left: u64,
    pub resets_left: u64,
    pub can_afford_replan: bool,
}

/// The error names a field that this round needs and that could not be read.
pub(super) fn decide(ledger: &Ledger, now: &Situation<'_>) -> Result<Decision, &'static str> {
    let go = |next| Ok(Decision { stall: None, next });
    let finish = |ending, why| match now.missing[..] {
        [] => go(RoundMove::Finish(ending)),
        _ => go(RoundMove::Fetch { why, ending: Some(ending) }),
    };

    if ledger.satisfied == Some(true) {
        return finish(Ending::Satisfied, "the manager is satisfied");
    }
    if now.finish_when {
        return finish(Ending::FinishWhen, "`finish_when` holds");
    }
    ledger.satisfied.ok_or("is_request_satisfied")?;

    let stall = match (ledger.in_loop, ledger.progress) {
        (Some(true), _) => Some(Stall::InLoop),
        (_, Some(false)) => Some(Stall::NoProgress),
        _ if now.repeated => Some(Stall::Repeated),
        (None, _) => return Err("is_in_loop"),
        (_, None) => return Err("is_progress_being_made"),
        _ => None,
    };
    if stall.is_some()
        && let Some(next) = after_stall(now)
    {
        return Ok(Decision { stall, next });
    }

    let chose_owner = now
        .missing
        .iter()
        .any(|owners| ledger.speaker.as_ref().is_some_and(|s| owners.contains(s)));
    let must_fetch = now.rounds_left <= now.missing.len() as u64 && !chose_owner;
    let next = if must_fetch {
        RoundMove::Fetch { why: "the rounds are running out", ending: None }
    } else {
        RoundMove::Speak {
            speaker: ledger.speaker.clone().ok_or("next_speaker")?,
            instruction: ledger.instruction.clone().ok_or("instruction_or_question")?,
        }
    };
    Ok(Decision { stall, next })
}

/// The round after every try at a ledger has failed.
pub(super) fn decide_without_ledger(now: &Situation<'_>) -> Decision {
    Decision {
        stall: Some(Stall::Unreadable),
        next: after_stall(now).unwrap_or(RoundMove::Reassess),
    }
}

/// What a stall forces, if anything.
fn after_stall(now: &Situation<'_>) -> Option<RoundMove> {
    Some(match now.missing.first() {
        Some(_) => RoundMove::Fetch { why: "the team has stalled", ending: None },
        None if now.checks_before_answering => RoundMove::Finish(Ending::Stalled),
        None if now.stalls_left > 1 => return None,
        None if now.resets_left == 0 => RoundMove::Finish(Ending::Limit(Limit::Resets)),
        None if now.rounds_left <= 1 => RoundMove::Finish(Ending::Limit(Limit::Rounds)),
        None if !now.can_afford_replan => RoundMove::Finish(Ending::Limit(Limit::Stalls)),
        None => RoundMove::Replan,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_decides_its_round() {
        let owners = ["Owner".to_owned()];
        let fine = Ledger {
            satisfied: Some(false),
            in_loop: Some(false),
            progress: Some(true),
            speaker: Some("Other".into()),
            instruction: Some("go".into()),
            ..Ledger::default()
        };
        let done = Ledger { satisfied: Some(true), ..Ledger::default() };
        let stuck = Ledger { progress: Some(false), speaker: None, ..fine.clone() };
        let base = Situation {
            rounds_left: 5,
            stalls_left: 1,
            resets_left: 1,
            can_afford_replan: true,
            ..Situation::default()
        };
        let missing = Situation { missing: vec![&owners], ..base.clone() };
        let fetch = |why, ending| Ok(RoundMove::Fetch { why, ending });
        let limit = |limit| Ok(RoundMove::Finish(Ending::Limit(limit)));
        for (ledger, now, next) in [
            (
                &fine,
                missing.clone(),
                Ok(RoundMove::Speak { speaker: "Other".into(), instruction: "go".into() }),
            ),
            (&done, base.clone(), Ok(RoundMove::Finish(Ending::Satisfied))),
            (&done, missing.clone(), fetch("the manager is satisfied", Some(Ending::Satisfied))),
            (&stuck, missing.clone(), fetch("the team has stalled", None)),
            (
                &fine,
                Situation { rounds_left: 1, ..missing.clone() },
                fetch("the rounds are running out", None),
            ),
            (
                &fine,
                Situation { finish_when: true, ..missing },
                fetch("`finish_when` holds", Some(Ending::FinishWhen)),
            ),
            (&stuck, base.clone(), Ok(RoundMove::Replan)),
            (
                &stuck,
                Situation { checks_before_answering: true, ..base.clone() },
                Ok(RoundMove::Finish(Ending::Stalled)),
            ),
            (&fine, Situation { repeated: true, ..base.clone() }, Ok(RoundMove::Replan)),
            (&stuck, Situation { stalls_left: 2, ..base.clone() }, Err("next_speaker")),
            (&stuck, Situation { resets_left: 0, ..base.clone() }, limit(Limit::Resets)),
            (&stuck, Situation { rounds_left: 1, ..base.clone() }, limit(Limit::Rounds)),
            (&stuck, Situation { can_afford_replan: false, ..base }, limit(Limit::Stalls)),
        ] {
            assert_eq!(decide(ledger, &now).map(|decision| decision.next), next);
        }
    }
}
