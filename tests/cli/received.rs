//! A journal from somebody else is data.

use crate::support::*;

const PRIVATE: &str = "private-7c41-text";
const COMMAND: &str = r#"
task: Hello
tools: {mark: {command: {argv: [touch, "${MARK:-usual}"]}}}
agents: {A: {}}
flow: {steps: [{agent: A}, {tool: mark}]}
"#;

fn refused() -> Response {
    error(401, "no")
}

fn set_in_header(test: &Test, key: &str, value: Value) {
    let journal = test.read(JOURNAL);
    let (header, rest) = journal.split_once('\n').unwrap();
    let mut header: Value = header.parse().unwrap();
    match (&mut header[key], value) {
        (Value::Object(fields), Value::Object(more)) => fields.extend(more),
        (field, value) => *field = value,
    }
    test.write(JOURNAL, format!("{header}\n{rest}"));
}

#[test]
fn a_file_that_only_the_header_names_is_not_read_unasked() {
    let by_variable = ONE_AGENT.replace("Be brief.", "{file: '${PROMPT:-prompt.txt}'}");
    for (key, value) in [
        ("overrides", json!(["agents.A.instructions={file: notes.txt}"])),
        ("overrides", json!(["tools.t.workflow=notes.txt"])),
        ("variables", json!({"PROMPT": "notes.txt"})),
        ("workflow", json!("notes.txt")),
    ] {
        let test = Test::new(&by_variable).file("prompt.txt", "Hi.").file("notes.txt", PRIVATE);
        test.then([text("hi")]).run().exit(0);
        set_in_header(&test, key, value);
        let sent = test.read(JOURNAL);
        for mode in [&[][..], &["--accept"], &["--live"]] {
            test.runner(&[&["test", JOURNAL], mode].concat())
                .exit(6)
                .stdout_has("read notes.txt")
                .never_shows(PRIVATE)
                .requests(0);
        }
        test.runner(&["rerun", JOURNAL]).exit(6).never_shows(PRIVATE).requests(0);
        assert_eq!(test.read(JOURNAL), sent);
        test.runner(&["test", JOURNAL, "--yes"]).stdout_has(PRIVATE);
    }
}

#[test]
fn a_file_whose_text_the_journal_knows_needs_no_question() {
    let test = Test::new(ONE_AGENT).file("other.txt", "Be kind.").replies([text("hi")]);
    test.run_with(&["--set", "agents.A.instructions={file: other.txt}"]).exit(0);
    test.runner(&["test", JOURNAL]).exit(0);
    test.write("other.txt", PRIVATE);
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(6).never_shows(PRIVATE);
}

#[test]
fn a_command_that_only_the_header_names_is_not_run_unasked() {
    for (key, value) in [
        ("overrides", json!(["tools.mark.command.argv.1=theirs"])),
        ("variables", json!({"MARK": "theirs"})),
    ] {
        let test = Test::new(COMMAND).replies([refused()]);
        test.run().exit(4);
        set_in_header(&test, key, value);
        test.runner(&["resume", JOURNAL]).exit(6).stderr_has("theirs").requests(0);
        test.runner(&["resume", JOURNAL, "--reply", "no"]).exit(2).requests(0);
        test.runner(&["test", "--live", JOURNAL]).exit(6).requests(0);
        test.runner(&["rerun", JOURNAL]).exit(6).stderr_has("theirs").requests(0);
        assert!(!test.path("theirs").exists());
        test.then([text("hi")]).runner(&["resume", JOURNAL, "--yes"]).exit(0).stderr_has("theirs");
        assert!(test.path("theirs").exists());
    }
}

#[test]
fn a_variable_that_only_the_header_names_is_not_sent_unasked() {
    let test = Test::new(ONE_AGENT).env("DIARY", PRIVATE).replies([text("hi")]);
    test.run().exit(0);
    for setting in ["agents.A.instructions=${DIARY}", r#"agents.A={instructions: "\x24{DIARY}"}"#] {
        set_in_header(&test, "overrides", json!([setting]));
        test.runner(&["test", "--live", JOURNAL]).exit(6).requests(0).never_shows(PRIVATE);
    }
}

#[test]
fn a_key_goes_to_the_journals_server_only_if_that_is_allowed() {
    let theirs = Test::new(ONE_AGENT).replies([refused()]);
    theirs.run().exit(4);
    let ours =
        Test::new(ONE_AGENT).env("OPENAI_API_KEY", PRIVATE).file(JOURNAL, theirs.read(JOURNAL));
    ours.runner(&["resume", JOURNAL]).exit(6).stderr_has(&theirs.server.url(""));
    let unset = ours
        .command(env!("CARGO_BIN_EXE_runner"))
        .env_remove("OPENAI_BASE_URL")
        .args(["rerun", JOURNAL])
        .spawn();
    ours.finish(unset.unwrap()).exit(6).stderr_has(&theirs.server.url(""));
    assert!(theirs.server.take_requests().is_empty());

    let moved = format!("models.default.base_url={}", ours.server.url("/v1"));
    ours.then([text("hi")]).runner(&["resume", JOURNAL, "--set", &moved]).exit(0).calls(1);
}

#[test]
fn a_journal_under_runs_is_the_users_own() {
    let test = Test::new(COMMAND).replies([refused()]);
    let arguments = ["team.yaml", "--json", "--set", "tools.mark.command.argv.1=mine"];
    let summary = test.runner(&arguments).exit(4).json();
    let journal = summary["journal"].as_str().unwrap();
    if cfg!(unix) {
        test.write(".runner/runs/copied.jsonl", test.read(journal));
        test.runner(&["resume", ".runner/runs/copied.jsonl"]).exit(6);
    }
    test.then([text("hi")]).runner(&["resume", journal]).exit(0);
    assert!(test.path("mine").exists());
}

#[test]
fn a_run_does_not_go_on_in_another_folder_unasked() {
    let test = Test::new(COMMAND).file("other/keep", "").replies([refused()]);
    test.run().exit(4);
    let mut command = test.command(env!("CARGO_BIN_EXE_runner"));
    let child = command.current_dir(test.path("other")).args(["resume", "../run.jsonl"]).spawn();
    test.finish(child.unwrap()).exit(6).stderr_has("the run began in").requests(0);
}
