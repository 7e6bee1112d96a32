//! Batches against a server that fails some items, fails all, or cannot take them at once.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crate::batches::{EACH, echo, item};
use crate::support::*;

fn failing(is_hit: impl Fn(u64) -> bool + Send + Sync + 'static, failure: Response) -> Test {
    let failure = failure.header("Retry-After", "0");
    Test::new(EACH)
        .model(move |request| if is_hit(item(request)) { failure.clone() } else { echo(request) })
}

fn all_but(count: u64, is_lost: impl Fn(u64) -> bool) -> Value {
    (0..count).map(|item| (!is_lost(item)).then(|| format!("#{item}"))).collect()
}

#[test]
fn an_item_that_always_fails_is_null_wherever_it_stands() {
    let is_hit = |item| matches!(item, 0 | 4 | 5 | 8);
    for failure in
        [error(500, "boom"), error(403, "blocked"), error(504, "late"), raw(200, "<html>")]
    {
        for jobs in ["flow.steps.0.jobs=1", "flow.steps.0.jobs=9"] {
            let test = failing(is_hit, failure.clone());
            let ran = test.run_with(&["--input", "n=9", "--set", jobs]).exit(3);
            assert_eq!(ran.stderr_has("warning: rows[8]: ").json(), all_but(9, is_hit));
            assert_eq!(test.runner(&["resume", JOURNAL]).exit(3).json(), all_but(9, is_hit));
        }
    }
}

#[test]
fn scattered_failures_that_come_back_first_are_no_outage() {
    let test = Test::new(EACH).model(|request| match item(request) % 2 {
        0 => echo(request).after(Duration::from_millis(200)),
        _ => error(400, "no"),
    });
    let ran = test.run_with(&["--input", "n=40", "--set", "flow.steps.0.jobs=40"]).exit(3);
    assert_eq!(ran.json(), all_but(40, |item| item % 2 == 1));
}

#[test]
fn an_outage_stops_the_batch_and_resume_loses_nothing() {
    for jobs in ["flow.steps.0.jobs=1", "flow.steps.0.jobs=16"] {
        let test = failing(|item| item >= 5, error(400, "Model unloaded."));
        test.run_with(&["--input", "n=200", "--set", jobs])
            .exit(4)
            .stderr_has("items in a row failed")
            .stderr_has("Model unloaded.");
        test.runner(&["resume", JOURNAL]).exit(4);
        let test = test.model(echo);
        assert_eq!(test.runner(&["resume", JOURNAL]).exit(0).json(), all_but(200, |_| false));
        test.runner(&["test", JOURNAL]).exit(0);
    }
}

#[test]
fn resume_does_the_items_that_an_outage_cost_at_the_end_however_few() {
    for lost in [1, 4] {
        let test = failing(move |item| item >= 9 - lost, error(400, "Model unloaded."));
        test.run_with(&["--input", "n=9"]).exit(3);
        let test = test.model(echo);
        let resumed = test.runner(&["resume", JOURNAL]).exit(0).calls(lost as usize);
        assert_eq!(resumed.json(), all_but(9, |_| false));
        test.runner(&["test", JOURNAL]).exit(0);
        test.runner(&["resume", JOURNAL]).exit(0).requests(0);
    }
}

#[test]
fn a_row_of_bad_replies_stops_the_batch_and_costs_only_that_row() {
    let test = failing(|item| item >= 5, text(""));
    test.run_with(&["--input", "n=30", "--set", "flow.steps.0.jobs=1"])
        .exit(4)
        .stderr_has("rows[5] on");
    let ran = test.model(echo).runner(&["resume", JOURNAL]).exit(3).calls(15);
    assert_eq!(ran.json(), all_but(30, |item| (5..15).contains(&item)));
}

#[test]
fn a_row_of_bad_items_is_passed_by_raising_the_limit() {
    let is_hit = |item| (2..20).contains(&item);
    let test = failing(is_hit, error(400, "no"));
    test.run_with(&["--input", "n=30"]).exit(4).stderr_has("max_failures_in_a_row");
    let raised = ["resume", JOURNAL, "--set", "flow.steps.0.max_failures_in_a_row=19"];
    assert_eq!(test.runner(&raised).exit(3).json(), all_but(30, is_hit));
}

