//! The terms by which texts are searched and compared. Scripts that are written without spaces
//! give pairs of characters, so no dictionary is needed.

use std::borrow::Cow;

use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::script::Script;
use super::words::COMMON;

/// `text` as an index takes it, which itself splits at spaces and punctuation.
pub(crate) fn for_index(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut terms = Vec::new();
    for run in runs(text) {
        terms.extend(terms_of(&run));
        // Every other character starts a pair, and so can be searched for alone.
        if let [_, .., last] = run[..]
            && is_unspaced(last)
        {
            terms.push(last.into());
        }
    }
    terms.join(" ").into()
}

/// The terms of `text` without the commonest words, unless it has no others.
pub(crate) fn keywords(text: &str) -> IndexSet<String> {
    let is_telling = |term: &String| !COMMON.contains(&term.as_str());
    let mut terms: IndexSet<_> = runs(text).iter().flat_map(|run| terms_of(run)).collect();
    if terms.iter().any(is_telling) {
        terms.retain(is_telling);
    }
    terms
}

/// The keywords without their endings, so that two wordings of one thing have them in common.
pub(crate) fn stems(text: &str) -> IndexSet<String> {
    // In Japanese, endings and particles are in hiragana.
    let words = text.replace(|c| matches!(c, '\u{3041}'..='\u{309f}'), " ");
    let stem = |term: &String| match term.contains(char::is_numeric) {
        true => term.clone(),
        false => term.strip_suffix('s').unwrap_or(term).chars().take(5).collect(),
    };
    keywords(if words.contains(char::is_alphanumeric) { &words } else { text })
        .iter()
        .map(stem)
        .collect()
}

pub(crate) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && (c == '々' || [Script::Japanese, Script::Korean, Script::Thai].iter().any(|s| s.has(c)))
}

/// Letters and digits in a row, folded, and split where the kind of script changes.
fn runs(text: &str) -> Vec<Vec<char>> {
    let folded: Vec<char> = text.nfkc().flat_map(char::to_lowercase).collect();
    (folded.split(|c| !c.is_alphanumeric()))
        .flat_map(|word| word.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)))
        .map(<[char]>::to_vec)
        .collect()
}

fn terms_of(run: &[char]) -> Vec<String> {
    match run {
        [first, _, ..] if is_unspaced(*first) => run.windows(2).map(String::from_iter).collect(),
        _ => vec![String::from_iter(run)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unspaced_scripts_give_pairs_and_others_words() {
        assert_eq!(for_index("東京駅ＡＢＣ, Café"), "東京 京駅 駅 abc café");
        assert_eq!(Vec::from_iter(keywords("Where is the 東京駅?")), ["東京", "京駅"]);
        assert_eq!(Vec::from_iter(keywords("The Who")), ["the", "who"]);
    }

    #[test]
    fn two_wordings_share_their_stems() {
        assert_eq!(stems("approves refunds"), stems("A refund is approved"));
        assert_eq!(stems("有給休暇は20日です"), stems("有給休暇が20日ある"));
        assert_ne!(stems("123456"), stems("123457"));
    }
}
