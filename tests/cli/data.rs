//! Data arrives as it was given, or the run says what became of it.

use crate::support::*;

fn showing(template: &str) -> Test {
    let workflow = json!({
        "inputs": {"rows": {"type": "string"}},
        "tools": {"show": {"template": template}},
        "flow": {"steps": [{"tool": "show"}]},
    });
    Test::new(&workflow.to_string())
}

fn with_tool(tool: Value) -> Test {
    let test =
        Test::new(&json!({"tools": {"it": tool}, "flow": {"steps": [{"tool": "it"}]}}).to_string());
    let home = test.path("home");
    test.file("home/notes/a.txt", "at home").env("HOME", home.to_str().unwrap())
}

/// The warnings of a run, which its replay gives too.
fn warnings(test: &Test, arguments: &[&str]) -> Vec<String> {
    let ran = test.run_with(&[&["--json", "-q"], arguments].concat()).exit(0);
    let warnings: Vec<String> = serde_json::from_value(ran.json()["warnings"].clone()).unwrap();
    assert_eq!(ran.stderr.matches("warning:").count(), warnings.len(), "{ran}");
    warnings
}

#[test]
fn a_header_below_a_title_is_named_unless_skip_gives_it() {
    let table = "rows=Tickets\n\nid;cost, EUR\n1;2,5\n";
    let found = warnings(&showing("{{ inputs.rows | from_csv(sep=';') }}"), &["--input", table]);
    assert!(
        matches!(&found[..], [only] if only.contains("line 3") && only.contains("skip=2")),
        "{found:?}"
    );

    showing("{{ inputs.rows | from_csv }}")
        .run_with(&["--input", table])
        .exit(2)
        .stderr_has("line 3")
        .stderr_has("sep=");

    let told = showing("{{ inputs.rows | from_csv(sep=';', skip=2) }}");
    let ran = told.run_with(&["--input", table]).exit(0).never_shows("warning");
    assert_eq!(ran.json(), json!([{"id": "1", "cost, EUR": "2,5"}]));
}

#[test]
fn a_line_that_may_be_a_title_is_not_taken_for_the_header() {
    let table = ["--input", "rows=Tickets, May\n\nid,body\n1,x\n"];
    showing("{{ inputs.rows | from_csv }}").run_with(&table).exit(2).stderr_has("skip=");
    let ran = showing("{{ inputs.rows | from_csv(skip=2) }}").run_with(&table).exit(0);
    assert_eq!(ran.json(), json!([{"id": "1", "body": "x"}]));
}

#[test]
fn a_forgotten_at_sign_is_refused_unless_a_tool_may_open_the_file() {
    let test = showing("{{ inputs.rows }}").file("rows.csv", "a\n1\n");
    test.run_with(&["--input", "rows=rows.csv"]).exit(2).stderr_has("rows=@rows.csv");
    test.piping("rows.csv", &[&test.workflow, "--input", "rows=@-"]).exit(0).stdout("rows.csv\n");
    assert!(warnings(&test, &["--input", "rows=@rows.csv"]).is_empty());
    assert!(warnings(&test, &["--input", "rows=other.csv"]).is_empty());
    let opener = [
        "--input",
        "rows=rows.csv",
        "--set",
        "tools.open={read_file: {path: '{{ inputs.rows }}'}}",
    ];
    assert!(!warnings(&test, &opener).concat().contains("rows=@rows.csv"));
}

#[test]
fn a_task_that_nothing_reads_or_that_only_names_a_file_is_refused() {
    showing("{{ inputs.rows }}")
        .run_with(&["Go", "--input", "rows=x"])
        .exit(2)
        .stderr_has("reads the task");
    let test = Test::new(ONE_AGENT).file("notes.txt", "notes");
    test.run_with(&["notes.txt"]).exit(2).calls(0).stderr_has("--task - < notes.txt");
}

#[test]
#[cfg(unix)]
fn text_that_is_piped_in_after_the_start_falls_short() {
    let wait = "touch started; while [ ! -e piped ]; do sleep 0.02; done";
    let test = with_tool(json!({"command": {"argv": ["sh", "-c", wait]}}));
    let mut child = test.spawn(&[&test.workflow]);
    wait_until("the command starts", || test.path("started").exists());
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"late").unwrap();
    test.write("piped", "");
    test.finish(child).exit(3).stderr_has("standard input was not read");
}

#[test]
fn standard_input_is_read_for_one_input() {
    let test = showing("{{ inputs.rows }}");
    let run = [&test.workflow, "--input", "rows=@-"];
    test.piping("piped", &run).exit(0).stdout("piped\n").never_shows("warning");
    test.piping("piped", &[&run[..], &["--task", "-"]].concat()).exit(2).stderr_has("only once");
    test.piping("piped", &[&["chat"], &run[..]].concat()).exit(2).stderr_has("in use");
}

