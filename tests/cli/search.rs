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
            json!({"file": "parts.xlsx", "sheet": "Stock", "text": "| part | count |\n| gasket | 12 |"}),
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
        .file("box/old.txt", b"\x93\x8c\x8b\x9e");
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
fn a_pdfs_lines_keep_their_order_and_their_numbers_apart() {
    let moves = "Shop) Tj 40 -9 Td (4567 Long Road) Tj -7 -9 Td (Fresno 94103) Tj 200 0 Td (12) Tj \
        /F1 7 Tf 13.5 4 Td (3) Tj /F1 12 Tf -246 -18 Td (12) Tj 24 0 Td (34) Tj 60 0 Td (56.78";
    let test =
        Test::new("inputs: {bill: {type: string}}\nflow: {steps: [{stop: '{{ inputs.bill }}'}]}");
    test.file("bill.pdf", pdf(&[moves]))
        .run_with(&["--input", "bill=@bill.pdf"])
        .exit(0)
        .stdout("[page 1]\nShop\n4567 Long Road\nFresno 94103 12 3\n12 34 56.78\n");
}

#[test]
fn a_pdfs_vertical_text_is_read_down_its_columns() {
    let moves = r"\001) Tj 0 -12 Td (\002) Tj 0 -12 Td (\003) Tj -11 24 Td (\004) Tj 0 -12 Td (\005) Tj 0 -12 Td (\006";
    let test =
        Test::new("inputs: {law: {type: string}}\nflow: {steps: [{stop: '{{ inputs.law }}'}]}");
    let ran = test.file("law.pdf", pdf(&[moves])).run_with(&["--input", "law=@law.pdf"]);
    ran.exit(0).stdout_has("一二三\n").stdout_has("四五六\n");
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
