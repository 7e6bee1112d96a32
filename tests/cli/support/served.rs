//! A `runner serve` on loopback, and a bare A2A client for it. The benchmarks use it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

pub struct Served {
    pub child: Child,
    pub address: String,
}

impl Served {
    /// `command` is `runner serve`, without `--listen`.
    pub fn start(command: &mut Command) -> Self {
        Self::start_at(command, 0)
    }

    pub fn start_at(command: &mut Command, port: u16) -> Self {
        let mut child =
            command.args(["--listen", &port.to_string()]).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        let first = log.next().unwrap().unwrap();
        let address = first.split_once("http://").expect(&first).1.trim_end_matches('/').into();
        std::thread::spawn(move || log.count());
        Self { child, address }
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// `headers` replace the usual ones. HTTP/1.0 keeps a response from being chunked.
    pub fn open(&self, request: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let length = body.len().to_string();
        let usual = [("Host", &*self.address), ("A2A-Version", "1.0"), ("Content-Length", &length)];
        let all: std::collections::BTreeMap<_, _> = usual.iter().chain(headers).copied().collect();
        let all: String = all.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{request} HTTP/1.0\r\n{all}\r\n{body}").as_bytes()).unwrap();
        stream
    }

    pub fn http(&self, request: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let mut response = String::new();
        self.open(request, headers, body).read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    /// The whole JSON-RPC response.
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.http("POST /", &[], &rpc(method, params)).1.parse().unwrap()
    }

    /// Null if the server does not know it.
    pub fn get(&self, task: &Value) -> Value {
        self.call("GetTask", json!({"id": task["id"]}))["result"].take()
    }

    /// The task, once it has ended or waits.
    pub fn send(&self, params: Value) -> Value {
        let response = self.call("SendMessage", params);
        response["result"].get("task").unwrap_or_else(|| panic!("{response}")).clone()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn rpc(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

pub fn parts(parts: Value) -> Value {
    json!({"message": {"messageId": "m", "role": "ROLE_USER", "parts": parts}})
}

pub fn says(text: &str) -> Value {
    parts(json!([{"text": text}]))
}

pub fn answer_of(task: &Value) -> &Value {
    let part = &task["artifacts"][0]["parts"][0];
    part.get("data").unwrap_or(&part["text"])
}

pub fn state(task: &Value) -> &str {
    task["status"]["state"].as_str().unwrap().trim_start_matches("TASK_STATE_")
}

#[track_caller]
pub fn assert_is(task: &Value, expected: &str, words: &str) {
    let said = task["status"]["message"]["parts"][0]["text"].as_str().unwrap_or_default();
    assert!(state(task) == expected && said.contains(words), "{task:#}");
}

pub fn reply(task: &Value, text: &str) -> Value {
    let mut params = says(text);
    params["message"]["taskId"] = task["id"].clone();
    params
}

pub fn in_background(text: &str) -> Value {
    let mut params = says(text);
    params["configuration"] = json!({"returnImmediately": true});
    params
}

pub fn journal_of(task: &Value) -> String {
    format!(".runner/runs/team-{}.jsonl", task["id"].as_str().unwrap())
}

pub fn stored_journal_of(task: &Value) -> String {
    format!("store:team-{}", task["id"].as_str().unwrap())
}

pub fn in_context(text: &str, context: &str) -> Value {
    let mut params = says(text);
    params["message"]["contextId"] = context.into();
    params
}
