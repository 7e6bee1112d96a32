//! Asked who has not paid, an answer must name the records that have not. A small model slips a row.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexSet;
use serde_json::Value;

use super::placed::{places_of, word_of};
use super::{Basis, Claim, tables};
use crate::flow::checks::leads::is_key;
use crate::flow::checks::{Evidence, Problem, Verdict};
use crate::text::denial::{denies, is_denied};
use crate::text::json::text_of;
use crate::text::names;
use crate::text::passages::sentences;
use crate::text::questions::{asks_for_some, asks_just_who, question_in};
use crate::text::records::{List, Record};
use crate::text::terms::{Stems, stems};
use crate::text::values::{Index, Mention};
use crate::text::words::{AFTER_AN_AUXILIARY, AUXILIARIES, CONTRASTS, NO, OWING, YES};

/// A column with more different words holds names, and no classes.
const MOST_WORDS: usize = 8;
/// More are rightly summed up, and not named.
const MOST_MEMBERS: usize = 12;

/// The records that have a word in a column, or a yes in a column named by the word.
struct Class<'l> {
    list: &'l List,
    column: &'l str,
    word: String,
    /// The column's other words.
    rivals: Vec<String>,
    is_yes_or_no: bool,
}

/// A record's name in a sentence, and the positions of its rows.
type Named<'l> = (Range<usize>, &'l [usize]);

pub(super) fn add_outsiders(evidence: &Evidence<'_>, text: &str, claims: &mut Vec<Claim>) {
    let Some(question) = question_in(evidence.task).filter(|it| asks_for_some(it)) else { return };
    let question = question.to_ascii_lowercase();
    let records = evidence.sources.results().filter_map(|source| source.records());
    for class in records.flat_map(|records| &records.lists).flat_map(classes) {
        let Some(is_wanted) = class.side_asked_for(&question) else { continue };
        // A bare list of names is on the side of the last heading, or else of the question.
        let mut side = Some(is_wanted);
        for sentence in sentences(text).into_iter().map(|piece| piece.text) {
            let named = class.named_in(sentence);
            if !is_bare_list(sentence, &named) {
                side = class.side_taken_by(&sentence.to_ascii_lowercase());
            }
            let start = sentence.as_ptr().addr() - text.as_ptr().addr();
            for range in side.into_iter().flat_map(|is_in| class.outsiders(&named, is_in)) {
                let range = start + range.start..start + range.end;
                if places_of(&question, &text[range.clone()]).next().is_none() {
                    claims.retain(|claim| !range.contains(&claim.mention.range.start));
                    let (mention, sentence) =
                        (Mention::word(text, range), start..start + sentence.len());
                    claims.push(Claim { mention, sentence, basis: Basis::Misplaced });
                }
            }
        }
    }
}

/// Asked just who is so, the answer must name them all, and code knows who they are.
pub(super) fn check_members(evidence: &Evidence<'_>, claims: &[Claim], verdict: &mut Verdict) {
    let Some(question) = question_in(evidence.task).filter(|it| asks_just_who(it)) else { return };
    let (tables, asked) = (tables::of(evidence.sources), stems(&question));
    let lists = tables.iter().filter(|it| it.is_whole && !it.is_of_lines).map(|it| &it.list);
    let all = lists.flat_map(classes).filter_map(|class| {
        class.members(class.side_asked_for(&question.to_ascii_lowercase())?, &asked)
    });
    // With two such tables, only a reader knows which is meant.
    let Ok([members]) = <[_; 1]>::try_from(Vec::from_iter(all)) else { return };
    let answer = Index::of(&verdict.text);
    let is_named = |name: &&str| name.split(' ').any(|word| answer.has_phrase(word));
    let has_outsider = claims.iter().any(|claim| matches!(claim.basis, Basis::Misplaced));
    if members.iter().any(is_named) && (has_outsider || !members.iter().all(is_named)) {
        verdict.add(Problem::WorkedOut(Vec::from_iter(members).join(", ")));
    }
}

