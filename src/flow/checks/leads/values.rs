//! The values in a task and in results that a tool might take, each with the words that label it.

use serde_json::Value;

use super::naming::{is_key, telling_words};
use crate::flow::checks::claims::Place;
use crate::flow::tools::{FoundIn, ToolUse};
use crate::text::json::{leaves, text_of};
use crate::text::names;
use crate::text::records::{List, Rank, Record, Records};
use crate::text::values::{Form, MentionKind, labelled, mentions, sole_value};
use crate::text::words::{CONJUNCTIONS, EARLIEST, KEYS, LATEST};

/// Of one list. Those that stand out come first, so the rest only fill a menu.
const MOST_ROWS: usize = 12;
/// Prose that is longer is a document, and its names are no keys.
const LONGEST_PROSE: usize = 2000;
const LONGEST_VALUE: usize = 200;

pub(super) struct Candidate {
    pub text: String,
    pub label: Vec<String>,
    /// The position of the call whose result has it. `None` for the task.
    pub from: Option<usize>,
    pub marks: Vec<String>,
    pub is_id: bool,
    /// An id or a name.
    pub is_key: bool,
    /// The others of its kind that the task names with it, folded.
    pub partners: Vec<String>,
}

pub(super) fn candidates(task: &str, uses: &[ToolUse]) -> Vec<Candidate> {
    let mut all = in_prose(task, None);
    for position in 0..all.len() {
        let partners = all.iter().filter(|other| are_paired(task, &all[position], other));
        all[position].partners = partners.map(|other| names::fold(&other.text)).collect();
    }
    for (position, used) in uses.iter().enumerate() {
        if !used.result.as_ref().is_ok_and(|found| !matches!(found.from, FoundIn::Answer(_))) {
            continue;
        }
        let (text, from) = (used.text(), Some(position));
        let mut found = match Records::of(&text) {
            None => in_prose(&text, from),
            Some(Records { lists, fields, prose }) => {
                let noun = telling_words(&used.tool);
                let mut found = in_prose(&prose, from);
                found.extend(in_record(&fields, &noun, from, &[]));
                for list in &lists {
                    let noun =
                        if list.name.is_empty() { noun.clone() } else { telling_words(&list.name) };
                    for (row, marks) in worth_offering(list, task) {
                        found.extend(in_record(row, &noun, from, &marks));
                    }
                }
                found
            }
        };
        found.retain(|candidate| !candidate.is_argument_of(used));
        all.extend(found);
    }
    all
}

/// Two ids of one form, or two names as in "Oslo and Rome". Not as in "I am Ann, in Oslo".
fn are_paired(task: &str, one: &Candidate, other: &Candidate) -> bool {
    if one.is_id || other.is_id {
        return one.is_id && other.is_id && has_id_like(&one.text, &other.text);
    }
    let between = |first: &Candidate, second: &Candidate| {
        let (between, _) = task.split_once(&first.text)?.1.split_once(&second.text)?;
        Some(between.split_whitespace().collect::<Vec<_>>())
    };
    let words = between(one, other).or_else(|| between(other, one)).unwrap_or_default();
    words.len() <= 4 && (words == [","] || words.iter().any(|word| CONJUNCTIONS.contains(word)))
}

impl Candidate {
    /// Two names, or two ids of one form.
    pub fn is_of_a_kind_with(&self, other: &Self) -> bool {
        match (self.is_id, other.is_id) {
            (true, true) => has_id_like(&self.text, &other.text),
            (false, false) => self.is_key && other.is_key,
            _ => false,
        }
    }

    pub fn is_argument_of(&self, used: &ToolUse) -> bool {
        let text = names::fold(&self.text);
        leaves(&used.args).iter().any(|argument| names::fold(argument) == text)
    }
}

fn in_prose(text: &str, from: Option<usize>) -> Vec<Candidate> {
    if text.len() > LONGEST_PROSE {
        return Vec::new();
    }
    let mut found = Vec::new();
    for item in labelled(text) {
        let (form, is_name) = (item.mention.form(), item.mention.kind == MentionKind::Name);
        // In "booked in room 12", only the nearest word says what the value is.
        let label: Vec<_> = telling_words(&item.label).pop().into_iter().collect();
        let text = item.mention.text;
        let is_numbered =
            form == Form::Number && !label.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let is_id = form == Form::Id;
        if is_id || is_name || is_numbered || form == Form::Url {
            found.push(Candidate {
                text,
                label,
                from,
                marks: Vec::new(),
                is_id,
                is_key: is_id || is_name,
                partners: Vec::new(),
            });
        }
    }
    let keyed = text.lines().filter(|_| from.is_some()).filter_map(|line| line.split_once(": "));
    let fields = keyed
        .filter(|(key, _)| key.split(' ').count() <= 3)
        .map(|(key, value)| (key.into(), value.trim().into()));
    found.extend(in_record(&fields.collect(), &[], from, &[]));
    found
}

