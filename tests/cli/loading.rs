//! Reading a workflow, its variables and its inputs.

use crate::support::*;

#[test]
fn each_mistake_is_shown_in_place_before_any_call() {
    insta::glob!("../broken", "*.yaml", |path| {
        let test = Test::new(&std::fs::read_to_string(path).unwrap());
        let run = test.run().exit(2).requests(0);
        let check = test.runner(&["check", "team.yaml"]).requests(0);
        assert_eq!(check.stderr.replace("warning:", "error:").trim(), run.stderr.trim());
        assert_eq!(check.code, if path.ends_with("unset-variable.yaml") { 0 } else { 2 });
        insta::assert_snapshot!(run.stderr);
    });
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let yaml = "---\ntask: |\n  ${WHERE}の\n  天気\nagents: {A: {instructions: {file: 指示 1.j2}}}\nflow: {agent: A}\n---\n";
    let files = [yaml, "一行目\n{{ 1 + 1 }}行目\n", "# 設定\nWHERE=C:\\東京$x\n"].map(resaved);
    for variant in 0..3 {
        let test = Test::new("").replies([text("晴れ")]);
        ["team.yaml", "指示 1.j2", ".env"]
            .iter()
            .zip(&files)
            .for_each(|(name, saved)| test.write(name, &saved[variant]));
        assert_eq!(test.run().exit(0).chats[0].text(), "一行目\n2行目\nC:\\東京$xの\n天気");
    }
}

#[test]
fn another_encoding_is_asked_to_be_utf_8() {
    Test::new("")
        .file("team.yaml", b"task: \x93\x8c\x8b\x9e")
        .run()
        .exit(2)
        .stderr_has("save it as UTF-8");
}

#[test]
fn variables_take_their_keys_type_and_stay_data() {
    let yaml = "task: '{{ 1 }} ${A} ${B:-${C:-c}} $${D}'\nagents: {A: {temperature: '${T}', seed: '${SEED:-}'}}\nflow: {agent: A}";
    let test = Test::new(yaml)
        .file(".env", "A=from file\nT=0.5")
        .env("A", "{{ 7 * 7 }}: [${T}")
        .env("B", "")
        .replies([text("hi")]);
    let request = &test.run().exit(0).chats[0];
    assert_eq!(
        (request.last(), &request.body["temperature"], request.body.get("seed")),
        ("1 {{ 7 * 7 }}: [${T} c ${D}", &json!(0.5), None)
    );
}

#[test]
fn a_task_can_be_piped_and_inputs_are_typed() {
    let yaml = "inputs: {n: {type: integer}, s: {type: string, default: x}}\nagents: {A: {instructions: '{{ [inputs.n, inputs.s] }}'}}\nflow: {agent: A}";
    let test = Test::new(yaml).file("s.txt", "42").replies([text("hi")]);
    test.piping(
        "{{ piped }}\n",
        &["team.yaml", "--task", "-", "--input", "n=2", "--input", "s=@s.txt"],
    )
    .exit(0)
    .sent(0, "[2,\"42\"]\n{{ piped }}");
    for (arguments, message) in [
        (&["go"][..], "the input `n` is required"),
        (&["go", "--input", "n=two"], "the input `n` takes \"integer\""),
        (&["go", "--input", "nn=2"], "did you mean `n`?"),
        (&["--input", "n=2"], "there is no task"),
        (&["go", "--set", "limits.max_round=1"], "did you mean `max_rounds`?"),
    ] {
        test.run_with(arguments).exit(2).requests(0).stderr_has(message);
    }
}

#[test]
fn json_is_printed_on_failure_too() {
    for arguments in [&["gone.yaml", "--json"][..], &["team.yaml", "--json", "--no-such-flag"]] {
        let summary = Test::new(ONE_AGENT).runner(arguments).exit(2).json();
        assert_eq!(
            [&summary["status"], &summary["exit_code"], &summary["answer"]],
            [&json!("invalid"), &json!(2), &Value::Null]
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let aliases: String = (1..9)
        .map(|n| format!("x-{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let doubling = |start: &str, step: &str| {
        format!(
            "answer: \"{{% set ns = namespace(it={start}) %}}{{% for _ in range(99) %}}{{% set ns.it = {step} %}}{{% endfor %}}\""
        )
    };
    for (yaml, limit) in [
        (format!("x-0: &a0 [1]\n{aliases}"), "1,000,000"),
        (format!("x-deep: {}{}", "[".repeat(101), "]".repeat(101)), "limit of 100"),
        (doubling("'x'", "ns.it ~ ns.it"), "32 MiB"),
        (doubling("[1]", "ns.it + ns.it"), "32 MiB"),
        (doubling("'x'", "[ns.it, ns.it] | join"), "32 MiB"),
        (format!("# {}", "x".repeat(4 << 20)), "4 MiB"),
        ("answer: \"{% for _ in range(99) %}{{ 'x' * 999999 }}{% endfor %}\"".into(), "32 MiB"),
    ] {
        Test::new(&format!(
            "tools: {{t: {{template: x}}}}\nflow: {{steps: [{{tool: t}}]}}\n{yaml}"
        ))
        .run()
        .exit(2)
        .stderr_has(limit);
    }
    Test::new(ONE_AGENT)
        .piping(&"x".repeat(33 << 20), &["team.yaml", "-"])
        .exit(2)
        .stderr_has("32 MiB");
}
