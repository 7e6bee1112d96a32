//! The results of `test` and `eval`: as a table, as JSON and as JUnit XML.

use std::path::PathBuf;
use std::time::Duration;

use console::{Alignment, measure_text_width, pad_str};
use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::summary::usage_json;
use super::text::{duration, harmless, one_line};
use crate::host::Usage;

/// One journal tested, or one run of a case.
pub(crate) struct Trial {
    /// The folder or the case that it belongs to.
    pub group: String,
    pub name: String,
    pub failure: Option<String>,
    pub journal: Option<PathBuf>,
    pub usage: Usage,
    pub took: Duration,
}

pub(crate) fn junit(
    suite_name: &str,
    trials: &[Trial],
) -> Result<String, quick_junit::SerializeError> {
    // XML has no way to write these two, not even escaped.
    let fit = |text: &str| harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let mut suite = TestSuite::new(fit(suite_name));
    for trial in trials {
        let mut status = TestCaseStatus::success();
        if let Some(failure) = &trial.failure {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_message(fit(failure.lines().next().unwrap_or_default()))
                .set_description(fit(failure));
        }
        let mut case = TestCase::new(fit(&trial.name), status);
        case.set_classname(fit(&trial.group)).set_time(trial.took);
        suite.add_test_case(case);
    }
    let mut report = Report::new("runner");
    report.add_test_suite(suite);
    report.to_string()
}

#[derive(Default)]
pub(crate) struct Score {
    runs: u64,
    passed: u64,
    usage: Usage,
}

impl Score {
    pub fn of<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> Self {
        let mut score = Self::default();
        for trial in trials {
            score.runs += 1;
            score.passed += u64::from(trial.failure.is_none());
            score.usage.add(trial.usage);
        }
        score
    }

    pub fn rate(&self) -> f64 {
        self.passed as f64 / self.runs.max(1) as f64
    }

    fn row(&self, name: &str) -> [String; 6] {
        let (usage, runs) = (self.usage, self.runs.max(1));
        [
            one_line(name, 60),
            format!("{}/{}", self.passed, self.runs),
            format!("{}%", self.passed * 100 / runs),
            format!("{:.1}", usage.model_calls as f64 / runs as f64),
            (usage.tokens() / runs).to_string(),
            duration(usage.ms / runs),
        ]
    }

    fn json(&self) -> Value {
        json!({"runs": self.runs, "passed": self.passed, "pass_rate": self.rate(), "usage": usage_json(self.usage)})
    }
}

fn groups(trials: &[Trial]) -> IndexMap<&str, Vec<&Trial>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for trial in trials {
        groups.entry(trial.group.as_str()).or_default().push(trial);
    }
    groups
}

/// A row for each case, with the mean of its runs.
pub(crate) fn score_table(trials: &[Trial]) -> String {
    let groups = groups(trials);
    let mut rows =
        vec![["case", "passed", "rate", "calls/run", "tokens/run", "time/run"].map(String::from)];
    rows.extend(groups.iter().map(|(name, trials)| Score::of(trials.iter().copied()).row(name)));
    if groups.len() > 1 {
        rows.push(Score::of(trials).row("all"));
    }
    let widths: [usize; 6] = std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
    });
    let line = |row: &[String; 6]| {
        let side = |column| if column == 0 { Alignment::Left } else { Alignment::Right };
        std::array::from_fn::<_, 6, _>(|column| {
            pad_str(&row[column], widths[column], side(column), None)
        })
        .join("  ")
            + "\n"
    };
    rows.iter().map(line).collect()
}

pub(crate) fn score_json(trials: &[Trial]) -> Value {
    let case = |(name, trials): (&str, Vec<&Trial>)| {
        let failed = trials.iter().filter(|trial| trial.failure.is_some());
        let mut case = Score::of(trials.iter().copied()).json();
        case["name"] = name.into();
        case["failures"] = failed.map(|trial| json!({"why": trial.failure, "journal": trial.journal.as_ref().map(|path| path.to_string_lossy())})).collect();
        case
    };
    let mut all = Score::of(trials).json();
    all["cases"] = groups(trials).into_iter().map(case).collect();
    all
}
