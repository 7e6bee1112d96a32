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
        let in_own_words = std::io::Error::from_raw_os_error(2).to_string();
        let stderr = run.stderr.replace(&in_own_words, "No such file or directory (os error 2)");
        insta::assert_snapshot!(stderr);
    });
}

#[test]
fn check_warns_of_what_looks_unintended() {
    insta::glob!("../broken/warnings", "*.yaml", |path| {
        let test = Test::new(&std::fs::read_to_string(path).unwrap());
        insta::assert_snapshot!(test.runner(&["check", "team.yaml"]).exit(0).requests(0).stderr);
    });
}

#[test]
fn names_in_their_place_or_tested_for_draw_no_warning() {
    let yaml = r#"
task: Sort the mail.
state: {seen: {type: array, default: []}}
tools:
  stamp: {template: "{{ item }} in pass {{ iteration }}"}
  file: {template: filed}
context:
  batch: {when: "{{ item }}", add: {instructions: "It is {{ item }}."}}
  chosen: {add: {tools: "{{ ['file'] }}"}, after: {tool: file, append: {seen: 1}}}
agents:
  Sorter: {instructions: "Sort {{ item.name }}.", tools: [stamp]}
  Both: {instructions: "{% if item %}About {{ item }}.{% endif %}", context: [batch, chosen]}
  Member: {expect: "{{ round > 0 }}"}
flow:
  steps:
    - {id: first, agent: Both}
    - loop:
        until: "{{ steps.review.answer and iteration > 1 }}"
        steps:
          - {each: [a], when: "{{ index < 9 }}", agent: Sorter, task: "{{ steps.review.answer }}"}
          - {id: review, each: [a], agent: Both, task: "{{ steps.first.answer }}"}
    - magentic: {manager: Member, participants: [Member], prompts: {repair: "{{ round }}"}}
answer: "{{ steps.review.answer }}"
"#;
    Test::new(yaml).runner(&["check", "team.yaml"]).exit(0).never_shows("warning");
}

#[test]
fn a_number_that_becomes_text_keeps_its_digits() {
    let long = ["18446744073709551616".to_owned(), "9".repeat(50)];
    for number in
        ["3.10", "1e3", "0x10", "0o17", "007", "+1", "-0", "5.", ".inf", &long[0], &long[1]]
    {
        let test = Test::new("").replies([text("ok")]).route("/look", raw(200, "found"));
        let url = test.server.url("/look");
        test.write("team.yaml", format!("
models: {{default: {{model: &number {number}}}}}
tools:
  look: {{http: {{url: '{url}', query: {{v: [*number], {number}: key}}, headers: {{x-v: *number}}}}}}
  find: {{lookup: {{key: 'is {number}', rows: [{{match: [*number], result: matched}}]}}}}
agents: {{A: {{instructions: *number}}}}
flow: {{steps: [{{tool: look}}, {{tool: find}}, {{agent: A, task: *number}}]}}"));
        let ran = test.run().exit(0).never_shows("warning");
        let look = ran.others.iter().find(|request| request.path.starts_with("/look")).unwrap();
        let query = look.path.split_once('?').unwrap().1;
        let query: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).collect();
        assert_eq!(query, [("v".into(), number.into()), (number.into(), "key".into())]);
        assert_eq!(look.headers["x-v"], number);
        let chat = &ran.chats[0];
        assert_eq!(chat.body["model"], number);
        assert_eq!([&chat.messages()[0]["content"], &chat.messages()[1]["content"]], [number; 2]);
    }
}

#[cfg(unix)]
#[test]
fn a_command_gets_a_number_as_it_is_written() {
    let command = "{argv: [sh, -c, 'echo $0 $V $(cat)', 3.10], env: {V: 1e3}, stdin: 0x10}";
    Test::new(&format!("tools: {{t: {{command: {command}}}}}\nflow: {{steps: [{{tool: t}}]}}"))
        .run()
        .exit(0)
        .stdout("3.10 1e3 0x10\n");
}

#[test]
fn a_number_that_keeps_its_type_is_computed_with_and_warned_of() {
    let yaml = "tools: {price: {template: 1.50}}\nlimits: {max_rounds: 0x10}\n\
                flow: {steps: [{tool: price}]}\nanswer: '{{ answer * 3 }}'";
    Test::new(yaml).run().exit(0).stdout("4.5\n").stderr_has("`1.50` is read as the number 1.5");
}

#[cfg(unix)]
#[test]
fn a_path_may_start_at_the_home_folder() {
    let test = Test::new("tools: {t: {workflow: ~/inner.yaml}}\nflow: {steps: [{tool: t}]}")
        .file(
            "home/inner.yaml",
            "tools: {t: {template: {file: ~/a.j2}}}\nflow: {steps: [{tool: t}]}",
        )
        .file("home/a.j2", "from home");
    let home = test.path("home");
    test.env("HOME", home.to_str().unwrap()).run().exit(0).stdout("from home\n");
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
        (
            doubling("'x' * 999999", "[ns.it, ns.it]").replace("endfor %}", "endfor %}{{ ns.it }}"),
            "32 MiB",
        ),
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

#[test]
fn deep_nesting_is_refused_and_brackets_in_prose_are_not() {
    let deep = format!("{}{}", "[\"]\", ".repeat(100_000), "]".repeat(100_000));
    let test = Test::new(&format!("x-deep: {deep}\n{ONE_AGENT}"));
    test.runner(&["check", "team.yaml"]).exit(2).stderr_has("deeper than the limit of 100");

    let prose = format!("x-prose: |\n  {}\ninputs: {{deep: {{}}}}\n{ONE_AGENT}", "[".repeat(5000));
    test.write("team.yaml", prose);
    test.runner(&["check", "team.yaml"]).exit(0);
    let input = |depth| format!("deep={}{}", "[".repeat(depth), "]".repeat(depth));
    test.run_with(&["--input", &input(126)]).exit(2).stderr_has("deeper than the limit of 100");
    test.then([text("hi")]).run_with(&["--input", &input(100)]).exit(0);
}
