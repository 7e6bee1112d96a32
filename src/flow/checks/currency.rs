//! A table of fees seldom says in what currency, and a small model writes them in dollars.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Evidence, Verdict};
use crate::text::words::CURRENCY_SIGNS;

/// Code is matched too, so that it is passed over. A single digit may be a script's `$1`.
static SIGNED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]*`|(?<before>^|[\s(*])(?<sign>[$€£¥])(?<digits>[0-9][.,]?[0-9])")
        .expect("the pattern is valid")
});

/// Takes a sign off the amounts of an answer from documents, if no source names that currency.
pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let Some(answer) = verdict.answer.as_str() else { return };
    let is_from_documents = evidence.sources.quotables().any(|it| it.is_document);
    if !evidence.is_checked() || !is_from_documents || !SIGNED.is_match(answer) {
        return;
    }
    let used = CURRENCY_SIGNS.iter().filter(|names| answer.contains(names[0]));
    let made_up: Vec<_> =
        used.filter(|it| !evidence.sources.have_any(it)).map(|it| it[0]).collect();
    let plain = SIGNED.replace_all(answer, |found: &Captures<'_>| match found.name("sign") {
        Some(sign) if made_up.contains(&sign.as_str()) => {
            [&found["before"], &found["digits"]].concat()
        }
        _ => found[0].to_owned(),
    });
    verdict.set_answer(plain.into_owned().into());
}
