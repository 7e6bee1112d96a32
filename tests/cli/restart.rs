//! What a served team remembers: within a context, and across a restart.

use crate::support::served::*;
use crate::support::*;

const TWO_CALLS: &str = "agents: {A: {}}\ntools: {q: {ask: {question: Well?}}}
flow: {steps: [{id: a, agent: A}, {id: q, tool: q, when: \"{{ task == 'ask' }}\"}, {agent: A, task: '{{ steps.a.answer }} {{ steps.q.answer }}'}]}";

fn get(served: &Served, task: &Value) -> Value {
    served.call("GetTask", json!({"id": task["id"]}))["result"].take()
}

fn ended(served: &Served, task: &Value) -> Value {
    wait_until("the task ends", || state(&get(served, task)) != "WORKING");
    get(served, task)
}

#[test]
fn a_killed_server_finishes_its_tasks_and_repeats_no_call() {
    let test = Test::new(TWO_CALLS).replies([text("asked"), text("begun"), silence()]);
    let served = test.serve(&[]);
    let (waiting, running) = (served.send(says("ask")), served.send(in_background("run")));
    wait_until("the third call", || test.server.chats_so_far() == 3);
    drop(served);
    test.server.take_requests();

    let test = test.model(|request| text(&format!("from {}", request.last())));
    let served = test.serve(&[]);
    assert_eq!(answer_of(&ended(&served, &running)), "from begun");
    assert_is(&get(&served, &waiting), "INPUT_REQUIRED", "Well?");
    assert_eq!(answer_of(&served.send(reply(&waiting, "yes"))), "from asked yes");
    assert_eq!(test.server.chats_so_far(), 2);
    drop(served);

    let known = get(&test.serve(&[]), &running);
    assert_eq!((state(&known), &known["contextId"]), ("COMPLETED", &running["contextId"]));
    assert_eq!(known["history"][0]["parts"][0]["text"], "run");
    test.runner(&["test", ".runner/runs"]).exit(0).stdout_has("2 passed");
}

#[test]
fn more_unfinished_tasks_than_jobs_take_their_turns() {
    let test = Test::new(ONE_AGENT).replies([silence(), silence(), silence()]);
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

#[test]
fn a_cancelled_task_stays_cancelled() {
    let test = Test::new(TWO_CALLS).replies([text("asked"), silence()]);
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
        assert_eq!(state(&get(&served, task)), "CANCELED");
    }
    test.runner(&["test", &journal_of(&tasks[0])]).exit(0);
}

#[test]
#[cfg(unix)]
fn a_task_goes_on_after_an_orderly_stop() {
    let test = Test::new(ONE_AGENT).replies([silence(), text("at last")]);
    let mut served = test.serve(&[]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    signal(&served.child, "TERM");
    served.child.wait().unwrap();
    assert_eq!(answer_of(&ended(&test.serve(&[]), &task)), "at last");
}

#[test]
fn a_call_that_may_have_taken_effect_is_not_repeated_even_under_yes() {
    let yaml =
        "tools: {pay: {http: {method: POST, url: '${SHOP}/pay'}}}\nflow: {steps: [{tool: pay}]}";
    let test = Test::new(yaml).env("SHOP", "SERVER").route("/pay", silence());
    let served = test.serve(&["--yes"]);
    let task = served.send(in_background("Go."));
    wait_until("the call arrives", || !test.server.take_requests().is_empty());
    drop(served);
    assert_is(&ended(&test.serve(&["--yes"]), &task), "FAILED", "may have taken effect");
    assert!(test.server.take_requests().is_empty());
}

#[test]
fn another_servers_tasks_are_left_alone() {
    let mut test = Test::new(ONE_AGENT).file("other/team.yaml", ONE_AGENT).replies([silence()]);
    let first = test.serve(&[]);
    let task = first.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    assert_eq!(get(&test.serve(&[]), &task), Value::Null);
    drop(first);
    test.workflow = "other/team.yaml".into();
    assert_eq!(get(&test.serve(&[]), &task), Value::Null);
}

#[test]
#[cfg(unix)]
fn a_journal_out_of_a_checkout_is_not_run() {
    use std::os::unix::fs::PermissionsExt;
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let served = test.serve(&[]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    drop(served);
    std::fs::set_permissions(test.path(journal_of(&task)), PermissionsExt::from_mode(0o644))
        .unwrap();
    assert_eq!(get(&test.serve(&[]), &task), Value::Null);
}

#[test]
fn a_context_keeps_its_own_history_across_a_restart() {
    let yaml = "tools: {t: {template: '{{ history | map(attribute=\"content\") | join(\" \") }}>{{ task }}'}}
flow: {steps: [{tool: t}]}";
    let test = Test::new(yaml);
    let served = test.serve(&[]);
    for (text, context, answer) in [("a", "one", ">a"), ("x", "two", ">x"), ("b", "one", "a >a>b")]
    {
        assert_eq!(answer_of(&served.send(in_context(text, context))), answer);
    }
    drop(served);
    assert_eq!(answer_of(&test.serve(&[]).send(in_context("c", "one"))), "a >a b a >a>b>c");
}

#[test]
fn tasks_that_overlap_in_a_context_are_all_remembered() {
    let yaml =
        "tools: {q: {ask: {question: Well?}}, t: {template: '{{ task }}{{ history | length }}'}}
flow: {steps: [{tool: q, when: \"{{ task == 'ask' }}\"}, {tool: t}]}";
    let test = Test::new(yaml);
    let served = test.serve(&[]);
    let waiting = served.send(in_context("ask", "one"));
    served.send(in_context("meanwhile", "one"));
    served.send(reply(&waiting, "yes"));
    assert_eq!(answer_of(&served.send(in_context("messages:", "one"))), "messages:4");
}

#[test]
fn a_task_that_an_edit_has_failed_stays_failed() {
    for edit in ["flow: broken".to_owned(), TWO_CALLS.replace("A: {}", "A: {instructions: New.}")] {
        let test = Test::new(TWO_CALLS).replies([text("asked")]);
        let served = test.serve(&[]);
        let task = served.send(says("ask"));
        test.write("team.yaml", edit);
        assert_eq!(state(&served.send(reply(&task, "yes"))), "FAILED");
        drop(served);
        test.write("team.yaml", TWO_CALLS);
        assert_is(&get(&test.serve(&[]), &task), "FAILED", "the server's log says why");
    }
}

#[test]
fn a_context_outlasts_the_memory_of_its_tasks() {
    let test = Test::new("flow: {steps: [{stop: '{{ task }}{{ history | length }}'}]}");
    let served = test.serve(&[]);
    let first = [served.send(in_context("a", "one")), served.send(in_context("a", "two"))];
    (0..257).for_each(|_| drop(served.send(says("other"))));
    assert_eq!(get(&served, &first[1]), Value::Null);
    assert_eq!(answer_of(&served.send(in_context("b", "one"))), "b2");
    drop(served);
    assert_eq!(answer_of(&test.serve(&[]).send(in_context("b", "two"))), "b2");
}
