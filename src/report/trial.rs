//! The results of `test` and `eval` as JUnit XML.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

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

pub(crate) fn junit(suite_name: &str, trials: &[Trial]) -> io::Result<String> {
    let seconds: f64 = trials.iter().map(|trial| trial.took.as_secs_f64()).sum();
    let failures = trials.iter().filter(|trial| trial.failure.is_some()).count();
    let totals = [
        ("tests", trials.len().to_string()),
        ("failures", failures.to_string()),
        ("errors", "0".into()),
        ("time", format!("{seconds:.3}")),
    ];
    let totals = totals.each_ref().map(|(name, value)| (*name, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attribute(("name", "runner"));
    suites.with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attribute(("name", &*fit(suite_name)));
        let cases = |xml: &mut _| trials.iter().try_for_each(|trial| write_case(xml, trial));
        suite.with_attributes(totals).write_inner_content(cases).map(drop)
    })?;
    String::from_utf8(xml.into_inner()).map_err(io::Error::other)
}

fn write_case(xml: &mut Writer<Vec<u8>>, trial: &Trial) -> io::Result<()> {
    let case = xml.create_element("testcase").with_attributes([
        ("name", &*fit(&trial.name)),
        ("classname", &*fit(&trial.group)),
        ("time", &*format!("{:.3}", trial.took.as_secs_f64())),
    ]);
    let Some(failure) = trial.failure.as_deref().map(fit) else {
        return case.write_empty().map(drop);
    };
    let message = ("message", failure.lines().next().unwrap_or_default());
    let explain = |xml: &mut Writer<_>| {
        let element = xml.create_element("failure").with_attribute(message);
        element.write_text_content(BytesText::new(&failure)).map(drop)
    };
    case.write_inner_content(explain).map(drop)
}

/// XML has no way to write these two, not even escaped.
fn fit(text: &str) -> String {
    harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
