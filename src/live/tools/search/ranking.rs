//! Which passages a query gets.

use std::collections::HashMap;

use rusqlite::Result;

use super::index::{Index, PassageId};
use crate::text::passages::sentences;
use crate::text::terms::{self, stems};

/// A longer query would only be slower.
const MOST_TERMS: usize = 200;
/// So many of the best by words are weighed against their meaning.
const CANDIDATES: usize = 200;
/// What a passage gains by holding all of a query's words, in standard deviations of likeness.
const WORTH_OF_WORDS: f64 = 10.0;
/// Many embedders know only English, so in other scripts a few shared words are enough to outweigh them.
const WORTH_IN_OTHER_SCRIPTS: f64 = 25.0;
/// With so many passages to give, the last may be for the rest of the question.
const ROOM_FOR_A_LINK: usize = 4;

pub(super) struct Query {
    terms: Vec<String>,
    /// How like the query each passage is in meaning, where that is known.
    pub likeness: Vec<(PassageId, f64)>,
}

impl Query {
    pub fn of(text: &str) -> Result<Self, String> {
        let terms: Vec<_> = terms::keywords(text).into_iter().take(MOST_TERMS).collect();
        if terms.is_empty() {
            return Err("the query has no words to search for".into());
        }
        Ok(Self { terms, likeness: Vec::new() })
    }

    pub fn best(&self, index: &Index, top: usize) -> Result<Vec<PassageId>> {
        let ranked = match self.likeness.is_empty() {
            true => index.matching(&any_of(&self.terms), top)?,
            false => self.fused(index)?,
        };
        let mut best: Vec<_> = ranked.into_iter().take(top).map(|(id, _)| id).collect();
        let kept = best.len().min(top - 1);
        if top >= ROOM_FOR_A_LINK
            && let Some(linked) = self.linked(index, &best[..kept])?
        {
            best.splice(kept.., [linked]);
        }
        Ok(best)
    }

    /// Words count steeply with how much of the query they cover. So a code or a name outweighs meaning,
    /// and one word that is shared by chance does not.
    fn fused(&self, index: &Index) -> Result<Vec<(PassageId, f64)>> {
        let whole: f64 =
            self.terms.iter().map(|term| index.rarity(&quoted(term))).sum::<Result<_>>()?;
        let by_words: HashMap<_, _> =
            index.matching(&any_of(&self.terms), CANDIDATES)?.into_iter().collect();
        let mean_of = |part: &dyn Fn(f64) -> f64| {
            self.likeness.iter().map(|(_, it)| part(*it)).sum::<f64>() / self.likeness.len() as f64
        };
        let mean = mean_of(&|it| it);
        let spread = mean_of(&|it| (it - mean).powi(2)).sqrt().max(1e-6);
        let is_latin = self.terms.concat().chars().all(|c| !c.is_alphabetic() || c < '\u{250}');
        let worth = |covered: f64| match is_latin {
            true => WORTH_OF_WORDS * covered.powi(3),
            false => WORTH_IN_OTHER_SCRIPTS * covered,
        };
        let score = |&(id, likeness): &(PassageId, f64)| {
            let covered = by_words.get(&id).map_or(0.0, |score| score / whole);
            (id, likeness / spread + worth(covered))
        };
        let mut ranked: Vec<_> = self.likeness.iter().map(score).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        Ok(ranked)
    }

    /// A question may need two files, as "Who leads the team that owns billing?" does. This is a passage
    /// of another file with words that the best one lacks, and most in common with its best sentence.
    fn linked(&self, index: &Index, chosen: &[PassageId]) -> Result<Option<PassageId>> {
        let Some(first) = chosen.first().map(|id| index.passage(*id)).transpose()? else {
            return Ok(None);
        };
        let asked = stems(&self.terms.join(" "));
        let sentences = sentences(&first.text).into_iter().rev();
        let Some(sentence) = sentences.max_by_key(|it| stems(it.text).intersection(&asked).count())
        else {
            return Ok(None);
        };
        let covered = stems(sentence.text);
        let missing: Vec<_> =
            self.terms.iter().filter(|term| stems(term).is_disjoint(&covered)).cloned().collect();
        let is_new = |term: &String| stems(term).is_disjoint(&asked);
        let mut clues: Vec<_> =
            terms::keywords(sentence.text).into_iter().filter(is_new).take(MOST_TERMS).collect();
        if missing.is_empty() {
            return Ok(None);
        }
        clues.extend(missing.iter().cloned());
        let expression = format!("({}) AND ({})", any_of(&missing), any_of(&clues));
        for (id, _) in index.matching(&expression, CANDIDATES)? {
            if index.passage(id)?.file != first.file {
                return Ok(Some(id).filter(|id| !chosen.contains(id)));
            }
        }
        Ok(None)
    }
}

/// In the syntax of FTS5. A term holds only letters and digits.
fn any_of(terms: &[String]) -> String {
    terms.iter().map(|term| quoted(term)).collect::<Vec<_>>().join(" OR ")
}

fn quoted(term: &str) -> String {
    match term.parse() {
        Ok(character) if terms::is_unspaced(character) => format!("\"{term}\"*"),
        _ => format!("\"{term}\""),
    }
}
