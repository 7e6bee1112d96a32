//! `each`, `parallel` and the filters that feed them.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use crate::support::*;

pub const EACH: &str = r#"
inputs: {n: {type: integer, default: 6}}
state: {seen: {type: array, default: []}}
context: {keep: {add: {instructions: "Seen {{ state.seen }}"}, after: [{append: {seen: "{{ reply }}"}}]}}
agents: {A: {context: [keep]}}
flow: {steps: [{id: rows, each: "{{ range(inputs.n) | list }}", jobs: 3, agent: A, task: "{{ item }}"}]}
"#;

pub fn item(request: &Request) -> u64 {
    request.messages()[1]["content"].as_str().unwrap().lines().next().unwrap().parse().unwrap()
}

pub fn echo(request: &Request) -> Response {
    text(&format!("#{}", item(request)))
}

#[test]
fn answers_and_state_merge_in_the_written_order() {
    let test = Test::new(EACH)
        .model(|request| echo(request).after(Duration::from_millis(30 * (6 - item(request)))));
    let ran = test.run_with(&["--json"]).exit(0).sent(5, "Seen []");
    let in_order = json!(["#0", "#1", "#2", "#3", "#4", "#5"]);
    assert_eq!([&ran.json()["answer"], &ran.json()["state"]["seen"]], [&in_order; 2]);
    assert!(test.read(JOURNAL).contains(r#""id":"rows[5]/A/chat#1""#));
}

#[test]
fn exactly_jobs_calls_are_in_flight() {
    let (three, now, most) = (Barrier::new(3), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let test = Test::new(EACH).model(move |request| {
        most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        three.wait();
        now.fetch_sub(1, SeqCst);
        echo(request)
    });
    test.run_with(&["--input", "n=12"]).exit(0).stderr_has("(12/12)");
    assert_eq!(seen.load(SeqCst), 3);
}

#[test]
fn an_item_that_fails_is_null_and_the_others_are_kept() {
    for failure in [
        text(""),
        error(400, "content_filter"),
        error(413, "Request Entity Too Large"),
        message(json!({"content": "cut"}), "length"),
        error(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
    ] {
        let test = Test::new(EACH)
            .model(move |request| if item(request) == 1 { failure.clone() } else { echo(request) });
        let ran = test.run_with(&["--input", "n=3"]).exit(3).stderr_has("warning: rows[1]: ");
        assert_eq!(ran.json(), json!(["#0", null, "#2"]));
    }
}

#[test]
fn after_an_outage_resume_pays_only_for_the_rest_even_with_fewer_jobs() {
    let down = |request: &Request| {
        if item(request) == 1 {
            error(401, "down").after(Duration::from_millis(100))
        } else if item(request) < 8 {
            echo(request)
        } else {
            error(401, "down")
        }
    };
    let test = Test::new(EACH).model(down);
    test.run_with(&["--input", "n=20"]).exit(4).stdout("");
    let done = test.events("branch_ended").len();
    let ran = test
        .model(echo)
        .runner(&["resume", JOURNAL, "--set", "flow.steps.0.jobs=1"])
        .exit(0)
        .calls(20 - done)
        .stderr_has("(20/20)");
    assert_eq!(ran.json(), (0..20).map(|item| format!("#{item}")).collect::<Value>());
}

#[test]
fn a_budget_is_divided_and_the_call_limit_is_for_one_item() {
    let test = Test::new(EACH).model(echo);
    let ran = test
        .run_with(&["--set", "limits.max_model_calls=1", "--set", "limits.max_total_tokens=1200"])
        .exit(0)
        .calls(6);
    assert!(ran.chats.iter().all(|request| request.body["max_tokens"].as_u64().unwrap() < 200));
}

#[test]
fn a_share_that_runs_out_is_called_a_share() {
    let test = Test::new(EACH).model(echo);
    test.run_with(&["--set", "limits.max_total_tokens=300"])
        .exit(3)
        .stderr_has("rows[0]: it used up its share of max_total_tokens")
        .stderr_has("divided equally 6 ways, so its share was only 50 tokens");
    let test = test.model(|_| message(json!({"content": "cut"}), "length"));
    test.run_with(&["--set", "limits.max_total_tokens=6000"])
        .exit(3)
        .stderr_has("only 1000 tokens");
    let test = test.model(|_| silence());
    test.run_with(&["--set", "limits.timeout=600ms"])
        .exit(3)
        .stderr_has("`timeout` is divided equally");
}

#[test]
fn a_template_that_fails_for_one_item_names_it() {
    let yaml = "agents: {A: {}}\nflow: {steps: [{id: rows, each: [{a: x}, {b: x}], agent: A, task: '{{ item.a }}'}]}";
    Test::new(yaml).replies([text("a")]).run().exit(2).stderr_has("in the item rows[1]");
}

#[test]
fn parallel_steps_do_not_interleave_and_later_steps_see_them() {
    let yaml = r#"
task: Judge.
tools: {t: {template: x}}
agents: {A: {instructions: law, tools: [t]}, B: {instructions: cost, tools: [t]}}
flow: {steps: [{parallel: [{id: law, agent: A}, {id: cost, agent: B}]}]}
answer: "{{ steps.law.answer }}, {{ steps.cost.answer }}"
"#;
    let both = Barrier::new(2);
    let test = Test::new(yaml).model(move |request| {
        both.wait();
        if request.last() == "x" {
            text(request.messages()[0]["content"].as_str().unwrap())
        } else {
            call("t", json!({}))
        }
    });
    let ran = test.run().exit(0).stdout("law, cost\n");
    ran.stderr_has("Step law\n  A ← Judge.\n    t {}\n    → x\n  A:\n    law\n  ✓ law");
}

#[test]
fn json_and_json_lines_become_items() {
    let yaml = r#"
inputs: {text: {type: string}}
tools: {double: {parameters: {properties: {n: {type: integer}}}, template: "{{ args.n * 2 }}"}}
flow: {steps: [{each: "{{ inputs.text | from_jsonl }}", tool: double, args: "{{ item }}"}]}
"#;
    let test = Test::new(yaml).file("in.jsonl", "{\"n\": 1}\n\n{\"n\": \"x\"}\n{\"n\": 3}");
    assert_eq!(test.run_with(&["--input", "text=@in.jsonl"]).exit(3).json(), json!([2, null, 6]));
    test.run_with(&["--input", "text={}\n{"]).exit(2).stderr_has("line 2 is not JSON");
    test.edit("team.yaml", "from_jsonl", "from_json");
    assert_eq!(test.run_with(&["--input", r#"text=[{"n": 4}]"#]).exit(0).json(), json!([8]));
}

#[test]
fn a_failed_item_hides_no_verdict_and_a_bad_request_stops_no_batch() {
    let yaml = format!(
        "{EACH}fail_when: \"{{{{ answer | selectattr('p', 'eq', 'high') | list or answer[1].p }}}}\""
    );
    let test = Test::new(&yaml).model(|request| {
        if item(request) == 1 { error(400, "Invalid prompt") } else { value(json!({"p": "high"})) }
    });
    let flags = [
        "--input",
        "n=2",
        "--set",
        "flow.steps.0.jobs=1",
        "--set",
        "agents.A.output_schema={}",
        "--set",
        "models.default.structured_output=no",
    ];
    assert_eq!(test.run_with(&flags).exit(7).json(), json!([{"p": "high"}, null]));
}

#[test]
fn a_skipped_branch_starts_no_server() {
    let yaml = "task: Go.\nmcp_servers: {m: {command: no-such-program}}\nagents: {A: {}, B: {tools: [m]}}\nflow: {steps: [{parallel: [{agent: A}, {when: false, agent: B}]}]}";
    Test::new(yaml).replies([text("a")]).run().exit(0);
}
