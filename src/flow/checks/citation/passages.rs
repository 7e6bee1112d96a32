//! The passages of the results, found by the stems of an answer.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::flow::run::Quotable;
use crate::text::passages::{Piece, passages};
use crate::text::terms::{Stems, for_each_stem};

pub(super) struct Passage<'s> {
    pub source: &'s Quotable,
    pub piece: Piece<'s>,
    /// How many of the question's stems it has.
    relevance: usize,
}

pub(super) struct Passages<'s> {
    all: Vec<Passage<'s>>,
    /// For each stem that may be sought, the positions of the passages that have it, in order.
    holders: IndexMap<&'s str, Vec<usize>>,
}

impl<'s> Passages<'s> {
    /// Only the stems in `sought` and `asked` can be looked up.
    pub fn new(
        sources: impl Iterator<Item = &'s Quotable>,
        sought: impl Iterator<Item = &'s String>,
        asked: &'s Stems,
    ) -> Self {
        let mut holders: IndexMap<_, Vec<usize>> =
            sought.chain(asked).map(|stem| (stem.as_str(), Vec::new())).collect();
        let mut all = Vec::new();
        for source in sources {
            for piece in passages(&source.text) {
                for_each_stem(piece.text, |stem| {
                    let known = holders.get_mut(stem).filter(|it| it.last() != Some(&all.len()));
                    known.into_iter().for_each(|positions| positions.push(all.len()));
                });
                all.push(Passage { source, piece, relevance: 0 });
            }
        }
        for position in asked.iter().flat_map(|stem| &holders[stem.as_str()]) {
            all[*position].relevance += 1;
        }
        Self { all, holders }
    }

    /// The one with the most of `stems`, then with the most of the question's, then the first.
    pub fn best_for(&self, stems: &Stems) -> Option<&Passage<'s>> {
        let mut lists: Vec<_> =
            stems.iter().filter_map(|stem| self.holders.get(stem.as_str())).collect();
        lists.sort_by_key(|holders| holders.len());
        let mut best: Option<(usize, usize, Reverse<usize>)> = None;
        for (done, holders) in lists.iter().enumerate() {
            // A passage that has not come up lacks the rarer stems, so it can have only these.
            let rest = &lists[done..];
            if best.is_some_and(|(shared, ..)| shared > rest.len()) {
                break;
            }
            let rank = |position: &usize| {
                let shared = rest.iter().filter(|it| it.binary_search(position).is_ok()).count();
                (shared, self.all[*position].relevance, Reverse(*position))
            };
            best = best.max(holders.iter().map(rank).max());
        }
        best.map(|(.., Reverse(position))| &self.all[position])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::terms::stems;

    proptest! {
        #![proptest_config(crate::seeded::seeded())]

        #[test]
        fn the_best_passage_is_the_one_that_scoring_all_would_give(
            texts in prop::collection::vec("([b-h] ){1,6}", 1..20),
            statement in "([b-k] ){1,6}",
            question in "([b-k] ){1,3}",
        ) {
            let quotable = |(place, text): (usize, &String)| Quotable { place: place.to_string(), text: text.clone(), ..Quotable::default() };
            let sources: Vec<_> = texts.iter().enumerate().map(quotable).collect();
            let (sought, asked) = (stems(&statement), stems(&question));
            let worth = |source: &&Quotable| [&sought, &asked].map(|it| (it & &stems(&source.text)).len());
            let expected = sources.iter().rev().max_by_key(worth).filter(|source| worth(source)[0] > 0);
            let passages = Passages::new(sources.iter(), sought.iter(), &asked);
            prop_assert_eq!(passages.best_for(&sought).map(|it| &it.source.place), expected.map(|it| &it.place));
        }
    }
}
