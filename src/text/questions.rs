//! The question in a task, and what kind of question it is.

use std::sync::LazyLock;

use regex::Regex;

use super::hosts::urls_in;
use super::names::has_an_extension;
use super::passages::sentences;
use super::records::Rank;
use super::values::{Form, Index, MentionKind, mentions};
use super::words::{
    ACTING_VERBS, BY_PRICE, CHOOSING, EARLIEST, FACTS, HOW_MANY, IN_TOTAL, LATEST, LEAST,
    LEFT_OVER, MOST, MOUNTING_UP, NARROWING, NO_EXTREMES, OPEN_QUESTIONS, SCORING, SELECTING,
    UNITS, WINNING,
};

/// A longer task has a document in it, whose questions are not the user's.
const LONGEST: usize = 600;

/// The one sentence of `task` that asks something, without the URL that says where to look.
pub(crate) fn question_in(task: &str) -> Option<String> {
    let asks = |text: &&str| text.ends_with(['?', '？']) || text.ends_with("か。");
    let all = sentences(Some(task).filter(|task| task.len() <= LONGEST)?);
    let all: Vec<_> = all.into_iter().map(|it| it.text.trim()).collect();
    let question = match (&Vec::from_iter(all.iter().copied().filter(asks))[..], &all[..]) {
        ([question], _) => *question,
        // As in "Does anyone owe me? Who?"
        ([question, word], _) if !word.contains(' ') && asks_for_a_fact(word) => {
            &format!("{question} {word}")
        }
        ([], [sentence]) if lacks_its_mark(sentence) => sentence,
        _ => return None,
    };
    Some(urls_in(question).fold(question.to_owned(), |text, url| text.replace(url, "this")))
}

/// As "for the party, when do we meet" does. People often type a question so.
fn lacks_its_mark(sentence: &str) -> bool {
    let mut openings =
        sentence.split(", ").filter_map(|clause| clause.split([' ', '\'', '’']).next());
    let asks = |word: &str| {
        let word = word.to_lowercase();
        OPEN_QUESTIONS.iter().any(|it| matches!(word.strip_prefix(it), Some("" | "s")))
    };
    !sentence.ends_with(['.', '!', ':']) && (openings.any(asks) || names_a_fact(sentence))
}

/// As "serial number of my bike" and "they want my policy number" do.
fn names_a_fact(sentence: &str) -> bool {
    let words = Vec::from_iter(sentence.split(' ').take(3).map(str::to_lowercase));
    let is_fact =
        |pair: &[String]| FACTS.contains(&&*pair[0]) && ["of", "for"].contains(&&*pair[1]);
    let ends_with_one = is_of_the_askers_own(sentence)
        && sentence.rsplit(' ').next().is_some_and(|word| FACTS.contains(&word));
    (words.windows(2).any(is_fact) || ends_with_one) && !ACTING_VERBS.contains(&&*words[0])
}

/// Whether it takes more than a yes or a no.
pub(crate) fn asks_for_a_fact(question: &str) -> bool {
    has_any(question, OPEN_QUESTIONS) || names_a_fact(question)
}

/// Whether it does, and offers nothing to choose from.
pub(crate) fn is_open(question: &str) -> bool {
    asks_for_a_fact(question) && !has_any(question, CHOOSING)
}

fn has_any(text: &str, words: &[&str]) -> bool {
    let index = Index::of(text);
    words.iter().any(|word| index.has_phrase(word))
}

pub(crate) fn asks_for_a_count(task: &str) -> bool {
    let task = task.to_lowercase();
    HOW_MANY.iter().any(|words| task.contains(words))
}

pub(crate) fn asks_for_a_total(task: &str) -> bool {
    let task = task.to_lowercase();
    task.starts_with("total ") || IN_TOTAL.iter().any(|words| task.contains(words))
}

/// As "How much did we spend on seeds?" does. It is a total only if a table has many such rows.
pub(crate) fn asks_what_mounted_up(task: &str) -> bool {
    let is_past = || has_any(task, &["did", "have", "has"]) && has_any(task, MOUNTING_UP);
    let is_of_spending = || has_any(task, &["what"]) && has_any(task, &["spend", "spent"]);
    let is_how_much = || has_any(task, &["how much"]) && (is_past() || has_any(task, &["all"]));
    // Miles are added up, where trips are counted.
    let counted = task
        .to_lowercase()
        .split_once("how many ")
        .and_then(|(_, rest)| Some(rest.split(' ').next()?.to_owned()));
    let is_of_units = counted.is_some_and(|word| UNITS.iter().any(|unit| unit.contains(&&*word)));
    let is_how_far = || is_of_units && has_any(task, &["did"]);
    task.len() <= LONGEST
        && (is_how_much() || is_how_far() || (is_of_spending() && !task.ends_with(" on?")))
}

/// As "How much do we still owe?" does.
pub(crate) fn asks_what_is_left(task: &str) -> bool {
    let names_it = || has_any(task, &["how", "what", "whats"]) && has_any(task, LEFT_OVER);
    task.len() <= LONGEST && (names_it() || has_any(task, &["how much more"]))
}

/// No model knows such a thing of its own.
pub(crate) fn is_of_the_askers_own(question: &str) -> bool {
    has_any(question, &["my", "our"])
}

pub(crate) fn asks_by_price(task: &str) -> bool {
    has_any(task, BY_PRICE)
}

/// Whether it asks which of many things are so.
pub(crate) fn asks_for_some(question: &str) -> bool {
    has_any(question, SELECTING)
}

/// Whether it asks who is so, with no name, number or second condition to narrow that down.
pub(crate) fn asks_just_who(question: &str) -> bool {
    has_any(question, &["who"]) && !has_any(question, NARROWING) && mentions(question).is_empty()
}

