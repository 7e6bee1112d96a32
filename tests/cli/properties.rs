//! Seeded properties of whole runs. A failure names its seed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// The same request always gets the same reply, and each time after another delay.
fn erratic(seed: u64, speakers: &'static [&str]) -> impl Fn(&Request) -> Response {
    move |request| {
        let mut hasher = DefaultHasher::new();
        (seed, request.text()).hash(&mut hasher);
        let rng = &mut ChaCha8Rng::seed_from_u64(hasher.finish());
        let reply = match rng.random_range(0..10) {
            0 => text(["", "{", "<think>", "<tool_call>{", "null"].choose(rng).unwrap()),
            1 => message(json!({"content": "cut"}), "length"),
            2..5 => call(
                tokyo::tool(request).unwrap_or("ghost"),
                json!({"city": (["東京", "福岡", ""].choose(rng))}),
            ),
            _ if tokyo::is_ledger(request) => value(ledger_json(
                rng.random_bool(0.2),
                rng.random_bool(0.6),
                speakers.choose(rng).unwrap(),
            )),
            _ => text(&format!("words {}", rng.random::<u8>())),
        };
        reply.after(Duration::from_millis(rand::random_range(0..8)))
    }
}

#[test]
fn the_loop_ends_within_its_limits_whatever_the_model_says() {
    for seed in 0..12 {
        println!("seed {seed}");
        let test = Test::workflow("tokyo.yaml")
            .model(erratic(seed, &["TimeAgent", "WeatherAgent", "LocalGuideAgent", "?"]));
        let most_calls = 5 + 6 * seed as usize;
        // No reply here states the temperatures, so none may be exit 0.
        let ran =
            test.run_with(&["--set", &format!("limits.max_model_calls={most_calls}")]).exit(3);
        assert!(
            ran.chats.len() <= most_calls
                && test.events("round").len() <= 8
                && test.events("replan").len() <= 2
        );
    }
}

fn random_step(rng: &mut ChaCha8Rng, depth: u8, ids: &mut u32) -> Value {
    let mut inner =
        |rng: &mut ChaCha8Rng| (0..2).map(|_| random_step(rng, depth - 1, ids)).collect::<Value>();
    let mut step = match rng.random_range(if depth == 0 { 0..4 } else { 2..8 }) {
        0 => json!({"tool": "t"}),
        1 => json!({"magentic": {"manager": "B", "participants": ["A"]}}),
        2 => json!({"loop": {"agent": "B", "max_iterations": 2}}),
        3 => json!({"agent": "A"}),
        4 => json!({"loop": {"steps": inner(rng), "max_iterations": 2}}),
        5 => json!({"steps": inner(rng)}),
        _ => json!({"parallel": inner(rng)}),
    };
    *ids += 1;
    step["task"] =
        format!("task {ids} {{{{ item | default('') }}}} {{{{ state.said | length }}}}").into();
    if rng.random() {
        step["id"] = format!("s{ids}").into();
    }
    if rng.random() {
        (step["each"], step["jobs"]) = (json!(["x", "y"]), rng.random_range(1..3).into());
    }
    step
}

fn random_workflow(rng: &mut ChaCha8Rng) -> Value {
    json!({
        "state": {"said": {"type": "array", "default": []}},
        "context": {"keep": {"after": [{"append": {"said": "{{ reply }}"}}]}},
        "tools": {"t": {"template": "tool"}},
        "agents": {"A": {"tools": ["t"], "context": ["keep"], "grounding": "warn"}, "B": {"grounding": "warn"}},
        "flow": {"steps": [random_step(rng, 2, &mut 0), random_step(rng, 1, &mut 100)]},
        "answer": "{{ [answer, state.said] }}",
        "limits": {"max_rounds": 2, "max_tool_rounds": 2, "max_total_tokens": 20_000},
    })
}

/// `number` keeps the ids of one edit apart from those of another.
fn edit_at_random(workflow: &mut Value, rng: &mut ChaCha8Rng, number: u32) {
    let steps = workflow["flow"]["steps"].as_array_mut().unwrap();
    let at = rng.random_range(0..steps.len());
    match rng.random_range(0..8) {
        0 => steps.insert(at, random_step(rng, 1, &mut (number * 1000))),
        1 => steps.reverse(),
        2 => steps[at]["id"] = format!("renamed{number}").into(),
        3 => steps[at]["task"] = format!("edit {number} {{{{ item | default('') }}}}").into(),
        4 => steps[at]["each"] = json!(["new", "y", "x"]),
        5 => workflow["agents"]["B"]["instructions"] = format!("Edit {number}.").into(),
        6 => workflow["tools"]["t"]["template"] = format!("tool {number}").into(),
        _ => {
            workflow["limits"]["max_rounds"] = rng.random_range(1..4).into();
            workflow["limits"]["max_total_tokens"] = rng.random_range(8_000..60_000).into();
        }
    }
}

#[test]
fn a_rerun_after_any_edit_answers_as_a_fresh_run_does_and_is_a_test() {
    let (mut paid, mut in_full) = (0, 0);
    for seed in 0..8 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut workflow = random_workflow(rng);
        let test = Test::new(&format!("{workflow:#}")).model(erratic(seed, &["A"]));
        test.runner(&["team.yaml", "--record", "0.jsonl"]);
        for edit in 1..3 {
            println!("seed {seed}, edit {edit}");
            edit_at_random(&mut workflow, rng, edit);
            test.write("team.yaml", format!("{workflow:#}"));
            let (old, new) = (format!("{}.jsonl", edit - 1), format!("{edit}.jsonl"));
            let fresh = test.runner(&["team.yaml"]);
            assert!(matches!(fresh.code, 0 | 3), "{fresh}");
            let rerun = test
                .runner(&["rerun", &old, "--record", &new])
                .exit(fresh.code)
                .stdout(&fresh.stdout);
            test.runner(&["test", &new]).exit(0).requests(0);
            (paid, in_full) = (paid + rerun.chats.len(), in_full + fresh.chats.len());
        }
    }
    assert!(paid < in_full * 3 / 4, "the reruns made {paid} of {in_full} calls");
}

#[test]
fn a_live_run_its_replay_and_a_resume_from_any_cut_agree() {
    for seed in 0..10 {
        println!("seed {seed}");
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let workflow = random_workflow(rng);
        let test = Test::new(&format!("{workflow:#}")).model(erratic(seed, &["A"]));
        let live = test.run();
        assert!(matches!(live.code, 0 | 3), "{live}");
        let whole = test.read(JOURNAL);
        for _ in 0..3 {
            let kept =
                &whole.as_bytes()[..rng.random_range(whole.find('\n').unwrap()..whole.len())];
            test.write(JOURNAL, kept);
            test.runner(&["resume", JOURNAL]).exit(live.code).stdout(&live.stdout);
            assert_eq!(test.events("model_call").len(), live.chats.len());
        }
    }
}
