//! An answer from a document must be about what was asked. Asked for the price of a mower, a small
//! model gives that of the shed, since a search always finds something.

use super::claims::Claim;
use super::{Evidence, FollowUp, Problem, Verdict, says_not_found};
use crate::flow::run::Quotable;
use crate::text::denial::pleads_ignorance;
use crate::text::names;
use crate::text::passages::{passages, sentences};
use crate::text::questions::{extreme_asked_for, files_named, is_open, question_in, things_named};
use crate::text::records::{Records, lists_of_figures};
use crate::text::terms::{Stems, shared, stems};
use crate::text::values::{Form, Index, Mention, mentions};
use crate::text::words::{ASKING, EARLIEST, FRAMING, LATEST, LEAST, MOST, NO, NOTHING};
use crate::workflow::Grounding;

/// A passage with this share of the question's words is on its subject, however a name is spelt.
const MOST_WORDS: f64 = 0.6;
/// In bytes. A page this short is read again whole, since its heading may be what names the subject.
const SHORT_DOCUMENT: usize = 1200;

/// The passage that has most in common with an answer.
struct Origin<'s> {
    source: &'s Quotable,
    text: &'s str,
    stems: Stems,
}

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    let is_wanted = evidence.is_checked()
        && evidence.is_final
        && evidence.agent.output_schema.is_none()
        && verdict.problems.is_empty()
        && evidence.sources.quotables().any(|it| it.is_document)
        && !says_not_found(&verdict.text)
        && !pleads_ignorance(&verdict.text)
        && !verdict.claims.iter().any(Claim::is_computed);
    let Some(question) = question_in(evidence.text).filter(|_| is_wanted) else { return };
    let is_extract = evidence.grounding == Grounding::Cite;
    if is_extract && only_repeats(&verdict.text, &question) {
        return verdict.add(Problem::StillNeeded(None));
    }
    let asked = &stems(&question) - &stems(ASKING);
    let news_in = |text: &str| {
        // A model may name any of the files as its source.
        let files = evidence.sources.quotables().map(Quotable::document);
        let files = files.filter(|file| names::has_an_extension(file));
        let text = files.fold(text.to_owned(), |text, file| text.replace(file, " "));
        &(&stems(&text) - &stems(evidence.text)) - &stems(FRAMING)
    };
    // A model often gives its answer first, and then talks of where it found that.
    let opening = sentences(&verdict.text).first().map(|it| it.text);
    let found = [&*verdict.text]
        .into_iter()
        .chain(opening)
        .map(news_in)
        .filter_map(|news| Some((Origin::of(evidence, &news, &asked)?, news)))
        .min_by_key(|(origin, news)| !origin.has_most_of(news));
    let Some((origin, news)) = found else { return };
    let is_sole_origin = origin.has_most_of(&news);

    // Whoever names a file may ask about it in any words: for its first line, say.
    if files_named(&question).iter().any(|name| origin.source.document().ends_with(name)) {
        return;
    }

    let is_drawn_on = |it: &&Quotable| !is_sole_origin || it.document() == origin.source.document();
    let (own, others): (Vec<_>, Vec<_>) = evidence.sources.quotables().partition(is_drawn_on);
    let mut read = Vec::from_iter(own.iter().flat_map(|it| [&*it.place, &*it.text])).join("\n");
    let link = origin.link(&others, &news, &asked, &(&asked - &stems(&read)));
    read.extend(link.iter().flat_map(|link| ["\n", link]));
    let mut missing = &asked - &stems(&read);
    let has_rows = Records::of(&origin.source.text).is_some()
        || lists_of_figures(origin.text).next().is_some();
    // Code has held the answer against the order of the rows, and a model's eye is no better.
    let is_ranked = has_rows && extreme_asked_for(&question).is_some();
    if has_rows {
        // A table does not say which of its rows is the cheapest.
        missing = &missing - &stems(&[LATEST, EARLIEST, MOST, LEAST].concat().join(" "));
    }
    if missing.is_empty() {
        return;
    }
    let lacks_a_name =
        things_named(&question).iter().any(|name| !stems(name).is_disjoint(&missing));
    let has_few_words = (shared(&asked, &origin.stems) as f64) < MOST_WORDS * asked.len() as f64;
    if is_extract && lacks_a_name && has_few_words {
        return verdict.add(Problem::StillNeeded(None));
    }
    // Only a reader can tell another word for the thing from another thing.
    let quotation = Vec::from_iter(link.into_iter().chain([origin.quotation()])).join("\n");
    // The second reading may be the one that has slipped a line.
    let has_slipped = |reading: &Stems| {
        // The subject of the whole file sets no line apart.
        let asked = &asked - &stems(&origin.source.place);
        let lines = || quotation.lines().map(stems);
        let fit = |line: Stems| shared(&asked, &line);
        let of_answer = lines().max_by_key(|line| shared(&news, line)).map(fit);
        let of_reading = lines().filter(|line| reading.is_subset(line)).map(fit).max();
        of_reading.is_some() && of_reading < of_answer
    };
    match evidence.follow_ups.relevance.iter().find(|(known, _)| *known == quotation) {
        None => verdict.ask(FollowUp::Relevance { quotation, question }),
        Some((_, Some(reading)))
            if finds_nothing(reading)
                || (is_sole_origin
                    && !is_ranked
                    && differs(reading, &news_in(reading), evidence.text, &verdict.text)
                    && !has_slipped(&news_in(reading))) =>
        {
            verdict.add(Problem::StillNeeded(None));
        }
        // Other words are no fault in themselves, so the answer stands if the reply cannot be read.
        Some(_) => {}
    }
}

