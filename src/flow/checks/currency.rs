//! A table of fees seldom says in what currency, and a small model writes them in dollars.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Evidence, Verdict};
use crate::text::words::UNITS;

static SIGNED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]*`|(?<sign>[$€£¥])(?<digit>[0-9])").expect("the pattern is valid")
});

/// Takes a sign off the amounts of an answer from documents, if no source names that currency.
pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let Some(answer) = verdict.answer.as_str().filter(|it| SIGNED.is_match(it)) else { return };
    if !evidence.is_checked() || !evidence.sources.quotables().any(|it| it.is_document) {
        return;
    }
    let is_made_up = |spellings: &&[&str]| !evidence.sources.have_any(spellings);
    let currencies = UNITS.iter().copied().filter(|unit| unit.iter().any(|it| is_sign(it)));
    let made_up: Vec<_> = currencies.filter(is_made_up).flatten().collect();
    let plain = SIGNED.replace_all(answer, |found: &Captures<'_>| match found.name("sign") {
        Some(sign) if made_up.contains(&&sign.as_str()) => found["digit"].to_owned(),
        _ => found[0].to_owned(),
    });
    verdict.set_answer(plain.into_owned().into());
}

fn is_sign(spelling: &str) -> bool {
    ["$", "€", "£", "¥"].contains(&spelling)
}
