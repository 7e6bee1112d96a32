//! `runner report`. What a browser makes of the page is checked in `outside`.

use crate::support::*;

#[test]
fn the_page_tells_the_whole_run_and_holds_a_models_text_as_text() {
    let test = tokyo::once(tokyo::is_ledger, stalled("<script>alert(1)</script>"))
        .replies([text("<img src=x onerror=alert(1)>")]);
    tokyo::answers(&test);
    test.runner(&["report", JOURNAL]).exit(0).stdout("run.html\n");
    let page = test.read("run.html");
    for part in [
        tokyo::ANSWER,
        "Round 4",
        "Stall 1 of 2",
        "Overruled: the round goes to TimeAgent",
        "scripted reason",
        "&lt;img src=x",
        "<span>WeatherAgent</span>",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<img") && !page.contains("<script"));
}

#[test]
fn an_unfinished_run_has_a_page_and_no_journal_is_overwritten() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.run();
    test.write(JOURNAL, test.read(JOURNAL).split_inclusive('\n').take(3).collect::<String>());
    test.runner(&["report", JOURNAL, "-o", "-"]).exit(0).stdout_has("unfinished");
    test.runner(&["report", JOURNAL, "-o", JOURNAL]).exit(2).stderr_has("is a journal");
}
