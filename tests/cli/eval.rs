//! `runner eval`.

use crate::support::*;

const CASES: &str = r#"
- {name: 東京, task: "Say {{ east }}", inputs: {n: 2}, expect: "{{ 'east' in answer and usage.model_calls == 1 }}"}
- {name: west, task: Say west, inputs: {n: 3}, expect: ["{{ exit_code == 0 }}", "{{ 'north' in answer }}"]}
"#;

fn echoing() -> Test {
    let yaml = "inputs: {n: {type: integer}}\nagents: {A: {instructions: '{{ inputs.n + 1 }}'}}\nflow: {agent: A}";
    Test::new(yaml).file("cases.yaml", CASES).model(|request| text(&request.text()))
}

#[test]
fn the_pass_rate_decides_and_each_failure_names_its_journal() {
    let test = Test::new(ONE_AGENT);
    let replies = || [text("hi"), error(401, "no"), text("hi"), text("hi")];
    let ran = test
        .then(replies())
        .runner(&["eval", "team.yaml", "--runs", "4"])
        .exit(1)
        .stdout_has("3/4   75%        30-95%         1      0")
        .stderr_has("FAILED team, run 2");
    let journal = ran.stderr.split("journal: ").nth(1).unwrap().trim();
    test.runner(&["team.yaml", "--replay", journal]).exit(4);
    test.then(replies())
        .runner(&["eval", "team.yaml", "--runs", "4", "--min-pass", "0.75"])
        .exit(0);
}

#[test]
fn cases_bring_their_own_task_inputs_and_expectations() {
    let test = echoing();
    for saved in resaved(CASES) {
        test.write("cases.yaml", saved);
        let arguments = [
            "eval",
            "team.yaml",
            "--cases",
            "cases.yaml",
            "--runs",
            "2",
            "--jobs",
            "3",
            "--json",
            "--junit",
            "junit.xml",
        ];
        let ran = test
            .runner(&arguments)
            .exit(1)
            .calls(4)
            .stderr_has("`'north' in answer` does not hold");
        assert!(ran.chats.iter().any(|request| request.text() == "3\nSay {{ east }}"));
        let summary = ran.json();
        assert_eq!(
            [&summary["pass_rate"], &summary["cases"][0]["passed"], &summary["cases"][1]["passed"]],
            [&json!(0.5), &json!(2), &json!(0)]
        );
        assert!(test.read("junit.xml").contains("tests=\"4\""));
    }
}

#[test]
fn a_wrong_case_is_found_before_any_call() {
    for (from, to, message) in [
        ("{n: 3}", "{n: x}", "in the case `west`"),
        ("exit_code", "exit_cod", "cases.yaml:3"),
        ("task: Say west", "tsak: x", "`task`"),
    ] {
        let test = echoing();
        test.edit("cases.yaml", from, to);
        test.runner(&["eval", "team.yaml", "--cases", "cases.yaml"])
            .exit(2)
            .requests(0)
            .stderr_has(message);
    }
}
