//! The results of `test` and `eval` as JUnit XML.

use std::path::PathBuf;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::harmless;

/// One journal tested, or one run of a case.
pub(crate) struct Trial {
    /// The folder or the case that it belongs to.
    pub group: String,
    pub name: String,
    pub failure: Option<String>,
    pub journal: Option<PathBuf>,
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
