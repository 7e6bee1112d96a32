//! The results of `eval`, as tables and as JSON.

mod baseline;
mod chance;
mod score;
mod variant;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::Trial;
use super::table::table;
use super::text::one_line;
use crate::host::Usage;
pub(crate) use baseline::{Baseline, Comparison};
pub(crate) use score::Grade;
use score::{COLUMNS, Score};
pub(crate) use variant::Variant;

/// One run of one case.
pub(crate) struct Attempt {
    /// Its position among the variants.
    pub variant: usize,
    pub grade: Grade,
    /// Kept only for a failure.
    pub answer: Value,
    pub usage: Usage,
    pub trial: Trial,
}

pub(crate) struct Evaluation<'a> {
    pub variants: &'a [Variant],
    pub attempts: &'a [Attempt],
}

impl Evaluation<'_> {
    /// The pass rate of the variant that did worst.
    pub fn lowest_rate(&self) -> f64 {
        let rates = (0..self.variants.len()).map(|at| Score::of(self.of(Some(at))).rate());
        rates.fold(1.0, f64::min)
    }

    pub fn tables(&self) -> String {
        match self.variants {
            [first, ..] if self.is_varied() => self.variant_table(first) + &self.case_grid(),
            _ => self.case_table(),
        }
    }

    pub fn json(&self) -> Value {
        let mut all = self.score_json(None);
        if self.is_varied() {
            let variant = |(position, variant): (usize, &Variant)| {
                let mut score = self.score_json(Some(position));
                (score["name"], score["set"]) = (variant.name().into(), variant.json().into());
                score
            };
            all["variants"] = self.variants.iter().enumerate().map(variant).collect();
        }
        all
    }

    fn is_varied(&self) -> bool {
        self.variants != [Variant::default()]
    }

    /// The runs of one variant, or of all.
    fn of(&self, variant: Option<usize>) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(move |run| variant.is_none_or(|only| run.variant == only))
    }

    fn by_case(&self, variant: Option<usize>) -> IndexMap<&str, Vec<&Attempt>> {
        let mut cases = IndexMap::<_, Vec<_>>::new();
        for attempt in self.of(variant) {
            cases.entry(attempt.trial.group.as_str()).or_default().push(attempt);
        }
        cases
    }

    fn case_table(&self) -> String {
        let cases = self.by_case(None);
        let mut rows = vec![row(vec!["case".into()], COLUMNS.map(String::from))];
        for (name, attempts) in &cases {
            rows.push(row(vec![one_line(name, 60)], Score::of(attempts.iter().copied()).cells()));
        }
        if cases.len() > 1 {
            rows.push(row(vec!["all".into()], Score::of(self.attempts).cells()));
        }
        table(&rows, 1)
    }

    fn variant_table(&self, first: &Variant) -> String {
        let paths = first.0.iter().map(|(path, _)| one_line(path, 60)).collect();
        let mut rows = vec![row(paths, COLUMNS.map(String::from))];
        for (position, variant) in self.variants.iter().enumerate() {
            let score = Score::of(self.of(Some(position)));
            if score.share.runs > 0 {
                rows.push(row(variant.cells(), score.cells()));
            }
        }
        table(&rows, first.0.len())
    }

    /// A row for each case, and a column for each variant.
    fn case_grid(&self) -> String {
        let cases = self.by_case(None);
        if cases.len() < 2 {
            return String::new();
        }
        let names = self.variants.iter().map(|variant| variant.cells().join(" "));
        let mut rows = vec![row(vec!["case".into()], names)];
        for (name, attempts) in cases {
            let cells = (0..self.variants.len()).map(|variant| {
                Score::of(attempts.iter().copied().filter(|run| run.variant == variant)).in_short()
            });
            rows.push(row(vec![one_line(name, 60)], cells));
        }
        format!("\n{}", table(&rows, usize::MAX))
    }

    fn score_json(&self, variant: Option<usize>) -> Value {
        let failure = |Attempt { trial, grade, answer, .. }: &Attempt| {
            let journal = trial.journal.as_ref().map(|path| path.to_string_lossy());
            let why = trial.failure.as_ref()?;
            Some(json!({"why": why, "grade": grade.word(), "answer": answer, "journal": journal}))
        };
        let case = |(name, attempts): (&str, Vec<&Attempt>)| {
            let mut case = Score::of(attempts.iter().copied()).json();
            case["name"] = name.into();
            case["failures"] = attempts.into_iter().filter_map(failure).collect();
            case
        };
        let mut all = Score::of(self.of(variant)).json();
        all["cases"] = self.by_case(variant).into_iter().map(case).collect();
        all
    }
}

fn row(mut names: Vec<String>, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    names.extend(cells);
    names
}
