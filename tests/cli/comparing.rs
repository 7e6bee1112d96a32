//! `runner eval` with `--vary` and `--baseline`, and what it keeps when it is interrupted.

use crate::support::*;

const TEAM: &str = r#"
models: {default: {model: large, base_url: "${OPENAI_BASE_URL}"}}
inputs: {n: {type: integer, default: 1}}
agents: {A: {instructions: "{{ inputs.n + 1 }}"}}
flow: {steps: [{id: sum, agent: A}]}
"#;
const CASES: &str = r#"
- {name: easy, task: easy, expect: "{{ steps.sum.answer == 'right' and calls == [] }}"}
- {name: hard, task: hard, expect: "{{ answer == 'right' }}"}
"#;

fn team() -> Test {
    Test::new(TEAM).file("cases.yaml", CASES).model(|request| {
        match (request.body["model"].as_str().unwrap(), request.last()) {
            ("small", "hard") => text("a guess"),
            ("tiny", "hard") => error(401, "no"),
            _ => text("right"),
        }
    })
}

fn eval(test: &Test, arguments: &[&str]) -> Ran {
    test.runner(&[&["eval", "team.yaml", "--cases", "cases.yaml"], arguments].concat())
}

#[test]
fn variants_stand_side_by_side_as_passed_declined_or_wrong() {
    let ran = eval(&team(), &["--runs", "2", "--vary", "models.default.model=tiny,small,large"])
        .exit(1)
        .stdout_has("models.default.model  passed  rate  95% interval  declined  wrong")
        .stdout_has("tiny                     2/4   50%        15-85%         2      0")
        .stdout_has("small                    2/4   50%        15-85%         0      2")
        .stdout_has("large                    4/4  100%       51-100%         0      0")
        .stdout_has("case  tiny  small         large\neasy  2/2   2/2           2/2\nhard  0/2   0/2, 2 wrong  2/2\n")
        .stderr_has("FAILED hard with models.default.model=small, run 1")
        .stderr_has("answer: a guess");
    let swaps = ran.chats.windows(2).filter(|pair| pair[0].body["model"] != pair[1].body["model"]);
    assert_eq!(swaps.count(), 2);
}

#[test]
fn repeated_flags_make_a_matrix() {
    let vary = [
        "--vary",
        "models.default.model=small,large",
        "--vary",
        "agents.A.instructions={text: 'a, b'},c",
    ];
    let ran = eval(&team(), &[&vary[..], &["--runs", "1", "--json", "--min-pass", "0.5"]].concat());
    let summary = ran.exit(0).calls(8).sent(0, "a, b").json();
    let second = &summary["variants"][1];
    assert_eq!(
        second["set"],
        json!({"models.default.model": "small", "agents.A.instructions": "c"})
    );
    assert_eq!([&second["passed"], &second["declined"], &second["wrong"]], [1, 0, 1]);
    assert_eq!(second["cases"][1]["failures"][0]["answer"], "a guess");
}

#[test]
fn a_mistake_is_found_before_any_call() {
    let test = team().file("empty.json", "").file("other.json", r#"{"cases": []}"#);
    for (flag, value, message) in [
        ("--vary", "agents.A.temprature=0,1", "`temperature`"),
        ("--vary", "agents.B.instructions=a,b", "nothing uses it"),
        ("--vary", "agents.A.grounding=off,chek", "chek"),
        ("--vary", "agents.A.grounding", "path.to.key=A,B"),
        ("--vary", "name=a,a", "listed twice"),
        ("--vary", "task=a,b", "no effect"),
        ("--set", "flow.steps.0.id=total", "unknown step `sum`"),
        ("--baseline", "empty.json", "not what `runner eval --json` prints"),
        ("--baseline", "other.json", "no case of the same name"),
    ] {
        eval(&test, &[flag, value]).exit(2).requests(0).stderr_has(message);
    }
}

#[test]
fn a_variation_that_no_run_would_notice_is_refused() {
    let test = team();
    test.edit(
        "team.yaml",
        "models: {",
        "models: {big: {model: large, base_url: '${OPENAI_BASE_URL}'}, ",
    );
    test.edit("team.yaml", "agents: {", "agents: {Idle: {model: big}, ");
    let (model, whole) = ("models.big.model=a,b", "agents.A={instructions: y},{instructions: z}");
    for (flags, message) in [
        (&["--vary", model][..], "does not use `big`"),
        (&["--vary", "agents.Idle.instructions=a,b"], "does not use `Idle`"),
        (&["--vary", "agents.A.instructions=a,b", "--vary", whole], "would overwrite"),
        (&["--set", "agents.A.instructions=a", "--vary", whole], "would overwrite"),
    ] {
        eval(&test, flags).exit(2).requests(0).stderr_has(message);
    }
    for flags in [
        &["--set", "models.big.model=a"][..],
        &["--vary", "agents.A.model=default,big", "--vary", model],
        &["--vary", whole, "--vary", "agents.A.temperature=0,1"],
    ] {
        eval(&test, &[flags, &["--runs", "1"]].concat()).exit(0);
    }
}

#[test]
fn only_a_drop_that_chance_does_not_explain_fails_against_a_baseline() {
    let test = team();
    test.write("base.json", eval(&test, &["--runs", "4", "--json"]).exit(0).stdout);
    let against = ["--runs", "4", "--baseline", "base.json"];
    eval(&test, &against).exit(0).stdout_has("8/8 passed then, 8/8 now; no drop");
    eval(test.then([text("a slip")]), &against).exit(0).stdout_has("7/8 now; chance may explain");
    let vary = [&against[..], &["--vary", "models.default.model=small,large", "--json"]].concat();
    let ran = eval(&test, &vary).exit(1);
    let dropped = [0, 1].map(|variant| ran.json()["baseline"][variant]["dropped"].clone());
    assert_eq!(dropped, [true, false]);

    test.write("base.json", ran.stdout);
    eval(&test, &vary).exit(0);
    eval(&test, &against).exit(2).requests(0).stderr_has("other variants");
}

#[test]
fn cases_may_be_a_table_whose_cells_are_data() {
    let table = "name,task,n,expect\nfirst,\"{{ a }}, b\",41,{{ inputs.n == 41 }}\n,@team.yaml,,\n";
    let (test, command) = (team(), ["eval", "team.yaml", "--cases", "cases.csv", "--runs", "1"]);
    for saved in resaved(table) {
        test.write("cases.csv", saved);
        test.runner(&command)
            .exit(0)
            .sent(0, "42\n{{ a }}, b")
            .sent(1, "2\n@team.yaml")
            .stdout_has("case 2");
    }
    for (from, to, message) in [
        ("task,n", "task,m", "unknown input `m`"),
        (",41,", ",x,", "the input `n`"),
        ("inputs.n", "input.n", "cases.csv:2"),
    ] {
        test.write("cases.csv", table.replace(from, to));
        test.runner(&command).exit(2).requests(0).stderr_has(message);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_eval_keeps_the_runs_that_had_ended() {
    let test = Test::new(ONE_AGENT).replies([text("hi"), error(401, "no"), silence()]);
    let child = test.spawn(&["eval", "team.yaml", "--runs", "9", "--json", "--junit", "junit.xml"]);
    wait_until("the third run is under way", || test.server.chats_so_far() == 3);
    signal(&child, "INT");
    let summary = test.finish(child).exit(130).json();
    assert_eq!([&summary["runs"], &summary["passed"], &summary["exit_code"]], [2, 1, 130]);
    assert!(test.read("junit.xml").contains("tests=\"2\""));
}
