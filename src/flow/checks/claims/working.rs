//! A claim that the model has to show its working for. The claim is blanked, the model writes a
//! query over the results, and the claim stands if the two agree.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::clauses::ids_in;
use super::{Basis, Claim};
use crate::flow::checks::{Evidence, FollowUp, Verdict};
use crate::flow::run::Sources;
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::text::values::{Form, Index, Mention, sole_value};

/// An answer that needs more has been made up, and each is a call.
const MOST_WORKINGS: usize = 3;
/// Between units, of time, size, length, weight and warmth.
#[rustfmt::skip]
const FACTORS: &[f64] = &[
    1.0, 5.0, 7.0, 9.0, 10.0, 12.0, 24.0, 60.0, 100.0, 365.0, 1000.0, 1024.0, 1440.0, 3600.0, 86_400.0, 1e6,
    0.01, 0.001, 1.8, 2.54, 1.609, 3.28, 2.2, 2.205,
];
/// These are added: a day to a span that counts both its ends, and the zero of another scale.
const OFFSETS: &[f64] = &[1.0, 32.0, 273.15];

/// What only says which rows to read, or how to show the result, and so brings no value in.
static SCAFFOLD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)\b(?:LIMIT|OFFSET|BY)\s+\d+|,\s*\d\s*\)|count\(1\)|\b(?:THEN|ELSE)\s+[01]\b|[<>]=?\s*0\b|`[^`]*`|"[^"]*""#)
        .expect("the pattern is valid")
});
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"'(?<text>(?:[^']|'')*)'|\b(?<number>\d+(?:\.\d+)?)\b")
        .expect("the pattern is valid")
});
static FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(?:round|abs|cast)\s*\(").expect("the pattern is valid"));
static CALCULATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:count|sum|total|avg)\s*\(|[\w)`]\s*[-+*/]\s*[\w(`]")
        .expect("the pattern is valid")
});
static RANKING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:min|max)\s*\(|\bORDER\s+BY\b").expect("the pattern is valid")
});
static TYPED_ROWS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)\bcount\s*\(.*\b(?:VALUES\s*\(|SELECT\s+')").expect("the pattern is valid")
});

/// Whether a query puts its rows in order, or takes the least or the greatest.
pub(in crate::flow) fn ranks(query: &str) -> bool {
    RANKING.is_match(query)
}

/// Whether a query counts rows that are typed into it. A model copies the few that it was shown.
pub(in crate::flow) fn counts_its_own_rows(query: &str) -> bool {
    TYPED_ROWS.is_match(query)
}

/// A claim, and its sentence without it.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::flow) struct Blank {
    pub claim: String,
    pub sentence: String,
    /// Of the claim, in an answer in words.
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub(in crate::flow) struct Working {
    /// The claim as the reply now has it. Empty if the query is for the task itself.
    pub claim: String,
    /// As the model first wrote it, if the query has corrected it.
    pub corrected_from: Option<String>,
    pub query: String,
    /// The cells of the query's one row. Empty if it failed, or gave another number of rows.
    pub cells: Vec<Value>,
}

pub(super) enum Outcome {
    Unasked(Blank),
    Agrees(Basis),
    Fails,
}

pub(super) fn outcome(evidence: &Evidence<'_>, claim: &Claim, text: &str) -> Outcome {
    let (Claim { mention, sentence, basis }, workings) = (claim, &evidence.follow_ups.workings);
    let is_its_own = |working: &&Working| match working.claim.is_empty() {
        true => working.calculates() && working.gives(mention),
        false => working.claim == mention.text,
    };
    if let Some(working) = workings.iter().rfind(is_its_own) {
        // To pick the other record's cell does not make it this record's.
        let is_picked_elsewhere = matches!(basis, Basis::Misplaced)
            && !working.calculates()
            && ids_in(&text[sentence.clone()]).iter().any(|id| *id != mention.text);
        if is_picked_elsewhere || !working.is_sound(evidence.sources) || !working.gives(mention) {
            return Outcome::Fails;
        }
        let note =
            working.corrected_from.iter().map(|from| format!(", in place of the model's {from}"));
        let working = working.query.clone() + &note.collect::<String>();
        return Outcome::Agrees(Basis::Computed { tool: None, working });
    }
    let can_be_worked = matches!(mention.form(), Form::Number | Form::Date | Form::Time)
        || matches!(basis, Basis::Misplaced);
    let has_skipped_tools =
        evidence.uses.is_empty() && !evidence.tools.is_empty() && !evidence.sources.has_result;
    // What a participant cannot quote is not passed on, and its results are.
    if !evidence.is_final || !can_be_worked || has_skipped_tools || workings.len() >= MOST_WORKINGS
    {
        return Outcome::Fails;
    }
    let start = sentence.start.min(mention.range.start);
    let (before, after) = (
        &text[start..mention.range.start],
        &text[mention.range.end..sentence.end.max(mention.range.end)],
    );
    // The unit stays, since it says what is to be worked out.
    let blanked = digits_in(&mention.text).filter(|_| mention.form() == Form::Number).map_or_else(
        || "___".into(),
        |digits| format!("{}___{}", &mention.text[..digits.start], &mention.text[digits.end..]),
    );
    Outcome::Unasked(Blank {
        claim: mention.text.clone(),
        sentence: format!("{}{blanked}{}", cut_middle(before, 300), cut_middle(after, 300)),
        range: mention.range.clone(),
    })
}

fn digits_in(text: &str) -> Option<Range<usize>> {
    Some(text.find(|c: char| c.is_ascii_digit())?..text.rfind(|c: char| c.is_ascii_digit())? + 1)
}

impl Working {
    /// The query for the task itself. It is asked for, if the model has yet to write it.
    pub(super) fn of_the_task<'e>(
        evidence: &Evidence<'e>,
        verdict: &mut Verdict,
    ) -> Option<&'e Self> {
        let working = evidence.follow_ups.workings.iter().find(|working| working.claim.is_empty());
        if working.is_none() {
            let sentence = format!("{} ___", cut_middle(evidence.task, 600));
            verdict.ask(FollowUp::Working(Blank { claim: String::new(), sentence, range: 0..0 }));
        }
        working
    }

    /// The claim as a query that counts or calculates has it. One that only picks a cell never
    /// corrects: asked for the wind, a model picked the temperature.
    pub fn correction(&self, claim: &Mention, sources: &Sources) -> Option<String> {
        let (found, stated) = (self.calculated(sources)?, claim.amount()?);
        // Further off, it is in another unit or of another thing.
        if !(stated / 10.0..=stated * 10.0).contains(&found) || self.gives(claim) {
            return None;
        }
        let digits = digits_in(&claim.text).unwrap_or(0..claim.text.len());
        let corrected =
            format!("{}{found}{}", &claim.text[..digits.start], &claim.text[digits.end..]);
        sole_value(&corrected).is_some_and(|value| value.admits(found)).then_some(corrected)
    }

    /// The number that a sound query counts or calculates, to two places.
    pub(super) fn calculated(&self, sources: &Sources) -> Option<f64> {
        let [Value::Number(found)] = &self.cells[..] else { return None };
        let found = (found.as_f64()? * 100.0).round() / 100.0;
        (found > 0.0 && self.calculates() && self.is_sound(sources)).then_some(found)
    }

    /// The cells that a sound query finds at one end of an order, without those that the task gave.
    pub(super) fn ranked(&self, sources: &Sources, is_given: impl Fn(&str) -> bool) -> Vec<String> {
        let mut found = self.clone();
        found.cells.retain(|cell| !cell.is_null() && !is_given(&text_of(cell)));
        let is_sound = ranks(&self.query) && found.is_sound(sources);
        found.cells.iter().filter(|_| is_sound).map(text_of).collect()
    }

    pub(super) fn groups(&self) -> bool {
        self.query.to_ascii_lowercase().contains("group by")
    }

    fn calculates(&self) -> bool {
        CALCULATION.is_match(&CONSTANT.replace_all(&self.query, "x"))
    }

    fn gives(&self, claim: &Mention) -> bool {
        self.cells.iter().any(|cell| Index::of(&text_of(cell)).supports(claim))
    }

    /// A query may not bring its result in as a constant, whole or in parts.
    fn is_sound(&self, sources: &Sources) -> bool {
        let query = SCAFFOLD.replace_all(&self.query, " ");
        let selected = query.to_ascii_lowercase().rfind("from").unwrap_or(query.len());
        let (mut has_source, mut has_constant) = (false, false);
        for constant in CONSTANT.captures_iter(&query) {
            let Some(found) = constant.name("text").or(constant.name("number")) else { continue };
            let is_selected = found.start() < selected;
            let is_result = |cell: &Value| {
                text_of(cell) == found.as_str()
                    || cell.as_f64().is_some_and(|it| found.as_str().parse() == Ok(it))
            };
            if self.cells.iter().any(is_result) && (is_selected || constant.name("text").is_some())
            {
                return false;
            }
            let Some(number) = constant.name("number").and_then(|it| sole_value(it.as_str()))
            else {
                continue;
            };
            let (before, after) =
                (query[..found.start()].trim_end(), query[found.end()..].trim_start());
            let is_among = |signs: [char; 2], known: &[f64]| {
                (before.ends_with(signs) || after.starts_with(signs))
                    && number.amount().is_some_and(|amount| known.contains(&amount))
            };
            if sources.support(&number) {
                has_source = true;
            } else if !is_among(['*', '/'], FACTORS) && !is_among(['+', '-'], OFFSETS) {
                return false;
            }
            has_constant |= is_selected;
        }
        let list = query[..selected].trim_start().get("select".len()..).unwrap_or_default();
        let list = FUNCTION.replace_all(list, "(").to_ascii_lowercase();
        let reads_a_column = self.query.contains(['`', '"'])
            || list.split(" as ").next().is_some_and(|value| value.contains(char::is_alphabetic));
        !self.cells.is_empty() && (has_source || !has_constant || reads_a_column)
    }
}