fn finds_nothing(reading: &str) -> bool {
    let letters = names::letters(reading);
    (NOTHING.contains(&&*letters) && !NO.contains(&&*letters)) || pleads_ignorance(reading)
}

/// Values are compared whole, since 264.00 and 308.00 have a term in common, and 1pm and 13:00 have none.
fn differs(reading: &str, news: &Stems, task: &str, answer: &str) -> bool {
    let (in_task, in_answer) = (Index::of(task), Index::of(answer));
    let values_in = |text: &str, forms: &[Form]| {
        let is_new = |it: &Mention| forms.contains(&it.form()) && !in_task.supports(it);
        Vec::from_iter(mentions(text).into_iter().filter(is_new))
    };
    let numbers = values_in(reading, &[Form::Number]);
    if !numbers.is_empty() && !values_in(answer, &[Form::Number]).is_empty() {
        return !numbers.iter().any(|number| in_answer.has_amount(number));
    }
    let moments = values_in(reading, &[Form::Date, Form::Time]);
    !moments.iter().any(|moment| in_answer.supports(moment))
        && !news.is_empty()
        && news.is_disjoint(&stems(answer))
}

/// As "Steam" does, of "What heats a steam engine?".
fn only_repeats(answer: &str, question: &str) -> bool {
    let words = answer.trim_matches(|c: char| !c.is_alphanumeric());
    !words.is_empty() && is_open(question) && Index::of(question).has_phrase(words)
}

impl<'s> Origin<'s> {
    /// `None` if the answer is from something other than a document.
    fn of(evidence: &Evidence<'s>, news: &Stems, asked: &Stems) -> Option<Self> {
        let all = evidence.sources.quotables().flat_map(|source| {
            passages(&source.text).into_iter().map(move |piece| {
                let stems = stems(&format!("{} {}", source.place, piece.text));
                Self { source, text: piece.text, stems }
            })
        });
        let best = all.max_by_key(|it| {
            (shared(news, &it.stems), it.source.is_document, shared(asked, &it.stems))
        })?;
        (best.source.is_document && !news.is_disjoint(&best.stems)).then_some(best)
    }

    /// If not, the answer draws on many passages, or is mostly in the model's own words.
    fn has_most_of(&self, news: &Stems) -> bool {
        shared(news, &self.stems) * 2 >= news.len()
    }

    fn quotation(&self) -> &'s str {
        if self.source.text.len() <= SHORT_DOCUMENT { self.source.text.trim() } else { self.text }
    }

    /// A question may need two files. This is a sentence of another, with words that are `missing`
    /// here and a name in common with the sentence that has the answer.
    fn link(
        &self,
        others: &[&'s Quotable],
        news: &Stems,
        asked: &Stems,
        missing: &Stems,
    ) -> Option<&'s str> {
        let own = sentences(self.text).into_iter().map(|sentence| stems(sentence.text));
        let clues = &own.max_by_key(|stems| shared(news, stems))? - asked;
        let all = others.iter().flat_map(|other| sentences(&other.text));
        let has_clue = |text: &str| {
            let mut names = text.split([' ', ',']).filter(|it| !it.starts_with(char::is_lowercase));
            names.any(|name| !stems(name).is_disjoint(&clues))
        };
        all.map(|sentence| (sentence.text, stems(sentence.text)))
            .filter(|(text, stems)| !stems.is_disjoint(missing) && has_clue(text))
            .max_by_key(|(_, stems)| shared(missing, stems))
            .map(|(text, _)| text)
    }
}
