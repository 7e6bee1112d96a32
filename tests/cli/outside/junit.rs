//! The JUnit file in another project's parser.

use super::{peer, report_of};
use crate::support::*;

#[test]
#[ignore = "needs the Python package junitparser"]
fn another_parser_reads_the_junit_file() {
    let test = Test::new(ONE_AGENT).replies([text("]]></failure> & \u{0}\u{ffff} 東京")]);
    test.run();
    test.write("team.yaml", format!("{ONE_AGENT}answer: other"));
    test.then([text("hi")]).runner(&["team.yaml", "--record", "good.jsonl"]);
    test.runner(&["test", "good.jsonl", JOURNAL, "--junit", "junit.xml"]).exit(5);
    let cases = report_of(peer("read_junit.py").arg(test.path("junit.xml")));
    assert_eq!(cases["good.jsonl"], json!([]));
    assert!(
        cases[JOURNAL][0].as_str().unwrap().contains("-]]></failure> & \\u{0}\u{fffd} 東京"),
        "{cases}"
    );
}
