//! The report in Chromium, and the JUnit file in another project's parser.

use super::peer;
use crate::support::*;

fn read_with(script: &str, test: &Test, file: &str) -> Value {
    Ran::new(peer(script).arg(test.path(file)).output().unwrap(), Vec::new()).exit(0).json()
}

fn seen(test: &Test) -> Value {
    test.runner(&["report", JOURNAL]).exit(0);
    let page = read_with("read_page.py", test, "run.html");
    assert_eq!([&page["fetched"], &page["scripts"], &page["overflow"]], [0; 3]);
    assert_ne!(page["light"]["background"], page["dark"]["background"]);
    assert!(
        ["light", "dark"]
            .iter()
            .all(|scheme| page[scheme]["least_contrast"].as_f64().unwrap() >= 4.5),
        "{page}"
    );
    page
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_the_run_and_folds_the_requests() {
    let markup = "<script>document.title = 1</script><img src=x>";
    let test = tokyo::once(tokyo::is_ledger, stalled("TimeAgent")).replies([text(markup)]);
    tokyo::answers(&test);
    let page = seen(&test);
    let [folded, unfolded] = ["text", "unfolded"].map(|key| page[key].as_str().unwrap());
    for part in [
        tokyo::ANSWER,
        markup,
        "Stall 1 of 2",
        "Overruled:",
        "Verified facts",
        "tokens in",
        "Manager/chat#1",
    ] {
        assert!(folded.contains(part), "{part}");
    }
    assert!(!folded.contains("チームのまとめ役") && unfolded.contains("チームのまとめ役"));
    assert_eq!(page["lanes"], json!(["Manager", "TimeAgent", "WeatherAgent", "LocalGuideAgent"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_thousand_branches_stand_side_by_side_on_a_short_page() {
    let yaml = "agents: {A: {}}\nflow: {steps: [{id: rows, each: '{{ range(1000) | list }}', jobs: 8, agent: A, task: 'n{{ item }}.'}]}";
    let test = Test::new(yaml)
        .model(|request| text(if request.text().starts_with("n777.") { "" } else { "fine" }));
    test.run().exit(3);
    let page = seen(&test);
    assert!(
        page["branches_in_first_row"].as_u64().unwrap() > 1
            && page["height"].as_u64().unwrap() < 3000,
        "{}",
        page["height"]
    );
    assert!(page["text"].as_str().unwrap().contains("999 done well · rows[777]"));
}

#[test]
#[ignore = "needs the Python package junitparser"]
fn another_parser_reads_the_junit_file() {
    let test = Test::new(ONE_AGENT).replies([text("]]></failure> & \u{0}\u{ffff} 東京")]);
    test.run();
    test.write("team.yaml", format!("{ONE_AGENT}answer: other"));
    test.then([text("hi")]).runner(&["team.yaml", "--record", "good.jsonl"]);
    test.runner(&["test", "good.jsonl", JOURNAL, "--junit", "junit.xml"]).exit(5);
    let cases = read_with("read_junit.py", &test, "junit.xml");
    assert_eq!(cases["good.jsonl"], json!([]));
    assert!(
        cases[JOURNAL][0].as_str().unwrap().contains("-]]></failure> & \\u{0}\u{fffd} 東京"),
        "{cases}"
    );
}
