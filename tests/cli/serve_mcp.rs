//! `runner serve --mcp`, spoken to line by line.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use crate::support::*;

struct Client {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    notifications: Vec<Value>,
}

impl Client {
    fn of(test: &Test, arguments: &[&str]) -> Self {
        let mut child = test.spawn(&[&["serve", "team.yaml", "--mcp"], arguments].concat());
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut client = Self { child, lines, notifications: Vec::new() };
        let about = json!({"name": "test", "version": "1"});
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}),
        );
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": "asked", "method": method, "params": params}));
        loop {
            let mut message: Value = self.lines.next().unwrap().unwrap().parse().unwrap();
            if message["id"] == "asked" {
                return message;
            }
            self.notifications.push(message["params"].take());
        }
    }

    /// Whether it is an error, and its texts.
    fn call(&mut self, arguments: Value) -> (bool, String) {
        let call = json!({"name": "team", "arguments": arguments, "_meta": {"progressToken": 7}});
        let result = self.ask("tools/call", call)["result"].take();
        let texts =
            result["content"].as_array().unwrap().iter().map(|part| part["text"].as_str().unwrap());
        (result["isError"] == true, texts.collect::<Vec<_>>().join("\n---\n"))
    }

    fn hang_up(mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        self.child.wait().unwrap().code()
    }
}

#[test]
fn the_team_is_one_tool_with_its_inputs_and_progress() {
    let yaml =
        "description: Advises.\ninputs: {tone: {$defs: {word: {type: string}}, $ref: '#/$defs/word'}, days: {type: integer, default: 2}}
agents: {A: {instructions: '{{ inputs.tone }} for {{ inputs.days }}'}}\nflow: {agent: A}";
    let test =
        Test::new(yaml).model(|request| text(&request.text())).file("private.txt", "private");
    let mut client = Client::of(&test, &[]);
    insta::assert_snapshot!(format!("{:#}", client.ask("tools/list", json!({}))["result"]));

    let answer = client.call(json!({"task": "Go.", "tone": "@private.txt", "days": null}));
    assert_eq!(answer, (false, "@private.txt for 2\nGo.".into()));
    assert_eq!(
        client.notifications,
        [json!({"progressToken": 7, "progress": 1.0, "message": "A takes a turn"})]
    );
    for (arguments, words) in [
        (json!({"task": "Go."}), "`tone` is required"),
        (json!({"tone": "dry"}), "there is no task"),
        (json!({"task": 7}), "`task` must be text"),
        (json!({"task": "x".repeat(4 << 20)}), "limit of 4 MiB"),
    ] {
        let (is_error, said) = client.call(arguments);
        assert!(is_error && said.contains(words), "{said}");
    }
    assert_eq!(client.ask("tools/call", json!({"name": "other"}))["error"]["code"], -32602);
    assert_eq!(client.hang_up(), Some(0));
}

#[test]
fn a_shortfall_a_question_and_an_unapproved_tool_are_errors() {
    for (yaml, words) in [
        (
            "tools: {t: {template: found}}\nfail_when: '{{ true }}'",
            "(exit 7).\n- `fail_when` holds: true\n---\nfound",
        ),
        (
            "tools: {t: {ask: {question: Which city?}}}",
            "Which city?\n\nA person can go on with `runner resume`",
        ),
        ("tools: {t: {template: x, approval: ask}}", "operator has not allowed"),
    ] {
        let test = Test::new(&format!("flow: {{steps: [{{tool: t}}]}}\n{yaml}"));
        let mut client = Client::of(&test, &[]);
        let (is_error, said) = client.call(json!({}));
        assert!(is_error && said.contains(words), "{said}");
        client.hang_up();
    }
}

#[test]
fn a_cancelled_call_and_a_closed_pipe_end_their_runs() {
    let test = Test::new(ONE_AGENT).replies([silence(), text("done"), silence()]);
    let mut client = Client::of(&test, &["--jobs", "1"]);
    let slow = |id| json!({"id": id, "method": "tools/call", "params": {"name": "team"}});
    let interrupted = || {
        let journals = std::fs::read_dir(test.path(".runner/runs")).unwrap();
        let texts = journals.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
        texts.filter(|text| text.contains(r#""status":"interrupted""#)).count()
    };
    client.send(slow(1));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    assert!(client.call(json!({})).1.contains("limit of 1 tasks"));
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    wait_until("the run ends", || interrupted() == 1);
    while client.call(json!({})).1 != "done" {}

    client.send(slow(2));
    wait_until("the model is called", || test.server.chats_so_far() == 3);
    assert_eq!((client.hang_up(), interrupted()), (Some(0), 2));
}
