//! What a served team remembers: within a context, and across a restart.

use super::{Store, ended};
use crate::support::served::*;
use crate::support::*;

const TWO_CALLS: &str = "agents: {A: {}}\ntools: {q: {ask: {question: Well?}}}
flow: {steps: [{id: a, agent: A}, {id: q, tool: q, when: \"{{ task == 'ask' }}\"}, {agent: A, task: '{{ steps.a.answer }} {{ steps.q.answer }}'}]}";

on_each_store!(
    a_killed_server_finishes_its_tasks_and_repeats_no_call,
    more_unfinished_tasks_than_jobs_take_their_turns,
    a_cancelled_task_stays_cancelled,
    #[cfg(unix)]
    a_task_goes_on_after_an_orderly_stop,
    a_call_that_may_have_taken_effect_is_not_repeated_even_under_yes,
    a_context_keeps_its_own_history_across_a_restart,
    tasks_that_overlap_in_a_context_are_all_remembered,
    a_task_that_an_edit_has_failed_stays_failed,
    nothing_gets_a_chance_to_repeat_a_call_in_doubt,
    a_balancer_can_ask_for_health_without_the_token,
);

fn a_killed_server_finishes_its_tasks_and_repeats_no_call(store: &Store) {
    let test = store.test(TWO_CALLS).replies([text("asked"), text("begun"), silence()]);
    let served = test.serve(&[]);
    let (waiting, running) = (served.send(says("ask")), served.send(in_background("run")));
    wait_until("the third call", || test.server.chats_so_far() == 3);
    drop(served);
    test.server.take_requests();

    let test = test.model(|request| text(&format!("from {}", request.last())));
    let served = test.serve(&[]);
    assert_eq!(answer_of(&ended(&served, &running)), "from begun");
    assert_is(&served.get(&waiting), "INPUT_REQUIRED", "Well?");
    assert_eq!(answer_of(&served.send(reply(&waiting, "yes"))), "from asked yes");
    assert_eq!(test.server.chats_so_far(), 2);
    drop(served);

    let known = test.serve(&[]).get(&running);
    assert_eq!((state(&known), &known["contextId"]), ("COMPLETED", &running["contextId"]));
    assert_eq!(known["history"][0]["parts"][0]["text"], "run");
    let journals = [&waiting, &running].map(|task| store.journal_of(task));
    test.runner(&["test", &journals[0], &journals[1]]).exit(0).stdout_has("2 passed");
}

fn more_unfinished_tasks_than_jobs_take_their_turns(store: &Store) {
    let test = store.test(ONE_AGENT).replies([silence(), silence(), silence()]);
    let served = test.serve(&[]);
    let tasks = ["a", "b", "c"].map(|text| (text, served.send(in_background(text))));
    wait_until("all have called", || test.server.chats_so_far() == 3);
    drop(served);
    let test = test.model(|request| text(request.last()));
    let served = test.serve(&["--jobs", "1"]);
    for (text, task) in tasks {
        assert_eq!(answer_of(&ended(&served, &task)), text);
    }
}

fn a_cancelled_task_stays_cancelled(store: &Store) {
    let test = store.test(TWO_CALLS).replies([text("asked"), silence()]);
    let served = test.serve(&[]);
    let tasks = [served.send(says("ask")), served.send(in_background("run"))];
    wait_until("the second call", || test.server.chats_so_far() == 2);
    for task in &tasks {
        assert_eq!(
            state(&served.call("CancelTask", json!({"id": task["id"]}))["result"]),
            "CANCELED"
        );
    }
    drop(served);
    let served = test.serve(&[]);
    for task in &tasks {
        assert_eq!(state(&served.get(task)), "CANCELED");
    }
    test.runner(&["test", &store.journal_of(&tasks[0])]).exit(0);
}

#[cfg(unix)]
fn a_task_goes_on_after_an_orderly_stop(store: &Store) {
    let test = store.test(ONE_AGENT).replies([silence(), text("at last")]);
    let mut served = test.serve(&[]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    signal(&served.child, "TERM");
    served.child.wait().unwrap();
    assert_eq!(answer_of(&ended(&test.serve(&[]), &task)), "at last");
}

fn a_call_that_may_have_taken_effect_is_not_repeated_even_under_yes(store: &Store) {
    let yaml =
        "tools: {pay: {http: {method: POST, url: '${SHOP}/pay'}}}\nflow: {steps: [{tool: pay}]}";
    let test = store.test(yaml).env("SHOP", "SERVER").route("/pay", silence());
    let served = test.serve(&["--yes"]);
    let task = served.send(in_background("Go."));
    wait_until("the call arrives", || !test.server.take_requests().is_empty());
    drop(served);
    assert_is(&ended(&test.serve(&["--yes"]), &task), "FAILED", "may have taken effect");
    // The operator is asked, and the task's caller is not.
    test.runner(&["resume", &store.journal_of(&task)]).exit(6).stderr_has("may have taken effect");
    assert_is(&ended(&test.serve(&["--yes"]), &task), "FAILED", "may have taken effect");
    assert!(test.server.take_requests().is_empty());
}

fn a_context_keeps_its_own_history_across_a_restart(store: &Store) {
    let yaml = "tools: {t: {template: '{{ history | map(attribute=\"content\") | join(\" \") }}>{{ task }}'}}
flow: {steps: [{tool: t}]}";
    let test = store.test(yaml);
    let served = test.serve(&[]);
    for (text, context, answer) in [("a", "one", ">a"), ("x", "two", ">x"), ("b", "one", "a >a>b")]
    {
        assert_eq!(answer_of(&served.send(in_context(text, context))), answer);
    }
    drop(served);
    assert_eq!(answer_of(&test.serve(&[]).send(in_context("c", "one"))), "a >a b a >a>b>c");
}

fn tasks_that_overlap_in_a_context_are_all_remembered(store: &Store) {
    let yaml =
        "tools: {q: {ask: {question: Well?}}, t: {template: '{{ task }}{{ history | length }}'}}
flow: {steps: [{tool: q, when: \"{{ task == 'ask' }}\"}, {tool: t}]}";
    let test = store.test(yaml);
    let served = test.serve(&[]);
    let waiting = served.send(in_context("ask", "one"));
    served.send(in_context("meanwhile", "one"));
    served.send(reply(&waiting, "yes"));
    assert_eq!(answer_of(&served.send(in_context("messages:", "one"))), "messages:4");
}

fn a_task_that_an_edit_has_failed_stays_failed(store: &Store) {
    for edit in ["flow: broken".to_owned(), TWO_CALLS.replace("A: {}", "A: {instructions: New.}")] {
        let test = store.test(TWO_CALLS).replies([text("asked")]);
        let served = test.serve(&[]);
        let task = served.send(says("ask"));
        test.write("team.yaml", edit);
        assert_eq!(state(&served.send(reply(&task, "yes"))), "FAILED");
        drop(served);
        test.write("team.yaml", TWO_CALLS);
        assert_is(&test.serve(&[]).get(&task), "FAILED", "the server's log says why");
    }
}

fn nothing_gets_a_chance_to_repeat_a_call_in_doubt(store: &Store) {
    const PAY: &str = "tools: {pay: {http: {method: POST, url: '${SHOP}/pay'}}}\n";
    const AGENT: &str = "agents: {A: {tools: [pay]}}\nflow: {agent: A}";
    const LOOP: &str = "flow: {loop: {max_iterations: 2, until: '{{ false }}', steps: [{each: '{{ [1] }}', tool: pay}]}}";
    let nested = "tools: {pay: {description: Pays., workflow: inner.yaml}}\n";
    for yaml in [[PAY, AGENT], [PAY, LOOP], [nested, AGENT]] {
        let inner = format!("{PAY}task: Pay.\nflow: {{steps: [{{tool: pay}}]}}");
        let test = store.test(&yaml.concat()).file("inner.yaml", inner).env("SHOP", "SERVER");
        let test = test.route("/pay", silence()).model(|_| call("pay", json!({"task": "Pay."})));
        let served = test.serve(&["--yes"]);
        let task = served.send(in_background("Go."));
        wait_until("the call arrives", || {
            test.server.take_requests().iter().any(|it| it.path == "/pay")
        });
        drop(served);
        assert_is(&ended(&test.serve(&["--yes"]), &task), "FAILED", "is in doubt");
        let journal = store.journal_of(&task);
        test.runner(&["test", &journal]).exit(0).requests(0);
        test.runner(&["resume", &journal]).exit(6).stderr_has("may have taken effect").requests(0);
        // The next team has the same name, and must find nothing left to do.
        ended(&test.serve(&["--yes"]), &task);
    }
}

fn a_balancer_can_ask_for_health_without_the_token(store: &Store) {
    let test = store.test(ONE_AGENT).env("RUNNER_SERVE_TOKEN", "a-long-token");
    let served = test.serve(&[]);
    assert_eq!(served.http("GET /healthz", &[("Host", "pod.example")], ""), (200, "ok".into()));
    assert_eq!(served.http("GET /v1/models", &[], "").0, 401);
}
