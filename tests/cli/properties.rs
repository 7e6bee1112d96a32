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

#[test]
fn a_live_run_its_replay_and_a_resume_from_any_cut_agree() {
    for seed in 0..10 {
        println!("seed {seed}");
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let workflow = json!({
            "state": {"said": {"type": "array", "default": []}},
            "context": {"keep": {"after": [{"append": {"said": "{{ reply }}"}}]}},
            "tools": {"t": {"template": "tool"}},
            "agents": {"A": {"tools": ["t"], "context": ["keep"]}, "B": {}},
            "flow": {"steps": [random_step(rng, 2, &mut 0), random_step(rng, 1, &mut 100)]},
            "answer": "{{ [answer, state.said] }}",
            "limits": {"max_rounds": 2, "max_tool_rounds": 2, "max_total_tokens": 20_000},
        });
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