/// The end of an order that a task asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extreme {
    Latest,
    Earliest,
    Most,
    Least,
}

impl Extreme {
    pub fn is_top(self) -> bool {
        matches!(self, Self::Latest | Self::Most)
    }

    /// Whether it is an end of the order that `rank` has a place in.
    pub fn is_of(self, rank: &Rank) -> bool {
        matches!(self, Self::Latest | Self::Earliest) == matches!(rank, Rank::Moment(_))
    }
}

pub(crate) fn extreme_asked_for(task: &str) -> Option<Extreme> {
    let task = Index::of(Some(task).filter(|it| it.len() <= LONGEST && !has_any(it, NO_EXTREMES))?);
    // The best price is the lowest, and the best way has no number.
    let is_of_scores = SCORING.iter().any(|word| task.has_phrase(word));
    let of_scores = |words| if is_of_scores { words } else { &[][..] };
    // "Most recent" is found before "most".
    [
        (Extreme::Latest, LATEST),
        (Extreme::Earliest, EARLIEST),
        (Extreme::Most, MOST),
        (Extreme::Least, LEAST),
        (Extreme::Most, WINNING),
        (Extreme::Most, of_scores(&["best"])),
        (Extreme::Least, of_scores(&["worst"])),
    ]
    .into_iter()
    .find_map(|(extreme, words)| words.iter().any(|it| task.has_phrase(it)).then_some(extreme))
}

/// What follows "Remember that", if the task is just that one sentence.
pub(crate) fn thing_to_remember(task: &str) -> Option<&str> {
    static ORDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\A\s*(?:please,? )?remember(?: that|:) +([^?\n]+?)\s*\z")
            .expect("the pattern is valid")
    });
    let thing = ORDER.captures(Some(task).filter(|task| task.len() <= LONGEST)?)?.get(1)?.as_str();
    (sentences(thing).len() == 1 && !asks_for_a_fact(thing) && !thing.contains("tell me"))
        .then_some(thing)
}

pub(crate) fn files_named(task: &str) -> Vec<String> {
    let all = if task.len() <= LONGEST { mentions(task) } else { Vec::new() };
    let paths = all.into_iter().filter(|it| it.form() != Form::Url).map(|it| it.text);
    paths.filter(|path| has_an_extension(path)).collect()
}

/// Its names and years, for which a document has no other word. Japanese has no capitals, and spells
/// foreign names in katakana.
pub(crate) fn things_named(question: &str) -> Vec<String> {
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[ァ-ヺー]{3,}|(?-u:\b)[12][0-9]{3}(?-u:\b)").expect("the pattern is valid")
    });
    let names = mentions(question).into_iter().filter(|it| it.kind == MentionKind::Name);
    let plain = PLAIN.find_iter(question).map(|found| found.as_str().to_owned());
    names.map(|name| name.text).chain(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_has_one_question_or_none() {
        for (task, question) in [
            ("When is it open? See http://a.example/b.", Some("When is it open?")),
            ("What is on http://a.example/b?", Some("What is on this?")),
            ("日当はいくらですか。", Some("日当はいくらですか。")),
            ("for the party, when do we meet", Some("for the party, when do we meet")),
            ("whats the wifi password", Some("whats the wifi password")),
            ("serial number of my bike", Some("serial number of my bike")),
            ("they want my policy number", Some("they want my policy number")),
            ("change name of the list", None),
            ("When it rains, close the door.", None),
            ("say who came", None),
            ("Sum this up.", None),
            ("Who came? Who left?", None),
            ("Did anyone leave? Who?", Some("Did anyone leave? Who?")),
        ] {
            assert_eq!(question_in(task).as_deref(), question);
        }
    }

    #[test]
    fn a_choice_or_a_yes_or_no_is_not_open() {
        assert!(is_open("Who left?") && is_open("誰が来たの?"));
        assert!(!is_open("Who left, Ann or Bo?") && !is_open("Did the whole team leave?"));
    }

    #[test]
    fn a_sum_is_asked_for_in_many_ways() {
        assert!(asks_for_a_total("Total miles in May?") && asks_for_a_total("what was it all up"));
        assert!(asks_what_mounted_up("what did I spend on fuel"));
        assert!(!asks_what_mounted_up("What did I spend it on?"));
        assert!(asks_what_mounted_up("How many km did I drive?"));
        assert!(!asks_what_mounted_up("How many trips did I make?"));
    }

    #[test]
    fn a_bound_is_no_extreme() {
        for (task, extreme) in [
            ("Which quote is cheapest?", Some(Extreme::Least)),
            ("Who paid most recently?", Some(Extreme::Latest)),
            ("What cost the most?", Some(Extreme::Most)),
            ("Which test did I do worst on?", Some(Extreme::Least)),
            ("Who has the best mark?", Some(Extreme::Most)),
            ("What was our best month for sales?", Some(Extreme::Most)),
            ("who won the quiz", Some(Extreme::Most)),
            ("What is the best way home?", None),
            ("Who has at least two, or almost two?", None),
        ] {
            assert_eq!(extreme_asked_for(task), extreme, "{task}");
        }
    }

    #[test]
    fn a_file_is_named_by_more_than_its_ending() {
        assert_eq!(files_named("Add up `a/b.csv` and c.txt."), ["a/b.csv", "c.txt"]);
        assert_eq!(files_named("fees.csvの合計は?"), ["fees.csv"]);
        assert!(files_named("How many .md or *.txt are at http://a.example/b.html?").is_empty());
    }

    #[test]
    fn names_and_years_are_found() {
        assert_eq!(things_named("What did Ann Lee earn in 1955?"), ["Ann Lee", "1955"]);
        assert_eq!(things_named("1431年にアラスで何があった?"), ["1431", "アラス"]);
    }
}
