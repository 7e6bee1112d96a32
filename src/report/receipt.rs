//! What was checked in an answer.

use indexmap::IndexSet;

use super::text::{counted, one_line};
use crate::host::{Claim, ClaimStatus, Outcome};

/// `--json` has them all.
const MOST_SHOWN: usize = 5;

/// A line of totals, and one for each claim that is more than a quotation. Empty if the run stopped.
pub(crate) fn receipt(outcome: &Outcome) -> Vec<String> {
    if outcome.stop.is_some() {
        return Vec::new();
    } else if outcome.claims.is_empty() {
        return vec!["not checked: no value or name was held against a source".into()];
    }
    let count = |status| count(outcome, status);
    let mark = match (count(ClaimStatus::Unsupported), count(ClaimStatus::OwnKnowledge)) {
        (0, 0) if outcome.status.exit_code() == 0 => "✓ ",
        (0, 0) => "",
        (0, _) => "not checked, ",
        _ => "✗ ",
    };
    let details: IndexSet<_> = outcome.claims.iter().filter_map(detail).take(MOST_SHOWN).collect();
    [format!("{mark}{}", totals(outcome))].into_iter().chain(details).collect()
}

/// As in "3 claims: 2 quoted, 1 worked out".
pub(super) fn totals(outcome: &Outcome) -> String {
    let kinds = [
        (ClaimStatus::Quoted, "quoted"),
        (ClaimStatus::Computed, "worked out"),
        (ClaimStatus::OwnKnowledge, "the model's own knowledge"),
        (ClaimStatus::Unsupported, "unsupported"),
    ];
    let counts = kinds.iter().map(|(status, words)| (count(outcome, *status), words));
    let counts = counts.filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, words)| format!("{count} {words}")).collect();
    format!("{}: {}", counted(outcome.claims.len() as u64, "claim"), counts.join(", "))
}

pub(super) fn count(outcome: &Outcome, status: ClaimStatus) -> usize {
    outcome.claims.iter().filter(|claim| claim.status == status).count()
}

fn detail(Claim { text, status, source, working }: &Claim) -> Option<String> {
    let source = source.as_ref().map(|tool| format!("   ({tool})")).unwrap_or_default();
    let text = one_line(text, 60);
    match (status, working) {
        (ClaimStatus::Computed, Some(working)) => {
            Some(format!("  {text} = {}{source}", one_line(working, 200)))
        }
        (ClaimStatus::Unsupported, _) => Some(format!("  {text}: no source has it")),
        _ => None,
    }
}
