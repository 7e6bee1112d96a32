//! The receipt's rows: each claim, how it was checked, and the words of its source.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;

use super::provenance::{PlacedClaim, Provenance, whole_words};
use crate::host::{Claim, ClaimStatus, Outcome};
use crate::text::terms::stems;
use crate::text::values::{Index, Mention, mentions_and_counts};

/// `--json` has them all.
const MOST_CLAIMS: usize = 200;
/// How much of a source is quoted on each side of a value, in bytes.
const AROUND: usize = 36;
/// A longer source is searched only for a value as the answer spells it.
const LONGEST_RESPELT: usize = 20_000;
const MOST_PLACES: usize = 100;

#[derive(Default)]
pub(super) struct Receipt<'a> {
    rows: IndexMap<(&'a Claim, Option<String>), Row<'a>>,
}

#[derive(Serialize)]
pub(super) struct Row<'a> {
    #[serde(flatten)]
    claim: &'a Claim,
    /// The source's name, and the id of the element that shows it.
    from: Option<&'a str>,
    anchor: Option<String>,
    /// The source's words before the value, the value as it spells it, and the words after.
    quotation: Option<[String; 3]>,
}

/// Those in doubt come first. An old journal names only what was unsupported.
pub(super) fn claims_shown(outcome: &Outcome) -> Vec<Claim> {
    let is_doubted = |claim: &&Claim| {
        matches!(claim.status, ClaimStatus::Unsupported | ClaimStatus::OwnKnowledge)
    };
    let doubted: Vec<_> = outcome.claims.iter().filter(is_doubted).collect();
    let known: HashSet<_> = doubted.iter().map(|claim| &claim.text).collect();
    let unsupported = outcome.unsupported.iter().filter(|found| !known.contains(&found.text));
    let unsupported = unsupported.map(|found| Claim {
        text: found.text.clone(),
        status: ClaimStatus::Unsupported,
        source: None,
        working: None,
    });
    let sound = outcome.claims.iter().filter(|claim| !is_doubted(claim));
    unsupported.chain(doubted.iter().copied().chain(sound).cloned()).take(MOST_CLAIMS).collect()
}

impl<'a> Receipt<'a> {
    pub fn add(&mut self, answer: &str, placed: &PlacedClaim<'a>, provenance: &Provenance<'_>) {
        let PlacedClaim { claim, mention, sentence, source } = placed;
        let anchor = source.map(|source| &*source.anchor).or(provenance.working_of(claim));
        let anchor = anchor.map(str::to_owned);
        self.rows.entry((claim, anchor.clone())).or_insert_with(|| {
            let quoted = source.filter(|_| claim.status == ClaimStatus::Quoted);
            let quotation =
                quoted.and_then(|from| quotation(from.text, mention, &answer[sentence.clone()]));
            Row { claim, from: source.map(|source| source.name), anchor, quotation }
        });
    }

    /// In the order of `claims`, of which some may not be in what is shown of the answer.
    pub fn into_rows(self, claims: &'a [Claim]) -> Vec<Row<'a>> {
        let mut rows: Vec<_> = self.rows.into_values().collect();
        let placed: HashSet<_> = rows.iter().map(|row| row.claim).collect();
        let others = claims.iter().filter(|claim| !placed.contains(claim));
        rows.extend(others.map(|claim| Row { claim, from: None, anchor: None, quotation: None }));
        rows.sort_by_cached_key(|row| claims.iter().position(|claim| claim == row.claim));
        rows
    }
}

/// Where the source has the value more than once, the place that is most like the sentence.
fn quotation(source: &str, mention: &Mention, sentence: &str) -> Option<[String; 3]> {
    let mut places: Vec<_> = whole_words(source, &mention.text).take(MOST_PLACES).collect();
    if places.is_empty() && source.len() <= LONGEST_RESPELT {
        let same = mentions_and_counts(source).into_iter();
        let same = same.filter(|other| Index::of(&other.text).supports(mention));
        places.extend(same.map(|other| other.range).take(MOST_PLACES));
    }
    let words = stems(sentence);
    let quoted = places.into_iter().rev().map(|place| around(source, place));
    quoted.max_by_key(|parts| stems(&parts.concat()).intersection(&words).count())
}

/// Within its line, or its record.
fn around(source: &str, place: Range<usize>) -> [String; 3] {
    let start = source.ceil_char_boundary(place.start.saturating_sub(AROUND));
    let end = source.floor_char_boundary(place.end + AROUND);
    let (before, after) = (&source[start..place.start], &source[place.end..end]);
    let before = match before.rsplit_once(['\n', '{']) {
        Some((_, own)) => own.to_owned(),
        None => format!("{}{before}", if start > 0 { "…" } else { "" }),
    };
    let after = match after.split_once(['\n', '}']) {
        Some((own, _)) => own.to_owned(),
        None => format!("{after}{}", if end < source.len() { "…" } else { "" }),
    };
    [before, source[place].to_owned(), after]
}
