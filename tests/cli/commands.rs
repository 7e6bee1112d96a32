//! The `command` tool, and what every child process has in common.

use crate::support::*;

const LEAVES_A_GRANDCHILD: &str =
    "argv: [sh, -c, 'sleep 600 & echo $! > pid.new; mv pid.new pid; wait']";

fn tool(command: &str, rest: &str) -> Test {
    Test::new(&format!(
        "task: Work.\nagents: {{A: {{grounding: warn, tools: [t]}}}}\nflow: {{agent: A}}\n\
         tools:\n  t:\n    parameters: {{properties: {{a: {{}}, b: {{}}}}}}\n    command: {{{command}}}\n    {rest}"
    ))
}

fn result(test: &Test, arguments: Value, flags: &[&str]) -> String {
    test.then([call("t", arguments), text("done")]).run_with(flags).only_result()
}

#[track_caller]
fn assert_grandchild_ends(test: &Test) {
    let state = || {
        test.command("ps")
            .args(["-o", "stat=", "-p", test.read("pid").trim()])
            .output()
            .unwrap()
            .stdout
    };
    wait_until("the grandchild has ended", || matches!(state().trim_ascii(), [] | [b'Z', ..]));
}

#[test]
fn arguments_stay_text_a_list_is_spliced_and_a_null_left_out() {
    let test = tool(r#"argv: [printf, "<%s>", "{{ args.a }}", "{{ args.b }}"]"#, "");
    assert_eq!(
        result(&test, json!({"a": ["$(touch x); *", "${HOME} {{ 1 }}"]}), &[]),
        "<$(touch x); *><${HOME} {{ 1 }}>"
    );
}

#[test]
fn stdin_cwd_and_exit_codes_are_honoured() {
    let test = tool(r#"argv: [sh, -c, "cat - here; exit 3"], stdin: "{{ args.a }}", cwd: sub, ok_exit_codes: [3]"#, "").file("sub/here", "!");
    assert_eq!(result(&test, json!({"a": "東京"}), &[]), "東京!");
}

#[test]
fn a_failure_goes_to_the_model_and_the_run_goes_on() {
    for (command, told) in [
        ("argv: [sh, -c, 'echo oops >&2; exit 2']", "exit status: 2\nstderr: oops"),
        ("argv: [sh, -c, 'kill -9 $$']", "signal: 9"),
        ("argv: [no-such-program]", "cannot start `no-such-program`"),
        (r"argv: [printf, 'a\377b']", "not UTF-8"),
        ("argv: [echo], cwd: nowhere", "no folder `nowhere`"),
    ] {
        let result = result(&tool(command, ""), json!({}), &[]);
        assert!(result.starts_with("Error: ") && result.contains(told), "{result}");
    }
}

#[test]
fn long_output_keeps_its_head_and_tail_and_fails_a_step() {
    let test = tool("argv: [seq, 100000]", "");
    let result = result(&test, json!({}), &["--set", "limits.max_tool_output=100"]);
    assert!(
        result.starts_with("1\n2\n")
            && result.contains("[…]")
            && result.ends_with("\n100000\n")
            && result.len() <= 100,
        "{result}"
    );
    test.run_with(&["--set", "flow={steps: [{tool: t}]}"])
        .exit(1)
        .stderr_has("longer than max_tool_output");
}

#[test]
fn a_secret_reaches_a_command_only_through_env_and_comes_back_masked() {
    let test = tool(
        r#"argv: [sh, -c, 'echo "[$MY_TOKEN] [$GIVEN] [$DATA] $PLAIN"'], env: {GIVEN: "${MY_TOKEN}", DATA: "{{ args.a }}"}"#,
        "",
    );
    let test = test.env("MY_TOKEN", "tok-0123456789").env("PLAIN", "plain");
    assert_eq!(result(&test, json!({"a": "x"}), &[]), "[] [${MY_TOKEN}] [x] plain\n");
    assert!(!test.read(JOURNAL).contains("tok-0123456789"));
    test.edit(
        "team.yaml",
        r#"echo "[$MY_TOKEN] [$GIVEN] [$DATA] $PLAIN""#,
        r#"echo "$DATA" > seen"#,
    );
    result(&test, json!({"a": "${MY_TOKEN}"}), &[]);
    assert_eq!(test.read("seen"), "${MY_TOKEN}\n");
}

#[test]
fn approval_shows_what_will_run_and_only_a_yes_runs_it() {
    let test = tool(r#"argv: [touch, "{{ args.a }}"]"#, "approval: ask");
    test.then([call("t", json!({"a": "a b"}))])
        .run()
        .exit(6)
        .stderr_has(r#"t: run ["touch","a b"]"#);
    assert!(
        result(&test, json!({"a": "no"}), &["--reply", "not that file"])
            .contains("refused it. not that file")
    );
    result(&test, json!({"a": "typed"}), &["--reply", "y"]);
    result(&test, json!({"a": "flag"}), &["--yes"]);
    assert_eq!(
        ["a b", "no", "typed", "flag"].map(|name| test.path(name).exists()),
        [false, false, true, true]
    );
}

#[test]
fn a_timeout_leaves_no_process_behind() {
    let test = tool(LEAVES_A_GRANDCHILD, "timeout: 2s");
    assert!(result(&test, json!({}), &[]).contains("did not finish within 2s"));
    assert_grandchild_ends(&test);
}

#[test]
fn a_command_that_ends_takes_its_background_work_along() {
    let test = tool("argv: [sh, -c, 'sleep 600 & echo $! > pid; echo started']", "");
    assert_eq!(result(&test, json!({}), &[]), "started\n");
    assert_grandchild_ends(&test);
}

#[test]
fn a_signal_leaves_no_process_behind() {
    let silent_server = "task: Work.\nagents: {A: {tools: [m]}}\nflow: {agent: A}\n\
        mcp_servers: {m: {command: sh, args: [-c, 'sleep 600 & echo $! > pid.new; mv pid.new pid; wait']}}";
    for name in ["INT", "TERM"] {
        for test in [
            tool(LEAVES_A_GRANDCHILD, "").replies([call("t", json!({}))]),
            Test::new(silent_server),
        ] {
            let child = test.spawn(&["team.yaml"]);
            wait_until("the child runs", || test.path("pid").exists());
            signal(&child, name);
            test.finish(child).exit(130).stderr_has("runner resume");
            assert_grandchild_ends(&test);
        }
    }
}

#[test]
fn an_mcp_server_that_cannot_start_is_named_with_its_stderr() {
    Test::new("task: Work.\nagents: {A: {tools: [m]}}\nflow: {agent: A}\nmcp_servers: {m: {command: sh, args: [-c, 'echo no licence >&2']}}")
        .run().exit(1).calls(0).stderr_has("the MCP server `m` did not start").stderr_has("stderr: no licence");
}

#[test]
fn a_command_that_may_have_run_is_not_repeated_unasked() {
    let test = tool("argv: [sh, -c, 'echo ran >> log']", "");
    result(&test, json!({}), &[]);
    let whole = test.read(JOURNAL);
    let killed = &whole[..whole.find(r#"{"effect":{"id":"t/call#1""#).unwrap()];

    test.write(JOURNAL, killed);
    test.runner(&["resume", JOURNAL]).exit(6).stderr_has("may have taken effect");
    test.then([text("done")])
        .runner(&["resume", JOURNAL, "--reply", "no"])
        .exit(3)
        .sent(0, "chose not to repeat");
    assert_eq!(test.read("log"), "ran\n");

    test.write(JOURNAL, killed);
    test.then([text("done")]).runner(&["resume", JOURNAL, "--reply", "y"]).exit(0);
    test.runner(&["test", JOURNAL]).exit(0);
    assert_eq!(test.read("log"), "ran\nran\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_descendant_in_a_group_or_session_of_its_own_ends_too() {
    for wrapper in ["timeout 600", "setsid"] {
        let test =
            tool(&LEAVES_A_GRANDCHILD.replace("sleep", &format!("{wrapper} sleep")), "timeout: 2s");
        assert!(result(&test, json!({}), &[]).contains("did not finish"));
        assert_grandchild_ends(&test);
    }
}

#[test]
fn a_step_is_not_started_once_the_time_is_spent() {
    let test = tool("argv: [touch, late]", "").replies([silence()]);
    test.run_with(&[
        "--set",
        "limits.timeout=1s",
        "--set",
        "agents.A.tools=",
        "--set",
        "flow={steps: [{agent: A}, {tool: t}]}",
    ])
    .exit(3);
    assert!(!test.path("late").exists());
}

#[test]
fn recording_again_keeps_a_refusal() {
    let test = tool(r#"argv: [touch, "{{ args.a }}"]"#, "approval: ask");
    let both = || calls(&[("t", json!({"a": "refused"})), ("t", json!({"a": "allowed"}))]);
    test.then([both()]).run_with(&["--reply", "no"]).exit(6);
    test.then([text("done")]).runner(&["resume", JOURNAL, "--yes"]).exit(0);
    test.then([both(), text("done")]).runner(&["test", "--live", JOURNAL]).exit(0);
    assert!(!test.path("refused").exists());
}

#[test]
fn a_step_whose_end_nobody_saw_is_not_repeated_unasked() {
    for (ending, is_in_doubt) in [("sleep 600", true), ("kill -9 $$", true), ("exit 1", false)] {
        let script = format!("echo ran >> log; [ -e go ] || {ending}");
        let test = Test::new(&format!(
            "tools: {{t: {{timeout: 2s, command: {{argv: [sh, -c, '{script}']}}}}}}\nflow: {{steps: [{{tool: t}}]}}"
        ));
        test.run().exit(1);
        test.write("go", "");
        if is_in_doubt {
            test.runner(&["resume", JOURNAL, "--reply", "no"]).exit(1);
            test.runner(&["resume", JOURNAL]).exit(6).stderr_has("may have taken effect");
            test.runner(&["test", JOURNAL]).exit(0);
            assert_eq!(test.read("log"), "ran\n");
        }
        let answer: &[&str] = if is_in_doubt { &["--yes"] } else { &[] };
        test.runner(&[&["resume", JOURNAL], answer].concat()).exit(0);
        assert_eq!(test.read("log"), "ran\nran\n");
    }
}

#[test]
fn a_command_reads_and_writes_in_its_encoding() {
    let yaml = |encoding: &str, input: &str| {
        format!(
            "tools: {{t: {{command: {{argv: [tee, seen], stdin: \"{input}\", encoding: {encoding}}}}}}}\nflow: {{steps: [{{tool: t}}]}}"
        )
    };
    for (encoding, input, bytes) in [
        ("shift_jis", "東京", &b"\x93\x8c\x8b\x9e"[..]),
        ("CP932", "東京", b"\x93\x8c\x8b\x9e"),
        ("850", "café", b"caf\x82"),
        ("utf-16le", "é", b"\xe9\0"),
    ] {
        let test = Test::new(&yaml(encoding, input));
        test.run().exit(0).stdout(&format!("{input}\n"));
        assert_eq!(std::fs::read(test.path("seen")).unwrap(), bytes, "{encoding}");
    }
    Test::new(&yaml("utf-8", r"a\r\nb\rc")).run().exit(0).stdout("a\nb\rc\n");
    Test::new(&yaml("cp437", "東京")).run().exit(1).stderr_has("a character that cp437 lacks");
    Test::new(&yaml("ansi", "x")).run().exit(2).stderr_has("`ansi` is no encoding");
}

#[test]
fn a_models_text_is_never_an_option() {
    for argv in ["'{{ args.a }}'", "\"{{ ['-r', args.a] }}\"", "-m, '{{ args.a }}'"] {
        let test = tool(&format!("argv: [sort, {argv}]"), "").file("f", "x\n");
        assert!(result(&test, json!({"a": "-omade"}), &[]).contains("take it for an option"));
        assert!(!test.path("made").exists());
        assert_eq!(result(&test, json!({"a": "f"}), &[]).trim(), "x");
    }
    let test = tool(r#"argv: [grep, "{{ '-i' if args.b else none }}", -e, "{{ args.a }}", f]"#, "");
    test.write("f", "-X\n");
    assert_eq!(result(&test, json!({"a": "-x", "b": true}), &[]).trim(), "-X");
}

#[test]
fn a_step_passes_its_authors_option_and_not_a_models() {
    let yaml = r#"
task: Work.
tools: {t: {parameters: {properties: {a: {}, b: {}}}, command: {argv: [sort, "{{ args.a }}", "{{ args.b }}"]}}}
agents: {A: {}}
flow: {steps: [{id: pick, agent: A}, {tool: t, args: {a: -r, b: "{{ steps.pick.answer }}"}}]}
"#;
    let test = Test::new(yaml).file("f", "1\n2\n");
    test.then([text("f")]).run().exit(0).stdout("2\n1\n");
    test.then([text("-omade")]).run().exit(1).stderr_has("take it for an option");
}

#[test]
fn a_models_text_in_the_script_of_an_included_workflow_is_a_mistake() {
    let inner = "inputs: {name: {type: string}}
tools: {t: {command: {argv: [sh, -c, 'echo {{ inputs.name }}']}}}
flow: {steps: [{tool: t}]}";
    let outer = "task: Go.\ntools: {w: {workflow: inner.yaml}}\nagents: {A: {tools: [w]}}\nflow: {agent: A}";
    let test = Test::new(outer).file("inner.yaml", inner);
    test.run()
        .exit(2)
        .requests(0)
        .stderr_has("a model's text in `inputs.name` would be run as code");
    test.runner(&["inner.yaml", "--input", "name=Ann"]).exit(0).stdout("Ann\n");
}

#[test]
fn a_failure_that_an_older_journal_does_not_explain_may_have_acted() {
    let test = Test::new("tools: {t: {command: {argv: ['false']}}}\nflow: {steps: [{tool: t}]}");
    test.run().exit(1);
    test.runner(&["resume", JOURNAL]).exit(1);
    test.edit(JOURNAL, r#""error":{"kind":"unknown","may_have_acted":false},"#, "");
    test.runner(&["resume", JOURNAL]).exit(6).stderr_has("may have taken effect");
}
