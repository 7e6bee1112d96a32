//! The parts of a sentence that each speak of another record.

use std::ops::Range;

use crate::text::values::{Form, mentions};
use crate::text::words::CLAUSE_JOINS;

const MOST_CLAUSES: usize = 50;

/// A sentence, cut where each side has an id and a value of its own: "A-1 cost 5 and A-2 cost 7".
pub(super) fn clauses(sentence: &str) -> Vec<&str> {
    let found = mentions(sentence);
    let is_whole = |range: Range<usize>| {
        let mut within = found.iter().filter(|mention| range.contains(&mention.range.start));
        within.next().is_some_and(|first| first.form() == Form::Id)
            && within.any(|mention| mention.form() != Form::Id)
    };
    let mut joins: Vec<_> = CLAUSE_JOINS.iter().flat_map(|it| sentence.match_indices(it)).collect();
    joins.sort_unstable();
    let ends = joins.iter().map(|(at, _)| *at).skip(1).chain([sentence.len()]);
    let (mut clauses, mut start) = (Vec::new(), 0);
    for ((at, _), end) in joins.iter().zip(ends).take(MOST_CLAUSES) {
        if is_whole(start..*at) && is_whole(*at..end) {
            clauses.push(&sentence[start..*at]);
            start = *at;
        }
    }
    clauses.push(&sentence[start..]);
    clauses
}

pub(super) fn ids_in(text: &str) -> Vec<String> {
    let ids = mentions(text).into_iter().filter(|mention| mention.form() == Form::Id);
    ids.map(|id| id.text).collect()
}
