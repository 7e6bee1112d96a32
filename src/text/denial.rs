//! Whether a text says that something is not so.

use super::values::ends_with_any;
use super::words::{LATE_NEGATIONS, NEGATIONS, PENDING};

/// How many words back a negation reaches.
const REACH: usize = 3;

pub(crate) fn denies(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic() && !"'’".contains(c));
    words.any(|word| {
        NEGATIONS.contains(&word.to_lowercase().as_str())
            || word.ends_with("n't")
            || word.ends_with("n’t")
    })
}

/// Whether the words between `before` and `after` are denied, or are still to come.
pub(crate) fn is_denied(before: &str, after: &str) -> bool {
    let clause = before.rsplit([',', '.', ';', ':', '?']).next().unwrap_or_default();
    clause.split_whitespace().rev().take(REACH).take_while(|word| *word != "but").any(denies)
        || ends_with_any(clause.trim_end(), PENDING)
        || LATE_NEGATIONS.iter().any(|words| after.starts_with(words))
}