fn is_bare_list(sentence: &str, named: &[Named<'_>]) -> bool {
    let known = named.iter().flat_map(|(range, _)| stems(&sentence[range.clone()]));
    let known: BTreeSet<_> = known.collect();
    stems(sentence).iter().all(|word| known.contains(word) || word.contains(char::is_numeric))
}

fn classes(list: &List) -> Vec<Class<'_>> {
    let mut classes = Vec::new();
    for column in list.columns() {
        let cells = || list.rows.iter().filter_map(|row| row.get(column));
        let truths = || cells().map(|cell| truth_of(&text_of(cell)));
        if truths().all(|truth| truth.is_some()) {
            let mut words = names::words(column);
            let auxiliaries = names::words(&AUXILIARIES.join(" "));
            words.retain(|word| !auxiliaries.contains(word));
            // Any further word could turn it round, as in `not_paid`.
            if let (Ok([word]), true) =
                (<[_; 1]>::try_from(words), truths().any(|it| it == Some(true)))
            {
                classes.push(Class { list, column, word, rivals: Vec::new(), is_yes_or_no: true });
            }
            continue;
        }
        let words: BTreeSet<_> = cells().filter_map(word_of).map(str::to_ascii_lowercase).collect();
        if words.len() * 2 <= list.rows.len() && words.len() <= MOST_WORDS {
            classes.extend(words.iter().map(|word| Class {
                list,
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

impl<'l> Class<'l> {
    fn has(&self, row: &Record) -> bool {
        let cell = row.get(self.column).map(text_of).unwrap_or_default();
        match self.is_yes_or_no {
            true => truth_of(&cell) == Some(true),
            false => cell.eq_ignore_ascii_case(&self.word),
        }
    }

    /// The names of the records on one side. `None` if they are many, or if the question has a word of
    /// another column, and so may be about only some of them.
    fn members(&self, is_in: bool, asked: &Stems) -> Option<IndexSet<&'l str>> {
        let mut cells =
            self.list.rows.iter().flatten().filter(|(column, _)| *column != self.column);
        if cells.any(|(_, cell)| !stems(&text_of(cell)).is_disjoint(asked)) {
            return None;
        }
        // A rival word, such as "waived", need not mean the opposite.
        if !is_in && self.rivals.len() > 1 {
            return None;
        }
        let rows = self.list.rows.iter().filter(|row| self.has(row) == is_in);
        let name = |row: &'l Record| row.values().filter_map(Value::as_str).find(|it| is_key(it));
        rows.map(name).collect::<Option<IndexSet<_>>>().filter(|it| it.len() <= MOST_MEMBERS)
    }

    /// "Who has a key?" asks for the class. "Who needs a key?" does not.
    fn side_asked_for(&self, question: &str) -> Option<bool> {
        if self.is_owed_in(question) {
            return Some(false);
        }
        let before = &question[..places_of(question, &self.word).next()?.start];
        let mut words = before.split(|c: char| !c.is_alphabetic()).rev();
        let verb = words.find(|word| !word.is_empty() && !AFTER_AN_AUXILIARY.contains(word))?;
        self.side_taken_by(question).filter(|_| AUXILIARIES.contains(&verb.trim_end_matches('n')))
    }

    /// `None` unless `text` has the word just once, and nothing that is set against it.
    fn side_taken_by(&self, text: &str) -> Option<bool> {
        if self.is_owed_in(text) {
            return Some(false);
        }
        let [place] = &Vec::from_iter(places_of(text, &self.word))[..] else { return None };
        let is_affirmed = !is_denied(&text[..place.start], &text[place.end..]);
        let index = Index::of(text);
        let mut against = CONTRASTS.iter().copied().chain(self.rivals.iter().map(String::as_str));
        // A negation further off may or may not reach it.
        (is_affirmed != denies(text) && !against.any(|it| index.has_phrase(it)))
            .then_some(is_affirmed)
    }

    /// Whether this is the class of those who have paid, and `text` is of those who owe.
    fn is_owed_in(&self, text: &str) -> bool {
        let index = LazyCell::new(|| Index::of(text));
        self.word == "paid"
            && OWING.iter().any(|word| index.has_phrase(word))
            && !denies(text)
            && !CONTRASTS.iter().chain(&["paid"]).any(|word| index.has_phrase(word))
    }

    /// If names come before the word, any that follow it belong to another clause.
    fn named_in(&self, sentence: &str) -> Vec<Named<'l>> {
        let folded = sentence.to_ascii_lowercase();
        let named = self.list.cells().within(&folded).into_iter().filter_map(|cell| {
            let key = cell.value.as_str().filter(|it| is_key(it) && cell.column != self.column)?;
            let place = places_of(&folded, key).find(|place| sentence[place.clone()] == *key)?;
            Some((place, &cell.rows[..]))
        });
        let word = places_of(&folded, &self.word).next().map_or(0, |place| place.start);
        let (before, after): (Vec<_>, Vec<_>) = named.partition(|(place, _)| place.start < word);
        if before.is_empty() { after } else { before }
    }

    fn outsiders(&self, named: &[Named<'_>], is_in: bool) -> Vec<Range<usize>> {
        let (right, wrong): (Vec<_>, Vec<_>) = named
            .iter()
            .partition(|(_, rows)| rows.iter().any(|row| self.has(&self.list.rows[*row]) == is_in));
        // "Ann" may be another record's, and part of "Ann Lee" too.
        let is_within = |range: &Range<usize>| right.iter().any(|it| it.0.contains(&range.start));
        wrong.into_iter().map(|(range, _)| range.clone()).filter(|it| !is_within(it)).collect()
    }
}