#[test]
#[cfg(unix)]
fn piped_text_that_is_not_read_is_refused_and_an_idle_pipe_is_not() {
    let test = showing("{{ inputs.rows }}").file("notes.txt", "notes");
    let arguments = [&test.workflow, "-q", "--input", "rows=x"];
    let mut command = test.command(env!("CARGO_BIN_EXE_runner"));
    command.args(arguments).stdin(std::fs::File::open(test.path("notes.txt")).unwrap());
    test.finish(command.spawn().unwrap()).exit(2).stderr_has("standard input was not read");

    let mut child = test.spawn(&arguments);
    let _held_open = child.stdin.take();
    test.finish(child).exit(0).never_shows("warning");
}

#[test]
fn chat_input_that_is_not_utf8_is_refused() {
    let test = Test::new(ONE_AGENT);
    for bytes in [&b"\x82\xb1\x82\xf1\n"[..], b"\xff\xfeh\0i\0\n\0", b"h\0i\0\n\0"] {
        let mut child = test.spawn(&["chat", &test.workflow]);
        std::io::Write::write_all(child.stdin.as_mut().unwrap(), bytes).unwrap();
        test.finish(child).exit(2).stderr_has("UTF-8").calls(0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_chat_ends_at_the_first_answer_that_cannot_be_written() {
    let test = Test::new(ONE_AGENT).replies([text("lost")]);
    let mut command = test.command(env!("CARGO_BIN_EXE_runner"));
    command.args(["chat", &test.workflow, "--reply", "one", "--reply", "two"]);
    command.stdout(std::fs::File::create("/dev/full").unwrap());
    test.finish(command.spawn().unwrap()).exit(1).stderr_has("cannot write to stdout").calls(1);
}

#[test]
fn masking_leaves_words_alone_and_names_what_it_changes() {
    let test = showing("{{ inputs.rows }}")
        .file(".env", "DB_PASSWORD=postgres\nSORT_KEY=created_at\nSHOP_TOKEN=tok-4f9a1c77\n");
    let words = "postgres:16 by created_at";
    test.run_with(&["--input", &format!("rows={words}")]).stdout_has(words).never_shows("warning");
    let found = warnings(&test, &["--input", "rows=tok-4f9a1c77, tok-4f9a1c77"]);
    assert!(matches!(&found[..], [only] if only.contains("SHOP_TOKEN")), "{found:?}");

    let read = with_tool(json!({"read_file": {"path": "log"}})).file("log", "tok-4f9a1c77");
    assert!(warnings(&read.env("SHOP_TOKEN", "tok-4f9a1c77"), &[])[0].contains("SHOP_TOKEN"));
}

#[test]
fn a_short_secret_in_use_is_masked() {
    let test =
        Test::new(ONE_AGENT).env("OPENAI_API_KEY", "hunter2").replies([text("Try hunter2.")]);
    test.run().exit(0).never_shows("hunter2");
    assert!(!test.read(JOURNAL).contains("hunter2"));
}

#[test]
fn a_weak_secret_in_use_is_warned_of_when_it_comes_back() {
    let test = Test::new(ONE_AGENT).env("OPENAI_API_KEY", "swordfish");
    assert!(warnings(test.then([text("Tuna.")]), &[]).is_empty());
    let found = warnings(test.then([text("Try swordfish.")]), &[]);
    assert!(found[0].contains("OPENAI_API_KEY") && found[0].contains("not masked"), "{found:?}");
}

#[test]
#[cfg(unix)]
fn a_path_may_start_at_home_and_still_cannot_leave_its_root() {
    for tool in [
        json!({"read_file": {"root": "~/notes", "path": "a.txt"}}),
        json!({"read_file": {"root": "$HOME", "path": "~/notes/a.txt"}}),
        json!({"command": {"argv": ["cat", "a.txt"], "cwd": "~/notes"}}),
    ] {
        let test = with_tool(tool);
        test.run().exit(0).stdout("at home\n");
        assert!(!test.read(JOURNAL).contains("home/notes"));
    }
    let test =
        with_tool(json!({"write_file": {"root": "out", "path": "~/notes/a.txt", "content": "x"}}));
    test.run().exit(1).stderr_has("leads outside");
    assert_eq!(test.read("home/notes/a.txt"), "at home");

    let test = with_tool(json!({"write_file": {"root": "$OUT/new", "path": "a", "content": "x"}}));
    test.run().exit(1).stderr_has("only a shell expands");
    assert!(!test.path("$OUT").exists());

    let test = showing("{{ inputs.rows }}").file("home/a.txt", "mine");
    let home = test.path("home");
    test.env("HOME", home.to_str().unwrap())
        .run_with(&["--input", "rows=@~/a.txt"])
        .stdout("mine\n");
}

#[test]
fn a_long_id_in_json_keeps_its_digits_and_a_key_has_one_value() {
    let yaml = "inputs: {x: {type: string}}\ntools: {t: {template: '{{ inputs.x | from_jsonl }}'}}
flow: {steps: [{tool: t}]}";
    let test = Test::new(yaml);
    let rows = test.run_with(&["--input", r#"x={"id": 89014103211118510721, "n": 2.50}"#]).exit(0);
    assert_eq!(rows.json(), json!([{"id": "89014103211118510721", "n": 2.5}]));
    test.run_with(&["--input", r#"x={"a": 1, "a": 2}"#])
        .exit(2)
        .stderr_has("the key `a` two values");
}
