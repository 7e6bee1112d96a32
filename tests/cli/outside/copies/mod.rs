//! Several servers of one team, on one PostgreSQL.

mod chaos;
mod slow;

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use crate::stores::ended;
use crate::support::postgres::Postgres;
use crate::support::served::*;
use crate::support::*;

const THINK_AND_PAY: &str = "agents: {A: {}}
tools: {pay: {command: {argv: [sh, -c, 'echo >> paid']}}}
flow: {steps: [{id: a, agent: A}, {tool: pay}, {stop: '{{ steps.a.answer }}'}]}";
const ASK_TWICE: &str = "tools: {q: {ask: {question: Well?}}}
flow: {steps: [{id: a, tool: q}, {id: b, tool: q}, {stop: '{{ steps.a.answer }} {{ steps.b.answer }} {{ history | length }}'}]}";
const CHAT: &str = "POST /v1/chat/completions";

fn on(postgres: &Postgres, yaml: &str) -> Test {
    Test::new(yaml).env("RUNNER_STORE", &postgres.url())
}

/// Has subscribed when it returns, and then gives the rest of the stream.
fn subscribe(copy: &Served, task: &Value) -> impl FnOnce() -> String + use<> {
    let request = rpc("SubscribeToTask", json!({"id": task["id"]}));
    let mut lines = BufReader::new(copy.open("POST /", &[], &request)).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("data:")).unwrap();
    || lines.collect()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn any_copy_answers_for_any_task() {
    let postgres = Postgres::start();
    let test = on(&postgres, ASK_TWICE);
    let [one, two, three] = [(); 3].map(|()| test.serve(&[]));
    let task = one.send(in_context("Go.", "ours"));
    assert_is(&two.get(&task), "INPUT_REQUIRED", "Well?");
    assert_eq!(state(&two.send(reply(&task, "a"))), "INPUT_REQUIRED");
    let rest = subscribe(&one, &task);
    assert_eq!(answer_of(&three.send(reply(&task, "b"))), "a b 0");
    let rest = rest();
    assert!(rest.contains("a b 0") && rest.contains("COMPLETED"), "{rest}");
    assert!(
        one.call("SendMessage", reply(&task, "c"))["error"]["message"]
            .to_string()
            .contains("has ended")
    );

    let next = two.send(in_context("More.", "ours"));
    one.send(reply(&next, "c"));
    assert_eq!(answer_of(&one.send(reply(&next, "d"))), "c d 2");
    let listed = three.call("ListTasks", json!({"contextId": "ours"}))["result"]["tasks"].take();
    assert_eq!(
        Vec::from_iter(listed.as_array().unwrap().iter().map(|it| &it["id"])),
        [&next["id"], &task["id"]]
    );

    let mut unfit = in_background("Go.");
    unfit["message"]["parts"] = json!([{"text": "Go."}, {"data": {"nope": 1}}]);
    assert_is(&one.send(unfit), "REJECTED", "nope");
    assert_eq!(one.get(&json!({"id": "no\0such"})), Value::Null);
    assert_eq!(test.serve(&["--set", "name=other"]).get(&task), Value::Null);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn of_two_replies_at_once_one_is_taken() {
    let postgres = Postgres::start();
    let yaml =
        "tools: {q: {ask: {question: Well?}}, pay: {command: {argv: [sh, -c, 'echo >> paid']}}}
flow: {steps: [{id: a, tool: q}, {tool: pay}, {stop: '{{ steps.a.answer }}'}]}";
    let test = on(&postgres, yaml);
    let copies = [test.serve(&[]), test.serve(&[])];
    for round in 1..=10 {
        let task = copies[0].send(says("Go."));
        let sent = [0, 1, 0]
            .map(|at| copies[at].open("POST /", &[], &rpc("SendMessage", reply(&task, "yes"))));
        let responses = sent.map(|stream| std::io::read_to_string(stream).unwrap());
        assert_eq!(
            responses.iter().filter(|it| it.contains("COMPLETED")).count(),
            1,
            "{responses:#?}"
        );
        assert_eq!(test.read("paid").len(), round);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_task_is_cancelled_through_another_copy() {
    let postgres = Postgres::start();
    let test = on(&postgres, THINK_AND_PAY).replies([silence()]);
    let [one, two] = [(); 2].map(|()| test.serve(&[]));
    let task = one.send(in_background("Go."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    let rest = subscribe(&one, &task);
    assert_eq!(state(&two.call("CancelTask", json!({"id": task["id"]}))["result"]), "CANCELED");
    assert!(rest().contains("CANCELED"));
    assert_eq!(postgres.sql("SELECT is_pending, owner FROM runner_runs"), "f|");
    assert_eq!((test.server.chats_so_far(), test.path("paid").exists()), (1, false));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_copy_that_wakes_after_a_takeover_writes_nothing_and_does_nothing() {
    let postgres = Postgres::start();
    let late = text("stale").after(Duration::from_secs(2));
    let test = on(&postgres, THINK_AND_PAY).replies([late, text("fresh")]);
    let [frozen, other] = [(); 2].map(|()| test.serve(&[]));
    let mut waiting = frozen.open("POST /", &[], &rpc("SendMessage", in_context("Go.", "ours")));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    signal(&frozen.child, "STOP");

    let task = other.call("ListTasks", json!({"contextId": "ours"}))["result"]["tasks"][0].take();
    assert_eq!(answer_of(&ended(&other, &task)), "fresh");
    let journal = || test.runner(&["report", &stored_journal_of(&task), "--jsonl"]).exit(0).stdout;
    let before = journal();
    signal(&frozen.child, "CONT");

    // Its own caller hears the other's answer, so its run is over.
    let mut response = String::new();
    waiting.read_to_string(&mut response).unwrap();
    assert!(response.contains("fresh") && !response.contains("stale"), "{response}");
    assert_eq!((journal(), test.read("paid")), (before, "\n".into()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_copy_that_is_told_to_stop_ends_its_call_and_hands_the_task_on() {
    let postgres = Postgres::start();
    let yaml = "agents: {A: {}}
tools: {pay: {command: {argv: [sh, -c, 'echo >> paid; until [ -e go ]; do sleep 0.05; done']}}}
flow: {steps: [{tool: pay}, {agent: A}]}";
    let test = on(&postgres, yaml).replies([text("done")]);
    let mut one = test.serve(&[]);
    let task = one.send(in_background("Go."));
    wait_until("the command begins", || test.path("paid").exists());
    signal(&one.child, "TERM");
    wait_until("it takes no more requests", || std::net::TcpStream::connect(&one.address).is_err());
    test.write("go", "");
    one.child.wait().unwrap();
    assert_eq!(postgres.sql("SELECT is_pending, owner FROM runner_runs"), "t|");
    assert_eq!(answer_of(&ended(&test.serve(&[]), &task)), "done");
    assert_eq!(test.read("paid"), "\n");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_chat_request_that_is_sent_again_goes_on_at_another_copy() {
    let postgres = Postgres::start();
    let yaml = "agents: {A: {}}\ntools: {pay: {command: {argv: [sh, -c, 'echo >> paid']}}}
flow: {steps: [{tool: pay}, {agent: A}]}";
    let test = on(&postgres, yaml).replies([silence()]).model(|_| text("It is paid."));
    let [one, two] = [(); 2].map(|()| test.serve(&[]));
    let body = json!({"messages": [{"role": "user", "content": "Pay."}]}).to_string();
    let numbered = |number| [("x-stainless-retry-count", number)];
    let _lost = one.open(CHAT, &numbered("0"), &body);
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    drop(one);
    for (number, payments) in [("1", 1), ("2", 1), ("0", 2), ("1", 2)] {
        assert!(two.http(CHAT, &numbered(number), &body).1.contains("It is paid."));
        assert_eq!(test.read("paid").len(), payments);
    }

    // A run that was killed long ago was for the same words, said another time.
    postgres.sql(r#"DELETE FROM runner_lines WHERE line LIKE '{"outcome%'"#);
    postgres.sql(
        "UPDATE runner_runs SET written = now() - interval '1 day', line_count = line_count - 1",
    );
    assert!(two.http(CHAT, &numbered("1"), &body).1.contains("It is paid."));
    assert_eq!(test.read("paid").len(), 3);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_question_in_a_chat_window_is_answered_through_another_copy() {
    let postgres = Postgres::start();
    let test = on(&postgres, ASK_TWICE);
    let copies = [(); 3].map(|()| test.serve(&[]));
    let mut messages = Vec::new();
    for (copy, text) in copies.iter().zip(["Go.", "a", "b"]) {
        messages.push(json!({"role": "user", "content": text}));
        let response = copy.http(CHAT, &[], &json!({"messages": messages}).to_string()).1;
        messages.push(response.parse::<Value>().unwrap()["choices"][0]["message"].take());
    }
    assert_eq!(messages[5]["content"], "a b 0");
}
