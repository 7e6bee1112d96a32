//! Finding a phrase in a text as a whole, and never as part of another word or id.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// A text without case or width.
pub(crate) struct Searched(Vec<char>);

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}

/// How a script shows where a word ends.
#[derive(Clone, Copy, PartialEq)]
enum Writing {
    /// By a space.
    Spaced,
    /// By a change of script.
    Katakana,
    /// It does not, and a name often has a suffix, as 東京 has in 東京都.
    Han,
    Hangul,
    /// It does not.
    Unbroken,
}

impl Searched {
    pub fn new(text: &str) -> Self {
        Self(text.nfkc().flat_map(char::to_lowercase).collect())
    }

    /// Where `phrase` stands, in characters. It is folded, so spaces, `-` and `_` do not count.
    pub fn places(&self, phrase: &str) -> Vec<Range<usize>> {
        let (text, wanted) = (&self.0, Vec::from_iter(phrase.chars()));
        let counts = |at: &usize| !text[*at].is_whitespace() && !matches!(text[*at], '-' | '_');
        let counted: Vec<usize> = (0..text.len()).filter(counts).collect();
        let spells = |at: &&[usize]| at.iter().map(|at| &text[*at]).eq(&wanted);
        let stands_alone = |place: &Range<usize>| {
            ends_word(text[place.start], text[..place.start].iter().rev(), Side::Before)
                && ends_word(text[place.end - 1], text[place.end..].iter(), Side::After)
        };
        let found = counted.windows(wanted.len().max(1)).filter(spells);
        found.map(|at| at[0]..at[at.len() - 1] + 1).filter(stands_alone).collect()
    }
}

/// Whether a word can end at `edge`, given the characters `beyond` it on that side.
fn ends_word<'t>(edge: char, mut beyond: impl Iterator<Item = &'t char>, side: Side) -> bool {
    let (Some(own), Some(&next)) = (script(edge), beyond.next()) else { return true };
    let second = beyond.next().copied();
    let goes_on = second.and_then(script) == Some(own);
    match (next, own) {
        ('-' | '_', Writing::Spaced) => !goes_on,
        ('.' | ',' | '/' | ':', _) => !(edge.is_numeric() && second.is_some_and(char::is_numeric)),
        _ if script(next) != Some(own) => true,
        (_, Writing::Spaced | Writing::Katakana) => false,
        // One character is seldom a word of its own, so 京都 is not in 東京都.
        (_, Writing::Han | Writing::Hangul) => side == Side::After || goes_on,
        (_, Writing::Unbroken) => true,
    }
}

/// `None` for what is no letter and no digit.
fn script(c: char) -> Option<Writing> {
    c.is_alphanumeric().then_some(match c {
        '\u{30a0}'..='\u{30ff}' => Writing::Katakana,
        '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' => Writing::Han,
        '\u{ac00}'..='\u{d7af}' => Writing::Hangul,
        '\u{3040}'..='\u{309f}' | '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' => {
            Writing::Unbroken
        }
        _ => Writing::Spaced,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::names::fold;

    #[test]
    fn a_phrase_is_found_only_as_a_whole() {
        for (phrase, text, is_found) in [
            ("Niger", "Niamey (NIGER), today", true),
            ("Niger", "Nigeria", false),
            ("New York", "newyork", true),
            ("Congo", "Congo-Kinshasa", false),
            ("K-20", "item ｋ ２０.", true),
            ("K-20", "K-204", false),
            ("K-20", "K-20-1", false),
            ("K-20", "OK-20", false),
            ("2", "2.5", false),
            ("Osaka", "Osakaの天気", true),
            ("大阪", "明日の大阪府", true),
            ("北京", "中国北京", true),
            ("京都", "東京都", false),
            ("インド", "インドネシア", false),
        ] {
            let places = Searched::new(text).places(&fold(phrase));
            assert_eq!(!places.is_empty(), is_found, "{phrase} in {text}");
        }
    }
}
