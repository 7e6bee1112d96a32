//! Under `cite`, each sentence of an answer rests on a sentence of a result. Code finds that
//! sentence, since a model that is asked for a quotation makes one up.

mod passages;

use serde::Serialize;

use super::{Evidence, Problem, Remedy, Verdict};
use crate::flow::run::{Quotable, Sources};
use crate::text::cut_middle;
use crate::text::passages::{Piece, sentences};
use crate::text::terms::{Stems, shared, stems};
use crate::text::values::{self, Index, Mention};
use crate::text::words::FRAMING;
use crate::workflow::Grounding;
use passages::{Passage, Passages};

const LONGEST_SHOWN: usize = 600;
/// For one sentence of the answer.
const MOST_CITED: usize = 3;

#[derive(Clone, PartialEq, Serialize)]
pub(in crate::flow) struct Citation {
    pub(super) sentence: String,
    place: String,
}

/// What one sentence of the answer says.
struct Statement {
    /// What it adds to the question; all of it, if it adds nothing.
    news: Stems,
    mentions: Vec<Mention>,
}

pub(super) fn check(evidence: &Evidence<'_>, verdict: &mut Verdict) {
    if evidence.grounding < Grounding::Cite || !evidence.is_final || !evidence.sources.has_result {
        return;
    }
    let (citations, uncited) = cite(evidence.sources, evidence.task, &verdict.text);
    verdict.citations = citations;
    // A claim without a source is the graver fault, and says more.
    if verdict.problems.iter().all(|problem| problem.remedy() == Remedy::Reword) {
        verdict.problems.extend(uncited);
    }
}

fn cite(sources: &Sources, task: &str, answer: &str) -> (Vec<Citation>, Vec<Problem>) {
    // The words that instructions set for a missing answer may well stand in some passage too.
    if sources.dictate(answer) {
        return (Vec::new(), vec![Problem::StillNeeded(None)]);
    }
    let (mut citations, mut problems) = (Vec::new(), Vec::new());
    let (parts, asked, in_task) = (sentences(answer), stems(task), Index::of(task));
    let statements: Vec<_> =
        parts.iter().map(|part| Statement::of(part.text, &asked, &in_task)).collect();
    let sought = statements.iter().flat_map(|statement| &statement.news);
    let all = Passages::new(sources.quotables(), sought, &asked);
    for (part, statement) in parts.iter().zip(&statements) {
        // A heading, or the lead-in to a list.
        let only_leads_in = part.text.ends_with([':', '：']) || part.text.starts_with('#');
        if parts.len() > 1 && statement.mentions.is_empty() && (only_leads_in || is_bare(part.text))
        {
            continue;
        }
        match statement.support(&all, &asked) {
            Some(found) => found.into_iter().for_each(|citation| {
                if !citations.contains(&citation) {
                    citations.push(citation);
                }
            }),
            None => problems.push(Problem::Uncited(cut_middle(part.text, 200))),
        }
    }
    if citations.is_empty() && problems.is_empty() {
        problems.push(Problem::Uncited(cut_middle(answer, 200)));
    }
    (citations, problems)
}

impl Statement {
    fn of(sentence: &str, asked: &Stems, in_task: &Index) -> Self {
        let own = &stems(sentence) - &stems(FRAMING);
        let news = [&own - asked, own].into_iter().find(|stems| !stems.is_empty());
        let mentions = values::unsupported(sentence, |mention| in_task.supports(mention));
        Self { news: news.unwrap_or_else(|| asked.clone()), mentions }
    }

    /// The sentences that it rests on. Their passages must hold all its values and names, and most
    /// of its other words.
    fn support(&self, all: &Passages<'_>, asked: &Stems) -> Option<Vec<Citation>> {
        let (mut left, mut citations, mut read) = (self.news.clone(), Vec::new(), String::new());
        while citations.len() < MOST_CITED && !left.is_empty() {
            let worth = |stems: &Stems| (shared(&left, stems), shared(stems, asked));
            let passage = all.best_for(&left)?;
            let sentences = sentences(passage.piece.text).into_iter().rev();
            let sentence = sentences.max_by_key(|sentence| worth(&stems(sentence.text)))?;
            let covered = stems(sentence.text);
            if shared(&left, &covered) == 0 {
                break;
            }
            left = &left - &covered;
            read.extend([passage.piece.text, "\n\n"]);
            citations.push(passage.cite(&sentence));
            let index = Index::of(&read);
            if left.len() * 3 <= self.news.len()
                && self.mentions.iter().all(|one| index.supports(one))
            {
                return Some(citations);
            }
        }
        None
    }
}

impl Passage<'_> {
    fn cite(&self, sentence: &Piece<'_>) -> Citation {
        let Quotable { place, line, .. } = self.source;
        let below = (self.piece.lines_above + sentence.lines_above) as u64;
        let words: Vec<_> = sentence.text.split_whitespace().collect();
        Citation {
            sentence: cut_middle(&words.join(" "), LONGEST_SHOWN).replace('\n', " "),
            place: line
                .map_or(place.clone(), |first| format!("{place}:{}", first.saturating_add(below))),
        }
    }
}

/// As "Yes." is.
fn is_bare(sentence: &str) -> bool {
    stems(sentence).is_subset(&stems(FRAMING))
}
