//! Asked who has not paid, an answer must name only records that have not. A small model slips a row.

use std::collections::BTreeSet;
use std::ops::Range;

use super::placed::{places_of, word_of};
use super::{Basis, Claim};
use crate::flow::checks::Evidence;
use crate::flow::checks::leads::is_key;
use crate::text::denial::{denies, is_denied};
use crate::text::json::text_of;
use crate::text::names;
use crate::text::passages::sentences;
use crate::text::questions::{asks_for_some, question_in};
use crate::text::records::{List, Record};
use crate::text::values::{Index, Mention};
use crate::text::words::{CONTRASTS, NO, YES};

/// A column with more different words holds names, and no classes.
const MOST_WORDS: usize = 8;

/// The records that have a word in a column, or a yes in a column named by the word.
struct Class<'l> {
    column: &'l str,
    word: String,
    /// The column's other words.
    rivals: Vec<String>,
    is_yes_or_no: bool,
}

pub(super) fn add_outsiders(evidence: &Evidence<'_>, text: &str, claims: &mut Vec<Claim>) {
    let Some(question) = question_in(evidence.task).filter(|it| asks_for_some(it)) else { return };
    let (question, folded) = (question.to_ascii_lowercase(), text.to_ascii_lowercase());
    let records = evidence.sources.results().filter_map(|source| source.records());
    for list in records.flat_map(|records| &records.lists) {
        for class in classes(list) {
            let Some(is_wanted) = class.is_affirmed_in(&question) else { continue };
            for piece in sentences(text) {
                let start = piece.text.as_ptr().addr() - text.as_ptr().addr();
                let sentence = &folded[start..start + piece.text.len()];
                for range in class.outsiders(list, sentence, is_wanted) {
                    let range = start + range.start..start + range.end;
                    if places_of(&question, &folded[range.clone()]).next().is_none() {
                        claims.retain(|claim| !range.contains(&claim.mention.range.start));
                        claims.push(Claim {
                            mention: Mention::word(text, range),
                            sentence: start..start + sentence.len(),
                            basis: Basis::Misplaced,
                        });
                    }
                }
            }
        }
    }
}

fn classes(list: &List) -> Vec<Class<'_>> {
    let mut classes = Vec::new();
    for column in list.columns() {
        let cells = || list.rows.iter().filter_map(|row| row.get(column));
        if cells().all(|cell| truth_of(&text_of(cell)).is_some()) {
            let word = names::words(column).pop().unwrap_or_default();
            classes.push(Class { column, word, rivals: Vec::new(), is_yes_or_no: true });
            continue;
        }
        let words: BTreeSet<_> = cells().filter_map(word_of).map(str::to_ascii_lowercase).collect();
        if words.len() * 2 <= list.rows.len() && words.len() <= MOST_WORDS {
            classes.extend(words.iter().map(|word| Class {
                column,
                word: word.clone(),
                rivals: words.iter().filter(|other| *other != word).cloned().collect(),
                is_yes_or_no: false,
            }));
        }
    }
    classes
}

fn truth_of(cell: &str) -> Option<bool> {
    match &*cell.to_lowercase() {
        word if YES.contains(&word) || ["y", "true"].contains(&word) => Some(true),
        word if NO.contains(&word) || ["n", "false", ""].contains(&word) => Some(false),
        _ => None,
    }
}

impl Class<'_> {
    fn has(&self, row: &Record) -> bool {
        let cell = row.get(self.column).map(text_of).unwrap_or_default();
        match self.is_yes_or_no {
            true => truth_of(&cell) == Some(true),
            false => cell.eq_ignore_ascii_case(&self.word),
        }
    }

    /// `None` unless `text` has the word just once, and none of its rivals.
    fn is_affirmed_in(&self, text: &str) -> Option<bool> {
        let [place] = &Vec::from_iter(places_of(text, &self.word))[..] else { return None };
        let is_affirmed = !is_denied(&text[..place.start], &text[place.end..]);
        // A negation further off may or may not reach it.
        (is_affirmed != denies(text) && !self.has_rival_in(text)).then_some(is_affirmed)
    }

    fn has_rival_in(&self, text: &str) -> bool {
        self.rivals.iter().any(|rival| places_of(text, rival).next().is_some())
    }

    /// Where `sentence` names a record on the wrong side. If it takes no side, it takes the question's.
    fn outsiders(&self, list: &List, sentence: &str, is_wanted: bool) -> Vec<Range<usize>> {
        let index = Index::of(sentence);
        let is_silent =
            !sentence.contains(&self.word) && !self.has_rival_in(sentence) && !denies(sentence);
        let side = if is_silent { Some(is_wanted) } else { self.is_affirmed_in(sentence) };
        let Some(is_in) = side.filter(|_| !CONTRASTS.iter().any(|it| index.has_phrase(it))) else {
            return Vec::new();
        };
        let cells = list.cells().within(sentence);
        let named = cells.iter().filter_map(|cell| {
            let key =
                cell.value.as_str().filter(|key| is_key(key) && cell.column != self.column)?;
            let is_right = cell.rows.iter().any(|row| self.has(&list.rows[*row]) == is_in);
            Some((places_of(sentence, key).next()?, is_right))
        });
        let (right, wrong): (Vec<_>, Vec<_>) = named.partition(|(_, is_right)| *is_right);
        // "Ann" may be another record's, and part of "Ann Lee" too.
        let is_within =
            |range: &Range<usize>| right.iter().any(|(it, _)| it.contains(&range.start));
        wrong.into_iter().map(|(range, _)| range).filter(|range| !is_within(range)).collect()
    }
}
