//! The terms by which texts are searched and compared. Scripts that are written without spaces
//! give pairs of characters, so no dictionary is needed.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::script::Script;
use super::words::COMMON;

pub(crate) type Stems = IndexSet<String>;

/// `text` as an index takes it, which itself splits at spaces and punctuation.
/// A word that a hyphen breaks over two lines is there in both readings: whole, and as two.
pub(crate) fn for_index(text: &str) -> Cow<'_, str> {
    if text.contains("-\n") {
        return for_index(&format!("{} {}", text.replace("-\n", " "), broken_words(text)))
            .into_owned()
            .into();
    } else if text.is_ascii() {
        return text.into();
    }
    let (folded, mut terms) = (folded(text), Vec::new());
    for run in runs(&folded) {
        terms.extend(terms_of(run));
        // Every other character starts a pair, and so can be searched for alone.
        if let Some((at @ 1.., last)) = run.char_indices().next_back()
            && is_unspaced(last)
        {
            terms.push(&run[at..]);
        }
    }
    terms.join(" ").into()
}

fn broken_words(text: &str) -> String {
    let whole = |(at, _): (usize, &str)| {
        let start = text[..at].rsplit(|c: char| !c.is_alphabetic()).next()?;
        let end = text[at + 2..].split(|c: char| !c.is_alphabetic()).next()?;
        (!start.is_empty() && end.starts_with(char::is_lowercase)).then(|| format!("{start}{end} "))
    };
    text.match_indices("-\n").filter_map(whole).collect()
}

/// The terms of `text` without the commonest words, unless it has no others.
pub(crate) fn keywords(text: &str) -> IndexSet<String> {
    telling_terms(&folded(text)).into_iter().map(str::to_owned).collect()
}

/// The keywords without their endings, so that two wordings of one thing have them in common.
pub(crate) fn stems(text: &str) -> Stems {
    let mut stems = IndexSet::new();
    for_each_stem(text, |stem| _ = stems.insert(stem.to_owned()));
    stems
}

/// The same one by one and with repeats, for a text too long to copy word by word.
pub(crate) fn for_each_stem(text: &str, mut take: impl FnMut(&str)) {
    const LETTERS: usize = 5;
    // In Japanese, endings and particles are in hiragana.
    let is_ending = |c| matches!(c, '\u{3041}'..='\u{309f}');
    let has_both =
        !text.is_ascii() && text.contains(|c: char| c.is_alphanumeric() && !is_ending(c));
    let mut folded = if has_both { folded(&text.replace(is_ending, " ")) } else { folded(text) };
    folded += &format!(" {}", broken_words(&folded));
    for term in telling_terms(&folded) {
        if term.contains(char::is_numeric) {
            take(term);
        } else {
            let word = term.strip_suffix('s').unwrap_or(term);
            take(word.char_indices().nth(LETTERS).map_or(word, |(end, _)| &word[..end]));
        }
    }
}

/// Whether `known` has all the words of `text`, in any form: "plumber" for "plumbing".
pub(crate) fn is_within(text: &str, known: &Stems) -> bool {
    let words = stems(text);
    !words.is_empty() && words.is_subset(known)
}

pub(crate) fn shared(one: &Stems, other: &Stems) -> usize {
    one.intersection(other).count()
}

pub(crate) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && (c == '々' || [Script::Japanese, Script::Korean, Script::Thai].iter().any(|s| s.has(c)))
}

fn folded(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfkc().flat_map(char::to_lowercase).collect(),
    }
}

fn telling_terms(folded: &str) -> Vec<&str> {
    static IDLE: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON.iter().copied().collect());
    let terms = || runs(folded).flat_map(terms_of);
    let telling: Vec<_> = terms().filter(|term| !IDLE.contains(term)).collect();
    if telling.is_empty() { terms().collect() } else { telling }
}

/// Letters and digits in a row, split where the kind of script changes.
fn runs(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let kind = is_unspaced(rest.chars().next()?);
        let end = rest.find(|c: char| !c.is_alphanumeric() || is_unspaced(c) != kind);
        let run;
        (run, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(run)
    })
}

fn terms_of(run: &str) -> impl Iterator<Item = &str> {
    let is_paired = run.starts_with(is_unspaced) && run.chars().nth(1).is_some();
    let paired = if is_paired { run } else { "" };
    let pairs = paired.char_indices().zip(paired.char_indices().skip(1));
    let pairs = pairs.map(|((start, _), (at, second))| &paired[start..at + second.len_utf8()]);
    pairs.chain((!is_paired).then_some(run))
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
