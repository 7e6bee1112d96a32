//! A database that is there, and still does not take a write.

use std::time::Duration;

use super::{ASK_TWICE, THINK_AND_PAY, on};
use crate::stores::ended;
use crate::support::postgres::Postgres;
use crate::support::served::*;
use crate::support::*;

fn set(postgres: &Postgres, setting: &str) {
    postgres.sql(&format!("ALTER SYSTEM SET {setting}"));
    postgres.sql("SELECT pg_reload_conf()");
}

/// Each then waits for a standby that is not there.
fn hold_commits(postgres: &Postgres) {
    set(postgres, "synchronous_standby_names = 'away'");
    // The setting reaches the server's processes a moment later.
    std::thread::sleep(Duration::from_secs(1));
}

fn refusals(postgres: &Postgres) -> usize {
    std::fs::read_to_string(postgres.path("log")).unwrap().matches("violates check").count()
}

fn let_commits_land(postgres: &Postgres) {
    set(postgres, "synchronous_standby_names = ''");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_task_that_got_503_never_runs_though_its_row_lands() {
    let postgres = Postgres::start();
    let test = on(&postgres, THINK_AND_PAY).model(|_| text("done"));
    let one = test.serve(&[]);
    hold_commits(&postgres);
    assert_eq!(one.http("POST /", &[], &rpc("SendMessage", in_context("Go.", "ours"))).0, 503);
    let_commits_land(&postgres);
    wait_until("the row is there", || postgres.sql("SELECT count(*) FROM runner_runs") == "1");
    drop(one);

    let two = test.serve(&[]);
    let task = two.send(in_context("Go.", "ours"));
    assert_eq!((answer_of(&task), test.read("paid")), (&json!("done"), "\n".into()));
    assert_eq!(postgres.sql("SELECT count(*) FROM runner_runs WHERE is_pending"), "0");
    let listed = two.call("ListTasks", json!({"contextId": "ours"}))["result"]["tasks"].take();
    assert_eq!(listed.as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_takeover_whose_answer_is_lost_is_made_again() {
    let postgres = Postgres::start();
    let test = on(&postgres, THINK_AND_PAY).replies([silence(), text("done")]);
    let [one, two] = [(); 2].map(|()| test.serve(&[]));
    let task = one.send(in_background("Go."));
    let lines = || postgres.sql("SELECT line_count FROM runner_runs");
    wait_until("the model is called", || test.server.chats_so_far() == 1 && lines() != "1");
    let claim = || postgres.sql("SELECT claim FROM runner_runs");
    let first = claim();
    hold_commits(&postgres);
    drop(one);
    // It shows once the copy has given up waiting, and has cancelled its statement.
    wait_until("the other copy's claim lands", || claim() != first);
    let_commits_land(&postgres);
    assert_eq!((answer_of(&ended(&two, &task)), test.read("paid")), (&json!("done"), "\n".into()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_run_whose_lines_are_refused_waits_and_its_caller_hears_no_failure() {
    let postgres = Postgres::start();
    let yaml = "tools:
  wait: {read_only: true, command: {argv: [sh, -c, 'echo > begun; until [ -e go ]; do sleep 0.05; done']}}
  pay: {command: {argv: [sh, -c, 'echo >> paid']}}
flow: {steps: [{tool: wait}, {tool: pay}, {stop: done}]}";
    let test = on(&postgres, yaml);
    let copy = test.serve(&[]);
    let waiting = copy.open("POST /", &[], &rpc("SendMessage", says("Go.")));
    wait_until("the first command begins", || test.path("begun").exists());
    postgres.sql("ALTER TABLE runner_lines ADD CONSTRAINT closed CHECK (false) NOT VALID");
    test.write("go", "");
    wait_until("it has tried twice", || refusals(&postgres) > 1);
    assert!(!test.path("paid").exists());
    postgres.sql("ALTER TABLE runner_lines DROP CONSTRAINT closed");
    assert!(std::io::read_to_string(waiting).unwrap().contains("COMPLETED"));
    assert_eq!(test.read("paid"), "\n");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_copy_that_stops_meanwhile_does_not_say_that_it_has_the_message() {
    let postgres = Postgres::start();
    let test = on(&postgres, ASK_TWICE);
    let task = test.serve(&[]).send(says("Go."));
    postgres.sql("ALTER TABLE runner_lines ADD CONSTRAINT closed CHECK (false) NOT VALID");
    for message in [says("Go."), reply(&task, "a")] {
        let (copy, before) = (test.serve(&[]), refusals(&postgres));
        let waiting = copy.open("POST /", &[], &rpc("SendMessage", message));
        wait_until("its line is refused", || refusals(&postgres) > before);
        signal(&copy.child, "TERM");
        let response = std::io::read_to_string(waiting).unwrap();
        assert!(response.contains("whether the message was stored"), "{response}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_cancel_that_got_503_does_not_strike_after_a_reply() {
    let postgres = Postgres::start();
    let yaml = "agents: {A: {}}\ntools: {q: {ask: {question: Well?}}}
flow: {steps: [{tool: q}, {agent: A}]}";
    let test = on(&postgres, yaml).replies([text("done").after(Duration::from_secs(1))]);
    let copy = test.serve(&[]);
    let task = copy.send(says("Go."));
    hold_commits(&postgres);
    assert_eq!(copy.http("POST /", &[], &rpc("CancelTask", json!({"id": task["id"]}))).0, 503);
    let_commits_land(&postgres);
    wait_until("it lands", || postgres.sql("SELECT is_to_be_cancelled FROM runner_runs") == "t");
    assert_eq!(answer_of(&copy.send(reply(&task, "a"))), "done");
}