#[test]
fn a_short_batch_that_the_server_refuses_whole_is_an_outage() {
    failing(|_| true, error(403, "blocked")).run().exit(4).stderr_has("check `api_key`");
}

#[test]
fn a_tool_that_fails_for_item_after_item_stops_the_batch() {
    let yaml = "tools: {read: {read_file: {path: a.txt}}}\nflow: {steps: [{each: '{{ range(30) | list }}', tool: read}]}";
    let test = Test::new(yaml);
    test.run().exit(1).stderr_has("10 items in a row failed");
    test.write("a.txt", "a");
    assert_eq!(test.runner(&["resume", JOURNAL]).exit(0).json(), json!(vec!["a"; 30]));
}

#[cfg(unix)]
#[test]
fn an_item_that_may_have_acted_in_an_outage_is_not_repeated_unasked() {
    let yaml = r#"
tools:
  act:
    parameters: {properties: {n: {type: integer}}}
    command: {argv: [sh, -c, 'echo $0 >> log; [ -e go ] || { [ $0 != 3 ] || kill -9 $$; false; }', '{{ args.n }}']}
flow: {steps: [{each: '{{ range(12) | list }}', tool: act, args: {n: '{{ item }}'}}]}
"#;
    let test = Test::new(yaml);
    test.run().exit(1).stderr_has("10 items in a row failed");
    test.write("go", "");
    let threes = || test.read("log").matches('3').count();
    test.runner(&["resume", JOURNAL]).exit(6).stderr_has("each[3]/act/call#1 was started");
    assert_eq!(threes(), 1);
    test.runner(&["resume", JOURNAL, "--reply", "yes"]).exit(0);
    assert_eq!(threes(), 2);
}

#[test]
fn a_rate_limit_is_outlasted_while_other_calls_pass() {
    let refusals = AtomicUsize::new(0);
    let test = Test::new(EACH).model(move |request| match item(request) {
        0 if refusals.fetch_add(1, SeqCst) < 10 => {
            error(429, "slow").header("retry-after-ms", "20")
        }
        1 => {
            wait_until("the first item has passed", || refusals.load(SeqCst) > 10);
            echo(request)
        }
        _ => echo(request),
    });
    assert_eq!(test.run_with(&["--input", "n=20"]).exit(0).json(), all_but(20, |_| false));
}

#[test]
fn calls_that_overflow_only_together_are_sent_fewer_at_a_time_and_later_more() {
    let (in_flight, most_later) =
        (Mutex::new(Vec::new()), std::sync::Arc::new(AtomicUsize::new(0)));
    let seen = most_later.clone();
    let test = Test::new(EACH).model(move |request| {
        let own = item(request);
        in_flight.lock().unwrap().push(own);
        std::thread::sleep(Duration::from_millis(40));
        let mut in_flight = in_flight.lock().unwrap();
        let crowd = in_flight.len();
        in_flight.retain(|other| *other != own);
        if own > 10 {
            most_later.fetch_max(crowd, SeqCst);
        }
        if own < 3 && crowd > 1 {
            error(500, "Context size has been exceeded.")
        } else {
            echo(request)
        }
    });
    let ran = test.run_with(&["--input", "n=40"]).exit(0).stderr_has("share one window");
    assert_eq!(ran.json(), all_but(40, |_| false));
    assert!(ran.chats.iter().all(|request| request.body["max_tokens"] == 2000));
    assert_eq!(seen.load(SeqCst), 3);
}

#[cfg(unix)]
#[test]
fn more_jobs_than_file_handles_are_sent_fewer_at_a_time() {
    let test = Test::new(EACH).model(|request| echo(request).after(Duration::from_millis(50)));
    let line = r#"ulimit -n 40; exec "$0" team.yaml --input n=80 --set flow.steps.0.jobs=80"#;
    let child = test.command("sh").args(["-c", line, env!("CARGO_BIN_EXE_runner")]).spawn();
    let ran = test.finish(child.unwrap()).exit(0).stderr_has("Too many open files");
    assert_eq!(ran.json(), all_but(80, |_| false));
}
