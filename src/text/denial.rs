//! Whether a text says that something is not so.

use super::names;
use super::passages::sentences;
use super::values::ends_with_any;
use super::words::{KNOWING, LATE_NEGATIONS, NEGATIONS, NO_PLEAS, PENDING, PLEAS, SHOWN};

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

/// Whether it opens as "I have no information about that" does. "I found no errors" does not.
pub(crate) fn pleads_ignorance(text: &str) -> bool {
    let has_any = |clause: &str, words: &[&str]| {
        names::words(clause).iter().any(|word| words.contains(&word.as_str()))
    };
    let is_plea = |clause: &&str| {
        let has_phrase = |phrases: &[&str]| phrases.iter().any(|words| clause.contains(words));
        has_phrase(PLEAS)
            || ((denies(clause) || clause.contains("without any"))
                && (has_any(clause, KNOWING) || has_phrase(SHOWN))
                && !has_any(clause, NO_PLEAS))
    };
    let is_apology = |sentence: &&str| sentence.contains("sorry") && !denies(sentence);
    let opening = sentences(text).into_iter().map(|it| it.text).find(|it| !is_apology(it));
    // What comes before a "but" is an answer in part.
    let plea = opening.into_iter().flat_map(|it| it.split([',', ';', '\n'])).find(is_plea);
    plea.zip(opening).is_some_and(|(plea, opening)| {
        opening.contains("sorry") || !plea.trim_start().starts_with("but ")
    })
}

/// Whether the words between `before` and `after` are denied, or are still to come.
pub(crate) fn is_denied(before: &str, after: &str) -> bool {
    let clause = before.rsplit([',', '.', ';', ':', '?']).next().unwrap_or_default();
    clause.split_whitespace().rev().take(REACH).take_while(|word| *word != "but").any(denies)
        || ends_with_any(clause.trim_end(), PENDING)
        || LATE_NEGATIONS.iter().any(|words| after.starts_with(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plea_of_ignorance_opens_the_reply() {
        for plea in [
            "The price is not mentioned in the files. However, a shed costs 640.",
            "I'm sorry about that. Since there's no information on it, I can't say.",
            "I'm sorry, but I don't know.",
            "I'm sorry, but I don't have access to your files.",
            "There is no price in the provided documents.",
            "As an AI, I don't have access to personal data unless you share it.",
            "This seems unrelated to your request.",
        ] {
            assert!(pleads_ignorance(plea), "{plea}");
        }
        for answer in [
            "I found no errors.",
            "Guests do not have access to the roof.",
            "Members must not share personal information.",
            "Dogs are not allowed unless otherwise stated.",
            "It costs 640, though the currency is not specified.",
            "It costs 640.\n\nThe date is not mentioned.",
            "It costs 640. The date is not mentioned.",
            "It costs 640, but the date is not mentioned.",
        ] {
            assert!(!pleads_ignorance(answer), "{answer}");
        }
    }
}