/// `noun` says what the record is, and so what its bare `id` is the id of.
fn in_record(
    record: &Record,
    noun: &[String],
    from: Option<usize>,
    marks: &[String],
) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (name, cell) in record {
        let is_keyed = names::words(name).last().is_some_and(|word| KEYS.contains(&word.as_str()));
        // In `customer_city`, the last word says what it holds.
        let label = telling_words(name).pop().map_or_else(|| noun.to_vec(), |word| vec![word]);
        let cells = cell.as_array().map_or(std::slice::from_ref(cell), Vec::as_slice);
        for cell in cells.iter().take(MOST_ROWS) {
            let text = text_of(cell);
            let form = sole_value(&text).map(|value| value.form());
            let is_usable = match (cell, form) {
                (Value::String(_) | Value::Number(_), Some(Form::Number)) => {
                    is_keyed
                        || names::words(name).len() == 1
                            && !text.contains(|c: char| !c.is_ascii_digit())
                }
                (Value::String(_), _) => {
                    (1..=LONGEST_VALUE).contains(&text.len()) && text.split(' ').count() <= 4
                }
                _ => false,
            };
            if is_usable {
                let is_id = form == Some(Form::Id) || (is_keyed && form == Some(Form::Number));
                let is_key = is_id || is_key(&text);
                found.push(Candidate {
                    text,
                    label: label.clone(),
                    from,
                    marks: marks.to_vec(),
                    is_id,
                    is_key,
                    partners: Vec::new(),
                });
            }
        }
    }
    found
}

/// The records that the task describes, or else all. By eye a small model takes the wrong one for
/// the latest or the largest, so code marks those.
fn worth_offering<'l>(list: &'l List, task: &str) -> Vec<(&'l Record, Vec<String>)> {
    let meant = Place::new(task, "").rows_meant(list);
    let rows = if meant.is_empty() { list.rows.iter().collect() } else { meant };
    let mut marks = vec![Vec::new(); rows.len()];
    for column in list.columns().into_iter().filter(|_| rows.len() > 1) {
        let ranks: Option<Vec<_>> = rows.iter().map(|row| Rank::of(row.get(column)?)).collect();
        let Some(ranks) = ranks else { continue };
        let by_rank = |one: &(usize, &Rank), other: &(usize, &Rank)| {
            one.1.partial_cmp(other.1).unwrap_or(std::cmp::Ordering::Equal)
        };
        let words = if matches!(ranks[0], Rank::Moment(_)) {
            ["latest", "earliest"]
        } else {
            ["highest", "lowest"]
        };
        let ends =
            [ranks.iter().enumerate().max_by(by_rank), ranks.iter().enumerate().min_by(by_rank)];
        for (word, (position, _)) in words.into_iter().zip(ends.into_iter().flatten()) {
            marks[position].push(format!("{word} {column}"));
        }
    }
    let mut offered: Vec<_> = rows.into_iter().zip(marks).collect();
    let is_marked = |marks: &[String], word: &str| marks.iter().any(|mark| mark.starts_with(word));
    let task = task.to_lowercase();
    let asked = [("latest", LATEST), ("earliest", EARLIEST)].into_iter().filter(|(mark, words)| {
        words.iter().any(|word| task.contains(word))
            && offered.iter().any(|(_, marks)| is_marked(marks, mark))
    });
    let asked: Vec<_> = asked.map(|(mark, _)| mark).collect();
    offered
        .retain(|(_, marks)| asked.is_empty() || asked.iter().any(|mark| is_marked(marks, mark)));
    // A model leans to the first that it is shown.
    offered.sort_by_key(|(_, marks)| {
        (!is_marked(marks, "latest"), !is_marked(marks, "highest"), marks.is_empty())
    });
    offered.truncate(MOST_ROWS);
    offered
}

/// Whether `text` shows an id with the same letters as `id`, as a description does with "like A-17".
pub(in crate::flow::checks) fn has_id_like(text: &str, id: &str) -> bool {
    let letters = |id: &str| id.chars().filter(|c| !c.is_ascii_digit()).collect::<String>();
    text.contains(char::is_numeric)
        && mentions(text)
            .iter()
            .any(|other| other.form() == Form::Id && letters(&other.text) == letters(id))
}
