//! Which result each claim of an answer rests on. The run has named its tool, and where that gave
//! several results, the claim's sentence tells which is meant.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexSet;
use serde_json::Value;

use super::calls::ShownCall;
use crate::host::{Claim, ClaimStatus, Event};
use crate::text::json::leaves;
use crate::text::passages::sentences;
use crate::text::terms::stems;
use crate::text::values::{Index, Mention, mentions_and_counts};

/// How far above a claim a heading may name what it is about, in bytes.
const LOOK_BACK: usize = 400;

pub(super) struct Provenance<'a> {
    /// By their text.
    claims: HashMap<&'a str, Vec<&'a Claim>>,
    results: Vec<Source<'a>>,
    /// The task, the inputs and the person's words.
    given: Vec<Source<'a>>,
    /// The id of the element that shows each of the model's workings, by its query.
    workings: Vec<(&'a str, &'a str)>,
    task: String,
}

pub(super) struct Source<'a> {
    /// The id of the element that shows it.
    pub anchor: String,
    /// Its tool, or what else it is.
    pub name: &'a str,
    pub text: &'a str,
    /// Among the run's events.
    position: usize,
    /// In ASCII lower case.
    arguments: Vec<String>,
    index: OnceCell<Index>,
    stems: OnceCell<IndexSet<String>>,
}

/// A claim at one place of an answer.
pub(super) struct PlacedClaim<'p> {
    pub claim: &'p Claim,
    pub mention: Mention,
    pub sentence: Range<usize>,
    pub source: Option<&'p Source<'p>>,
}

impl<'a> Source<'a> {
    pub fn new(anchor: String, name: &'a str, text: &'a str) -> Self {
        let (position, arguments, index, stems) = Default::default();
        Self { anchor, name, text, position, arguments, index, stems }
    }

    fn has(&self, mention: &Mention) -> bool {
        self.index.get_or_init(|| Index::of(self.text)).supports(mention)
    }

    /// The last place in `text` that names one of its call's arguments.
    fn named_in(&self, text: &str) -> Option<usize> {
        let text = text.to_ascii_lowercase();
        let places = self.arguments.iter().flat_map(|argument| whole_words(&text, argument));
        places.map(|place| place.start).max()
    }

    fn words_shared_with(&self, text: &str) -> usize {
        let own = self.stems.get_or_init(|| stems(&format!("{} {}", self.name, self.text)));
        stems(text).intersection(own).count()
    }
}

impl<'a> Provenance<'a> {
    pub fn new(
        claims: &'a [Claim],
        task: &str,
        given: Vec<Source<'a>>,
        events: &'a [(String, Event)],
        calls: &'a [ShownCall],
    ) -> Self {
        let mut by_text = HashMap::<_, Vec<_>>::new();
        for claim in claims {
            by_text.entry(claim.text.as_str()).or_default().push(claim);
        }
        let (mut results, mut arguments) = (Vec::new(), HashMap::<_, &Value>::new());
        for (position, (scope, event)) in events.iter().enumerate() {
            match event {
                Event::ToolCalled { tool, args, .. } => _ = arguments.insert((scope, tool), args),
                Event::ToolReturned { tool, ok: true, result, .. } => {
                    let args = arguments.remove(&(scope, tool)).map(leaves).unwrap_or_default();
                    results.push(Source {
                        position,
                        arguments: args.iter().map(|text| text.to_ascii_lowercase()).collect(),
                        ..Source::new(format!("result-{position}"), tool, result)
                    });
                }
                _ => {}
            }
        }
        let workings = calls.iter().filter_map(|call| Some((call.working()?, &*call.anchor)));
        Self { claims: by_text, results, given, workings: workings.collect(), task: task.into() }
    }

