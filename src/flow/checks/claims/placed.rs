//! Where a source is records, a claim must be in the record that its sentence or the task names.
//! The total of one order is not the total of another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::Basis;
use super::clauses::ids_in;
use crate::flow::checks::leads::{has_id_like, is_key};
use crate::flow::run::{Source, Sources};
use crate::text::denial::is_denied;
use crate::text::records::{Cell, LONGEST_CELL, List, Rank, Record};
use crate::text::terms::stems;
use crate::text::values::{Form, Index, Mention, mentions, sole_value};
use crate::text::words::{KEYS, PRICES};
use crate::text::{cut_middle, names};

/// A longer task has a document in it, whose ids are not what it asks about.
const LONGEST_QUESTION: usize = 600;

/// A sentence of the answer, and the task behind it. Both are in ASCII lower case.
pub(in crate::flow::checks) struct Place {
    sentence: String,
    task: String,
    /// Those of the sentence or, failing that, of the task, as they are written.
    ids: Vec<String>,
}

impl Place {
    pub fn new(task: &str, sentence: &str) -> Self {
        let ids = Some(ids_in(sentence)).filter(|ids| !ids.is_empty());
        let ids = ids.unwrap_or_else(|| ids_in(&cut_middle(task, LONGEST_QUESTION)));
        Self { sentence: sentence.to_ascii_lowercase(), task: task.to_ascii_lowercase(), ids }
    }

    pub(super) fn basis_of(&self, mention: &Mention, sources: &Sources) -> Basis {
        let mut basis = Basis::Unsupported;
        for source in sources.supporting(mention) {
            if self.is_placed(mention, source) && !self.is_about_another(source, sources) {
                return Basis::Quoted(source.tool().map(str::to_owned));
            }
            basis = Basis::Misplaced;
        }
        basis
    }

    fn is_placed(&self, mention: &Mention, source: &Source) -> bool {
        let mut excerpts = source.excerpts_with(mention).peekable();
        if excerpts.peek().is_some() {
            return excerpts.any(|excerpt| self.is_placed(mention, excerpt));
        }
        let has = |value: Value| Index::of(&value.to_string()).supports(mention);
        source.records().is_none_or(|records| {
            let in_list = |list: &List| match self.rows_that_must_have(list, mention) {
                rows if !rows.is_empty() => {
                    has(json!(rows)) && !self.is_of_another_column(&rows, mention)
                }
                _ => records.lists.len() == 1 || has(json!(list.rows)),
            };
            records.lists.is_empty()
                || has(json!([records.fields, records.prose]))
                || records.lists.iter().any(in_list)
        })
    }

    /// Whether the sentence has one number and names one column of amounts, and these rows have
    /// that number only in another. The honey that was sold in July is not the eggs.
    fn is_of_another_column(&self, rows: &[&Record], mention: &Mention) -> bool {
        if mentions(&self.sentence).iter().filter(|it| it.form() == Form::Number).count() != 1 {
            return false;
        }
        let cells = rows.iter().flat_map(|row| row.iter());
        let amounts = cells.filter_map(|(column, cell)| match Rank::of(cell)? {
            Rank::Amount(amount) => Some((column, amount)),
            Rank::Moment(_) => None,
        });
        let (columns, its_own): (BTreeSet<_>, Vec<_>) =
            amounts.map(|(column, it)| (column, mention.admits(it).then_some(column))).unzip();
        let said = stems(&self.sentence);
        let named = Vec::from_iter(columns.iter().filter(|it| !stems(it).is_disjoint(&said)));
        let [column] = named[..] else { return false };
        // "In total" and "costs" are said of any column.
        let is_general = |word: &String| PRICES.contains(&&**word) || KEYS.contains(&&**word);
        its_own.iter().any(Option::is_some)
            && !its_own.contains(&Some(column))
            && !names::words(column).iter().any(is_general)
    }

    /// Whether the result is of a call for one id, and another of that form is meant. An id that a
    /// result gave may be a link from the one that is meant.
    fn is_about_another(&self, source: &Source, sources: &Sources) -> bool {
        let meant = &self.ids;
        let called = source.arguments().filter_map(|(_, value)| sole_value(value.as_str()?));
        called.filter(|id| id.form() == Form::Id).any(|id| {
            let is_rival = |other: &String| has_id_like(other, &id.text) && !source.mentions(other);
            !meant.iter().any(|other| other.eq_ignore_ascii_case(&id.text))
                && meant.iter().any(is_rival)
                && sources.supporting(&id).all(|giver| giver.tool().is_none())
        })
    }

