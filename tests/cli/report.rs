//! `runner report`. What a browser makes of the page is checked in `tests/browser`.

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
        "Round 2",
        "Stall 1 of 2",
        "Overruled: the round goes to TimeAgent",
        "scripted reason",
        "&lt;img src=x",
        "<span>WeatherAgent</span>",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<img") && !page.contains("<script>alert"));
}

#[test]
fn an_unfinished_run_has_a_page_and_no_journal_is_overwritten() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.run();
    test.write(JOURNAL, test.read(JOURNAL).split_inclusive('\n').take(3).collect::<String>());
    test.runner(&["report", JOURNAL, "-o", "-"]).exit(0).stdout_has("Unfinished");
    test.runner(&["report", JOURNAL, "-o", JOURNAL]).exit(2).stderr_has("is a journal");
}

/// The part of the page that shows `answer`, and the whole page, after a tool has given `result`.
fn rendered(result: &str, answer: &str) -> (String, String) {
    let yaml = "task: Go\ntools: {look: {read_file: {path: found.txt}}}\nagents: {A: {grounding: warn, tools: [look]}}\nflow: {agent: A}";
    let test =
        Test::new(yaml).file("found.txt", result).replies([call("look", json!({})), text(answer)]);
    test.run().exit(0);
    let page = test.runner(&["report", JOURNAL, "-o", "-"]).exit(0).stdout;
    let (_, rest) = page.split_once("card answer\">").unwrap();
    (rest.split_once("<details").unwrap().0.to_owned(), page)
}

#[cfg(unix)]
#[test]
fn a_report_is_for_its_owner_alone_as_its_journal_is() {
    use std::os::unix::fs::PermissionsExt;
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.run();
    for _ in ["new", "replaced"] {
        test.runner(&["report", JOURNAL]).exit(0);
        assert_eq!(test.path("run.html").metadata().unwrap().permissions().mode() & 0o777, 0o600);
        std::fs::set_permissions(test.path("run.html"), PermissionsExt::from_mode(0o644)).unwrap();
    }
}

#[test]
fn the_answer_is_markdown_that_runs_and_fetches_nothing() {
    let answer = "# Plan\n\n| a |\n|---|\n| **b** |\n\n<script>x</script>\n\n<b onclick=x>c</b> \
        ![pic](https://example.com/p) [bad](javascript:x) <JavaScript:x> [ok](https://example.com/\"q)";
    let (html, _) = rendered("nothing", answer);
    for part in [
        "<h3>Plan</h3>",
        "<td><strong>b</strong></td>",
        "&lt;script&gt;",
        "&lt;b onclick",
        ">ok</a>",
        "&quot;q",
    ] {
        assert!(html.contains(part), "{part} in {html}");
    }
    assert!(["<script", "<img", "<b "].iter().all(|tag| !html.contains(tag)), "{html}");
    let links = regex::Regex::new(r#"href="([^#"]*):"#).unwrap();
    assert_eq!(Vec::from_iter(links.captures_iter(&html).map(|it| it[1].to_owned())), ["https"; 2]);

    let (html, _) = rendered("nothing", r#"{"glob": "*a*"}"#);
    assert!(html.starts_with("<pre>") && html.contains("*a*"), "{html}");
}

#[test]
fn each_value_links_to_its_result_or_is_marked() {
    let filler = "and so on ".repeat(200);
    let result = format!("Oslo: -5°C {filler} ticket T-77 {filler}");
    let (html, page) = rendered(&result, "It is **−5 ℃** for `T-77`, with 40% rain.");
    for (value, shown) in [("−5 ℃", "Oslo: -5°C"), ("T-77", "ticket T-77")] {
        let (before, _) =
            html.split_once(&format!("\" title=\"from look\">{value}</a>")).expect(&html);
        let (_, anchor) = before.rsplit_once('#').unwrap();
        let (_, target) = page.split_once(&format!("id=\"{anchor}\"")).unwrap();
        let end = target.find("</details>").unwrap();
        assert!(target[..end].contains(shown), "{anchor}");
    }
    assert!(html.contains(">40%</mark>"), "{html}");
}

#[test]
fn the_story_can_be_told_as_text() {
    let test = tokyo::once(tokyo::is_ledger, stalled("\u{1b}[2J"));
    tokyo::answers(&test);
    test.runner(&["report", "last", "--text"])
        .exit(0)
        .stdout_has("Round 2 of 8")
        .stdout_has("get_weather_forecast")
        .stdout_has(&format!(
            "Answer\n{}\n\n✓ 3 claims: 3 quoted\nanswered (exit 0)",
            tokyo::ANSWER
        ))
        .never_shows("\u{1b}")
        .never_shows("tokens in");
    test.runner(&["report", JOURNAL, "--text", "-v"]).exit(0).stdout_has("tokens in");
    assert!(!test.path("run.html").exists());
}

#[test]
fn a_long_batch_is_shown_as_its_totals_its_failures_and_a_sample() {
    let yaml = "agents: {A: {}}\nflow: {steps: [{id: rows, each: '{{ range(400) | list }}', jobs: 8, agent: A, task: 'row {{ item }}.'}, {agent: A, task: '{{ steps.rows.answer | string * 200 }}'}]}\nanswer: '{{ steps.rows.answer }}'";
    let test = Test::new(yaml).model(|request| match request.last() {
        "row 377." => error(400, "not this one"),
        _ => text("fine"),
    });
    test.runner(&["team.yaml", "--record", JOURNAL]).exit(3);
    let page = test.runner(&["report", JOURNAL, "-o", "-"]).exit(0).stdout;
    for part in [
        "399 done, 1 failed",
        "of which 201 are told here",
        "<td>row 376.</td>",
        "row 7.",
        "row 377.",
        "<td>400</td>",
        "200 more",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(page.matches("row 376.").count() == 1 && page.len() < 900_000, "{}", page.len());
    test.runner(&["report", JOURNAL, "--text"])
        .stdout_has("✓ rows[7] fine")
        .stdout_has("✗ rows[377]\n    A ← row 377.")
        .stdout_has("not shown: 199 more done well, 0 failed");

    let whole = test.read(JOURNAL);
    test.write(JOURNAL, &whole[..whole.find("row 390.").unwrap()]);
    test.runner(&["report", JOURNAL, "--text"])
        .exit(0)
        .stdout_has("… rows[390]")
        .stdout_has("unfinished");
}

#[test]
fn damage_inside_an_item_that_is_left_out_is_named_by_its_line() {
    let yaml = "tools: {t: {template: 'row {{ args.n }}.', parameters: {type: object}}}\nflow: {steps: [{id: rows, each: '{{ range(300) | list }}', tool: t, args: {n: '{{ item }}'}}]}";
    let test = Test::new(yaml);
    test.run().exit(0);
    let line = test.read(JOURNAL).lines().position(|line| line.contains("row 290.")).unwrap() + 1;
    test.edit(JOURNAL, "row 290.", "row \"290.");
    test.runner(&["report", JOURNAL]).exit(2).stderr_has(&format!("{JOURNAL}:{line}: this line"));
}