    /// The claims of `answer` in order. Only results before the event at `position` can bear them.
    pub fn trace(&self, answer: &str, position: usize) -> Vec<PlacedClaim<'_>> {
        if self.claims.is_empty() {
            return Vec::new();
        }
        let start_of = |part: &str| part.as_ptr().addr() - answer.as_ptr().addr();
        let starts: Vec<_> = sentences(answer).iter().map(|piece| start_of(piece.text)).collect();
        let place = |mention: Mention| {
            let next = starts.partition_point(|start| *start <= mention.range.start);
            let sentence = next.checked_sub(1).map_or(0, |own| starts[own])
                ..starts.get(next).map_or(answer.len(), |end| mention.range.end.max(*end));
            let claims = self.claims.get(&*mention.text)?;
            let (claim, source) = self.choose(claims, &mention, answer, &sentence, position)?;
            Some(PlacedClaim { claim, mention, sentence, source })
        };
        self.mentions_in(answer).into_iter().filter_map(place).collect()
    }

    /// The element that shows the query by which the model worked `claim` out.
    pub fn working_of(&self, claim: &Claim) -> Option<&str> {
        let working = claim.working.as_ref().filter(|_| claim.source.is_none())?;
        self.workings.iter().rfind(|(query, _)| working.starts_with(query)).map(|(_, call)| *call)
    }

    /// A claim may also be a plain word, as a status is.
    fn mentions_in(&self, answer: &str) -> Vec<Mention> {
        let mut found = mentions_and_counts(answer);
        let values: IndexSet<_> = found.iter().map(|mention| mention.text.clone()).collect();
        for word in self.claims.keys().filter(|text| !values.contains(**text)) {
            found.extend(whole_words(answer, word).map(|range| Mention::word(answer, range)));
        }
        found.retain(|mention| self.claims.contains_key(&*mention.text));
        found.sort_by_key(|mention| (mention.range.start, std::cmp::Reverse(mention.range.end)));
        found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        found
    }

    /// The same text may have been claimed more than once. A doubt about it is never hidden.
    fn choose(
        &self,
        claims: &[&'a Claim],
        mention: &Mention,
        answer: &str,
        sentence: &Range<usize>,
        position: usize,
    ) -> Option<(&'a Claim, Option<&Source<'a>>)> {
        let doubted = [ClaimStatus::Unsupported, ClaimStatus::OwnKnowledge]
            .iter()
            .find_map(|doubt| claims.iter().find(|claim| claim.status == *doubt));
        if let Some(claim) = doubted {
            return Some((claim, None));
        }
        let earlier = self.results.iter().filter(|result| result.position < position);
        let bearers = earlier.filter_map(|result| {
            let claim = claims.iter().find(|claim| claim.source.as_deref() == Some(result.name))?;
            (claim.status == ClaimStatus::Computed || result.has(mention))
                .then_some((*claim, result))
        });
        let (at, sentence_text) = (mention.range.start, &answer[sentence.clone()]);
        let clause = clause_around(sentence_text, at - sentence.start);
        let above = &answer[answer.floor_char_boundary(at.saturating_sub(LOOK_BACK))..at];
        // Among equals the newest is taken, as the check took it.
        let best = bearers.max_by_key(|(claim, result)| {
            (
                result.named_in(clause).is_some(),
                claim.working.as_ref().map(|working| result.words_shared_with(working)),
                result.named_in(sentence_text).is_some(),
                result.named_in(above),
                result.words_shared_with(clause),
                result.words_shared_with(sentence_text),
                result.named_in(&self.task).is_some(),
            )
        });
        if let Some((claim, result)) = best {
            return Some((claim, Some(result)));
        }
        let claim = *claims.iter().min_by_key(|claim| claim.source.is_some())?;
        let was_given = claim.status == ClaimStatus::Quoted && claim.source.is_none();
        Some((claim, self.given.iter().find(|given| was_given && given.has(mention))))
    }
}

fn clause_around(sentence: &str, at: usize) -> &str {
    const JOINTS: [&str; 6] = [", ", "; ", " and ", " but ", " while ", "、"];
    let start = JOINTS.iter().filter_map(|joint| sentence[..at].rfind(joint)).max();
    let length = JOINTS.iter().filter_map(|joint| sentence[at..].find(joint)).min();
    &sentence[start.unwrap_or(0)..length.map_or(sentence.len(), |length| at + length)]
}

/// Where `text` has `part`, and not inside a longer Latin word or number.
pub(super) fn whole_words<'t>(
    text: &'t str,
    part: &'t str,
) -> impl Iterator<Item = Range<usize>> + 't {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let places = text.match_indices(part).map(|(at, part)| at..at + part.len());
    places.filter(move |place| {
        let runs_on = (part.starts_with(is_word) && text[..place.start].ends_with(is_word))
            || (part.ends_with(is_word) && text[place.end..].starts_with(is_word));
        !part.is_empty() && !runs_on
    })
}
