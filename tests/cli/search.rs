//! The `search` tool, and documents as text.

use crate::support::documents::*;
use crate::support::*;

const SEARCH: &str = r#"
tools: {docs: {search: {root: box, top: 2}}}
flow: {steps: [{tool: docs, args: {query: "{{ task }}"}}]}
"#;

fn found(test: &Test, query: &str) -> Value {
    test.run_with(&[query]).exit(0).json()
}

#[test]
fn the_best_passages_come_with_their_places_in_any_script_and_format() {
    let test = Test::new(SEARCH)
        .file(
            "box/hr/leave.md",
            "# Leave\n\nStaff get 25 days.\n\n# Travel\n\nTrains are refunded.\n",
        )
        .file("box/規程.txt", "出張の日当は三千円です。\n")
        .file("box/manual.pdf", pdf(&["The cover.", "Descale the kettle monthly."]))
        .file("box/memo.docx", docx("The boiler is serviced in May."))
        .file("box/parts.xlsx", xlsx(&[&["part", "count"], &["gasket", "12"]]))
        .file(
            "box/page.html",
            "<style>p {color: red}</style><p>Bikes &amp; <b>scooters</b> park outside.",
        );
    for (query, expected) in [
        (
            "Is a train refund possible?",
            json!({"file": "hr/leave.md", "line": 5, "text": "# Travel\n\nTrains are refunded."}),
        ),
        (
            "日当はいくら？",
            json!({"file": "規程.txt", "line": 1, "text": "出張の日当は三千円です。"}),
        ),
        (
            "descaling",
            json!({"file": "manual.pdf", "page": 2, "text": "Descale the kettle monthly."}),
        ),
        (
            "boiler",
            json!({"file": "memo.docx", "line": 1, "text": "The boiler is serviced in May."}),
        ),
        (
            "gasket",
            json!({"file": "parts.xlsx", "sheet": "Stock", "text": "| part | count |\n|---|---|\n| gasket | 12 |"}),
        ),
        (
            "\"scooter* NEAR(",
            json!({"file": "page.html", "line": 1, "text": "Bikes & scooters park outside."}),
        ),
    ] {
        assert_eq!(found(&test, query), json!([expected]), "{query}");
    }
    std::fs::remove_dir_all(test.path("box")).unwrap();
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn the_index_follows_changes_to_the_folder() {
    let test = Test::new(SEARCH).file("box/a.md", "red kettle").file("box/b.md", "red teapot");
    assert_eq!(found(&test, "red").as_array().unwrap().len(), 2);
    test.write("box/a.md", "tan kettle");
    std::fs::remove_file(test.path("box/b.md")).unwrap();
    test.runner(&["rerun", JOURNAL]).exit(0).stdout("[]\n");
    assert_eq!(found(&test, "red"), json!([]));
    assert_eq!(found(&test, "tan")[0]["file"], "a.md");
}

#[test]
fn secrets_ignored_files_and_runners_own_are_not_searched() {
    let test = Test::new(&SEARCH.replace("box, top: 2", "., top: 9"))
        .file(".gitignore", "build/\n")
        .file("build/out.txt", "query")
        .file(".env", "WORD=query")
        .file("notes.md", "query");
    #[cfg(unix)]
    std::os::unix::fs::symlink(".env", test.path("alias.txt")).unwrap();
    assert_eq!(found(&test, "query"), json!([{"file": "notes.md", "line": 1, "text": "query"}]));
}

#[test]
fn a_file_that_cannot_be_read_is_named_in_every_run_and_the_rest_are_searched() {
    let test = Test::new(SEARCH)
        .file("box/good.md", "kettle")
        .file("box/scan.pdf", pdf(&[""]))
        .file("box/half.pdf", pdf(&["Text.", ""]))
        .file("box/torn.docx", &docx("kettle")[..100])
        .file("box/locked.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
        .file("box/bomb.docx", inflated(docx("kettle")))
        .file("box/old.txt", ["東京駅の前".as_bytes(), b"\xff"].concat());
    for _ in 0..2 {
        test.run_with(&["kettle"])
            .exit(0)
            .stdout_has("good.md")
            .stderr_has("scan.pdf was left out: it has no text")
            .stderr_has("half.pdf has no text to read on page 2")
            .stderr_has("torn.docx was left out: it is damaged")
            .stderr_has("locked.xlsx was left out: it is encrypted")
            .stderr_has("bomb.docx was left out: it unpacks to more than the limit of 256 MiB")
            .stderr_has("old.txt was left out: it is not UTF-8");
    }
}

#[test]
fn a_folder_with_nothing_to_search_is_an_error() {
    let test = Test::new(SEARCH);
    test.run_with(&["kettle"]).exit(1).stderr_has("cannot open the folder `box`");
    test.file("box/.hidden", "kettle")
        .run_with(&["kettle"])
        .exit(1)
        .stderr_has("no text to search");
}

#[test]
fn an_input_and_read_file_take_documents_and_keep_markup_unless_told() {
    let yaml = r#"
inputs: {doc: {type: string}}
tools:
  memo: {read_file: {path: memo.docx}}
  source: {read_file: {path: a.html}}
  page: {read_file: {path: a.html, html: text}}
flow: {steps: [{id: a, tool: memo}, {id: b, tool: source}, {id: c, tool: page}]}
answer: "{{ inputs.doc }}{{ steps.a.answer }}{{ steps.b.answer }}{{ steps.c.answer }}"
"#;
    let test = Test::new(yaml).file("a.pdf", pdf(&["One."])).file("memo.docx", docx("二"));
    test.file("a.html", "<p>Three</p>\n")
        .run_with(&["--input", "doc=@a.pdf"])
        .exit(0)
        .stdout("[page 1]\nOne.\n二\n<p>Three</p>\nThree\n");
}

#[test]
fn a_damaged_index_is_built_again() {
    let test = Test::new(SEARCH).file("box/a.md", "The ferry leaves at noon.");
    let first = found(&test, "ferry");
    let index = test.path(".runner/index").read_dir().unwrap().next().unwrap().unwrap().path();
    for spared in [0, 4096] {
        let mut bytes = std::fs::read(&index).unwrap();
        bytes[spared..].fill(0x55);
        test.write(&index, bytes);
        assert_eq!(found(&test, "ferry"), first);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_was_left_out_for_lack_of_memory_is_read_by_the_next_run() {
    let test = Test::new(SEARCH)
        .file("box/a.md", format!("The ferry leaves.{}At noon.", " ".repeat(300_000)))
        .file("box/b.pdf", pdf(&["The bridge is shut."]));
    let limited = "ulimit -v 400000; exec \"$0\" team.yaml ferry";
    let child = test.command("sh").args(["-c", limited, env!("CARGO_BIN_EXE_runner")]).spawn();
    test.finish(child.unwrap()).exit(0).stdout_has("The ferry leaves.");
    assert_eq!(found(&test, "bridge")[0]["file"], "b.pdf");
}

#[test]
fn a_row_from_far_down_a_table_comes_with_its_header() {
    let rows: String = (0..300).map(|n| format!("bolt{n},{}\n", n + 400)).collect();
    let markdown = format!(
        "| part | count |\n|---|---|\n| {}",
        rows.replace(',', " | ").replace('\n', " |\n| ")
    );
    for (name, table) in [("box/a.csv", format!("part,count\n{rows}")), ("box/a.md", markdown)] {
        let passage = &found(&Test::new(SEARCH).file(name, &table), "bolt250")[0];
        let lines: Vec<_> = passage["text"].as_str().unwrap().lines().collect();
        assert_eq!(lines[0], table.lines().next().unwrap());
        let below = lines.iter().position(|line| line.contains("bolt250")).unwrap();
        let line = passage["line"].as_u64().unwrap() as usize + below;
        assert_eq!(table.lines().nth(line - 1), Some(lines[below]), "{name}");
    }
}

#[test]
fn a_word_that_a_hyphen_breaks_is_found_whole_and_as_two() {
    let test =
        Test::new(SEARCH).file("box/a.pdf", pdf(&["Ask for reim-\nbursement by a third-\nparty."]));
    for query in ["reimbursement", "party"] {
        assert_eq!(found(&test, query)[0]["file"], "a.pdf", "{query}");
    }
}

#[test]
fn the_fourth_passage_follows_the_first_into_another_file() {
    let section = |text: String| format!("# Entry\n\n{text}\n\n");
    let teams = ["Heron", "Marten", "Osprey", "Stoat", "Vole", "Wren"];
    let leads = teams.map(|team| section(format!("Somebody leads {team}."))).concat();
    let notes = ["paper", "ink", "tax"].map(|it| {
        section(format!("Nobody owns billing for {it}, of all the many things that are bought."))
    });
    let test = Test::new(&SEARCH.replace("top: 2", "top: 4"))
        .file("box/people.md", leads)
        .file("box/fill.md", (0..30).map(|n| section(format!("Page {n}."))).collect::<String>())
        .file("box/services.md", section("Stoat owns billing.".into()) + &notes.concat());
    assert_eq!(
        found(&test, "Who leads what owns billing?")[3]["text"],
        "# Entry\n\nSomebody leads Stoat."
    );
}
