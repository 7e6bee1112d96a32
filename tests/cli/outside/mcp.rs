//! MCP, against the reference filesystem server and a server on the official Python package.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::peer;
use crate::support::*;

const TOKEN: &str = "mcp-0123456789";

struct Listening(Child);

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn team(server: Value) -> Test {
    let workflow = json!({"task": "Work.", "mcp_servers": {"shop": server}, "agents": {"A": {"tools": ["shop"]}}, "flow": {"agent": "A"}});
    Test::new(&workflow.to_string()).env("SHOP_TOKEN", TOKEN)
}

fn results(ran: &Ran) -> Vec<&str> {
    let messages =
        ran.chats.last().unwrap().messages().iter().filter(|message| message["role"] == "tool");
    messages.map(|message| message["content"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs the Python package mcp"]
fn paged_lists_errors_and_other_parts_over_http() {
    let mut server =
        Listening(peer("mcp_server.py").arg("http").stdout(Stdio::piped()).spawn().unwrap());
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let test = team(json!({"url": url, "headers": {"Authorization": "Bearer ${SHOP_TOKEN}"}}));
    let asked = [
        ("shop_add", json!({"a": 2, "b": "3"})),
        ("shop_add", json!({"a": 2})),
        ("shop_refuse", json!({})),
        ("shop_picture", json!({})),
        ("shop_whoami", json!({})),
    ];
    let ran = test.then([calls(&asked), text("done")]).run().exit(0);
    assert_eq!(ran.chats[0].body["tools"].as_array().unwrap().len(), 6, "three pages of two");
    insta::assert_snapshot!(results(&ran).join("\n---\n"));
    drop(server);
    test.runner(&["test", JOURNAL]).exit(0);
    test.run().exit(1).stderr_has("the MCP server `shop` did not start");
}

#[test]
#[ignore = "needs the Python package mcp"]
fn a_server_that_hangs_or_dies_fails_one_call() {
    let test = team(
        json!({"command": "python3", "args": [project().join("tests/peers/mcp_server.py"), "stdio"], "timeout": "15s"}),
    );
    let asked =
        [("shop_hang", json!({})), ("shop_die", json!({})), ("shop_add", json!({"a": 1, "b": 1}))];
    let ran = test.then([calls(&asked), text("done")]).run().exit(0);
    let [hung, died, added] = results(&ran)[..] else { panic!("{ran}") };
    assert!(
        hung.contains("did not finish within 15s")
            && died.contains("stderr: out of stock")
            && added == r#"{"sum":2}"#,
        "{ran}"
    );
}

#[test]
#[ignore = "needs Node.js"]
fn research_reads_through_the_filesystem_server() {
    let mut test = Test::workflow("research.yaml");
    for (name, value) in std::env::vars().filter(|(name, _)| {
        ["home", "npm_", "node_", "proxy"].iter().any(|part| name.to_lowercase().contains(part))
    }) {
        test = test.env(&name, &value);
    }
    let read = |path| call("files_read_text_file", json!({"path": path}));
    test.then([
        call("search", json!({"query": "backups retention"})),
        text("storage.md"),
        read("../../research.yaml"),
        read("storage.md"),
        text("35 days"),
    ]);
    test.then([
        text("facts"),
        text("plan"),
        satisfied(),
        text("35 days."),
        text("35 days. Sources: storage.md"),
    ]);
    let ran = test
        .run()
        .exit(0)
        .sent(3, "Error: Access denied")
        .sent(4, "kept for 35 days")
        .stdout_has("Sources: storage.md");
    assert_eq!(ran.chats[2].body["tools"].as_array().unwrap().len(), 1);
}