    fn rows_that_must_have<'l>(&self, list: &'l List, mention: &Mention) -> Vec<&'l Record> {
        let is_other = |column: &String| !list.cells().has_in(column, &mention.text);
        // "A-2 is not open" names A-2 by itself, and not by a status.
        match self.rows_by_key(list, is_other) {
            rows if rows.is_empty() && !is_key(&mention.text) => self.rows_by_kind(list, is_other),
            rows => rows,
        }
    }

    /// The records that are named, or described. None are, if all of them are meant.
    pub fn rows_meant<'l>(&self, list: &'l List) -> Vec<&'l Record> {
        let rows = self.rows_by_key(list, |_| true);
        if rows.is_empty() { self.rows_by_kind(list, |_| true) } else { rows }
    }

    /// Those whose id or name is in the sentence or, failing that, in the task.
    fn rows_by_key<'l>(&self, list: &'l List, counts: impl Fn(&String) -> bool) -> Vec<&'l Record> {
        let named_in = |text: &str| -> Vec<_> {
            let names = |Cell { column, value, rows }: &&Cell| {
                // In the first column of words, "Polar fleece" is as much a name as "Sunhat" is.
                let heads_its_row = rows.len() == 1
                    && list.rows[rows[0]]
                        .iter()
                        .find(|(_, it)| word_of(it).is_some())
                        .is_some_and(|it| it.0 == column)
                    && value.as_str().is_some_and(|it| it.starts_with(char::is_uppercase));
                let key = value
                    .as_str()
                    .map_or_else(|| numbered_key(column, value), |it| Some(it.into()));
                key.is_some_and(|key| {
                    find(text, &key).is_some()
                        && counts(column)
                        && (is_key(&key) || value.is_number() || heads_its_row)
                })
            };
            let keys = list.cells().within(text).into_iter().filter(names);
            let positions: BTreeSet<_> = keys.flat_map(|cell| &cell.rows).collect();
            positions.into_iter().map(|position| &list.rows[*position]).collect()
        };
        Some(named_in(&self.sentence))
            .filter(|rows| !rows.is_empty())
            .unwrap_or_else(|| named_in(&self.task))
    }

    /// Those that have a word of the sentence or the task, such as "open", in each column where some
    /// record has one.
    fn rows_by_kind<'l>(
        &self,
        list: &'l List,
        counts: impl Fn(&String) -> bool,
    ) -> Vec<&'l Record> {
        let mut rows_by_column = BTreeMap::<_, BTreeSet<usize>>::new();
        for text in [&self.sentence, &self.task] {
            for Cell { column, value, rows } in list.cells().within(text) {
                if word_of(value).is_some_and(|word| find(text, word).is_some()) && counts(column) {
                    rows_by_column.entry(column).or_default().extend(rows);
                }
            }
        }
        let positions = rows_by_column.into_values().reduce(|one, other| &one & &other);
        positions.into_iter().flatten().map(|position| &list.rows[position]).collect()
    }

    /// The words of the sentence that are a column's values, as a status is, where it speaks of
    /// particular records.
    pub(super) fn cells_stated(&self, sources: &Sources) -> Vec<(Range<usize>, Basis)> {
        let mut stated: Vec<(Range<usize>, Basis)> = Vec::new();
        for source in sources.results() {
            for list in source.records().into_iter().flat_map(|records| &records.lists) {
                let named = self.rows_by_key(list, |_| true);
                let cells =
                    list.cells().within(&self.sentence).into_iter().filter(|_| !named.is_empty());
                let words: BTreeSet<_> =
                    cells.filter_map(|cell| Some((&cell.column, word_of(&cell.value)?))).collect();
                for (column, word) in words {
                    let Some(range) = find(&self.sentence, word) else { continue };
                    let own = || named.iter().filter_map(|row| word_of(row.get(column)?));
                    let basis = if own().any(|own| own == word) {
                        Basis::Quoted(source.tool().map(str::to_owned))
                    } else if own().any(|own| find(&self.sentence, own).is_some()) {
                        // With the true word beside it, it says something else.
                        continue;
                    } else {
                        Basis::Misplaced
                    };
                    if stated.iter().all(|(known, _)| *known != range) {
                        stated.push((range, basis));
                    }
                }
            }
        }
        stated
    }
}

/// A number is a key only under a name such as `id`.
fn numbered_key(column: &str, cell: &Value) -> Option<String> {
    let is_id = names::words(column).last().is_some_and(|word| word == "id");
    // A small one would be taken for any count.
    cell.as_u64().filter(|number| is_id && *number >= 100).map(|number| number.to_string())
}

/// A cell that puts its record in a class.
pub(super) fn word_of(cell: &Value) -> Option<&str> {
    let is_word = |text: &&str| {
        (3..=LONGEST_CELL).contains(&text.len()) && !text.contains(|c: char| c.is_numeric())
    };
    cell.as_str().filter(is_word)
}

/// Where `text` has `cell` as whole words, and does not deny it.
fn find(text: &str, cell: &str) -> Option<Range<usize>> {
    places_of(text, cell).find(|range| !is_denied(&text[..range.start], &text[range.end..]))
}

/// Where `text`, which is in ASCII lower case, has `cell` as whole words.
pub(super) fn places_of(text: &str, cell: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = match (2..=LONGEST_CELL).contains(&cell.len()) {
        true => text.match_indices(&cell.to_ascii_lowercase()).map(|(at, _)| at).collect(),
        false => Vec::new(),
    };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    starts.into_iter().map(|at| at..at + cell.len()).filter(move |range| {
        !text[..range.start].ends_with(is_word) && !text[range.end..].starts_with(is_word)
    })
}
