//! Slots that share one window, against SmolLM2 135M on a real `llama-server`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use super::Listening;
use crate::support::*;

/// Each item takes a third of the window.
const BATCH: &str = r#"
agents:
  A:
    temperature: 0
    max_tokens: 100
    output_schema: {type: object, properties: {urgent: {enum: [true]}}, required: [urgent], additionalProperties: false}
flow:
  steps:
    - each: "{{ range(6) | list }}"
      jobs: 4
      agent: A
      task: "Ticket {{ item }}. {{ 'The printer is out of paper. ' * 90 }}"
"#;

fn is_ready(address: &str) -> std::io::Result<bool> {
    let (mut stream, mut status) = (TcpStream::connect(address)?, [0; 12]);
    stream.write_all(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")?;
    stream.read_exact(&mut status).map(|()| status.ends_with(b"200"))
}

#[test]
#[ignore = "needs llama.cpp"]
fn items_that_overflow_the_window_only_together_are_all_answered() {
    let model = std::env::var("SMOLLM2_GGUF").expect("SMOLLM2_GGUF names the model's file");
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = Command::new("llama-server");
    command.args(["--model", &model, "--alias", "scripted", "--chat-template", "chatml"]);
    command.args(["--port", &port, "--ctx-size", "2048", "--parallel", "4", "--kv-unified"]);
    let child = command.stderr(Stdio::null()).spawn().unwrap();
    let server = Listening { child, url: format!("http://127.0.0.1:{port}/v1") };
    wait_until("the model is loaded", || is_ready(&format!("127.0.0.1:{port}")).unwrap_or(false));

    let ran = Test::new(BATCH).env("OPENAI_BASE_URL", &server.url).run().exit(0);
    assert_eq!(ran.stderr_has("share one window").json(), json!(vec![json!({"urgent": true}); 6]));
}
