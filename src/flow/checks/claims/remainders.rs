//! Asked what is left to pay, a small model gives the whole, or what has been paid.

use super::working::Working;
use super::{Basis, Claim};
use crate::flow::checks::{Evidence, Problem, Verdict};
use crate::text::names;
use crate::text::questions::asks_what_is_left;
use crate::text::terms::{shared, stems};
use crate::text::values::{Form, Labelled, labelled};
use crate::text::without_float_noise;
use crate::text::words::{LEFT_OVER, RATES, USED_UP, WHOLE};

/// The amounts of the passage that fits the question best, by what their labels say.
struct Account {
    wholes: Vec<f64>,
    used: Vec<f64>,
    left: Vec<f64>,
    /// Apart from rates. Any of them could be a further payment.
    has_other_amounts: bool,
}

/// The answer must have an amount that is worked out, or that the passage calls the rest.
pub(super) fn check(evidence: &Evidence<'_>, claims: &mut [Claim], verdict: &mut Verdict) {
    // "What is left to do?" is not answered by an amount.
    let is_of_an_amount = evidence.task.to_lowercase().contains("how much")
        || claims.iter().any(|claim| claim.mention.form() == Form::Number);
    let is_wanted =
        evidence.is_read_by_eye() && is_of_an_amount && asks_what_is_left(evidence.task);
    let Some(account) = is_wanted.then(|| Account::of(evidence)).flatten() else { return };
    let difference = account.difference();
    if let Some((rest, working)) = &difference {
        for claim in claims.iter_mut().filter(|it| it.is_unsupported() && it.mention.admits(*rest))
        {
            claim.basis = Basis::Computed { tool: None, working: working.clone() };
        }
    }
    let states = |amount: &f64| claims.iter().any(|claim| claim.mention.admits(*amount));
    if claims.iter().any(Claim::is_computed) || account.left.iter().any(states) {
        return;
    } else if let Some((rest, _)) = difference.filter(|_| !account.has_other_amounts) {
        return verdict.add(Problem::WorkedOut(rest.to_string()));
    }
    let Some(working) = Working::of_the_task(evidence, verdict) else { return };
    match working.calculated(evidence.sources) {
        Some(found) if states(&found) => {}
        Some(found) => verdict.add(Problem::WorkedOut(found.to_string())),
        None => verdict.add(Problem::StillNeeded(None)),
    }
}

impl Account {
    /// With how it comes about.
    fn difference(&self) -> Option<(f64, String)> {
        let ([whole], [used]) = (&self.wholes[..], &self.used[..]) else { return None };
        (whole > used).then(|| (without_float_noise(whole - used), format!("{whole} − {used}")))
    }

    /// `None` unless some passage on the subject has both a whole and a part that is used.
    fn of(evidence: &Evidence<'_>) -> Option<Self> {
        let asked = stems(evidence.task);
        let documents = evidence.sources.quotables().filter(|it| it.is_document);
        // One line of a file may be an account of its own.
        let parts = documents.flat_map(|it| {
            it.text.lines().chain([&*it.text]).map(|text| (format!("{} {text}", it.place), text))
        });
        let accounts = parts.filter_map(|(subject, text)| {
            let fit = shared(&asked, &stems(&subject));
            Some((fit, Self::in_text(text).filter(|_| fit > 0)?))
        });
        accounts.min_by_key(|(fit, _)| std::cmp::Reverse(*fit)).map(|(_, account)| account)
    }

    fn in_text(text: &str) -> Option<Self> {
        let values = labelled(text);
        let called = |words: &[&str]| {
            let is_called = |it: &&Labelled| {
                it.mention.form() == Form::Number
                    && names::words(&it.label).iter().any(|word| words.contains(&word.as_str()))
            };
            Vec::from_iter(values.iter().filter(is_called).filter_map(|it| it.mention.amount()))
        };
        let (wholes, used, left) = (called(WHOLE), called(USED_UP), called(LEFT_OVER));
        let numbers = values.iter().filter(|it| it.mention.form() == Form::Number).count();
        let has_other_amounts = numbers != wholes.len() + used.len() + called(RATES).len();
        (!wholes.is_empty() && !used.is_empty()).then_some(Self {
            wholes,
            used,
            left,
            has_other_amounts,
        })
    }
}
