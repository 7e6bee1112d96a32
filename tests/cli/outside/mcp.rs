//! MCP, against the reference filesystem server and the official Python package.

use super::{Listening, peer, report_of};
use crate::support::*;

const TOKEN: &str = "mcp-0123456789";

fn team(server: Value) -> Test {
    let workflow = json!({"task": "Work.", "mcp_servers": {"shop": server}, "agents": {"A": {"grounding": "warn", "tools": ["shop"]}}, "flow": {"agent": "A"}});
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
    let server = Listening::start(peer("mcp_server.py").arg("http"));
    let test =
        team(json!({"url": server.url, "headers": {"Authorization": "Bearer ${SHOP_TOKEN}"}}));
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
#[ignore = "needs two releases of the Python package mcp"]
fn an_old_and_a_new_python_server_start_even_if_that_takes_long() {
    let old = std::env::var("OLD_MCP_PYTHON").expect("OLD_MCP_PYTHON names a Python with mcp 1.6");
    let script = project().join("tests/peers/mcp_any_release.py");
    let start = |python: &str, release: &str, seconds: &str| {
        let test = team(json!({"command": python, "args": [script, seconds], "timeout": "5s"}));
        let ran = test.then([call("shop_release", json!({})), text("done")]).run().exit(0);
        assert!(results(&ran)[0].starts_with(release), "{ran}");
    };
    std::thread::scope(|scope| {
        for (python, release) in [(old.as_str(), "1.6."), ("python3", "2.")] {
            for seconds in ["0", "12"] {
                scope.spawn(move || start(python, release, seconds));
            }
        }
    });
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
    test.then([text("plan"), satisfied(), text("35 days."), text("35 days. Sources: storage.md")]);
    let ran = test
        .run()
        .exit(0)
        .sent(3, "Error: Access denied")
        .sent(4, "kept for 35 days")
        .stdout_has("Sources: storage.md");
    assert_eq!(ran.chats[2].body["tools"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs the Python package mcp"]
fn the_official_client_calls_a_served_team() {
    let test = tokyo::with(|_| None);
    for mode in ["auto", "legacy"] {
        let mut client = test.command("python3");
        client.args(peer("mcp_client.py").get_args()).args([mode, env!("CARGO_BIN_EXE_runner")]);
        let seen = report_of(client.args(["serve", "workflows/tokyo.yaml", "--mcp"]));
        assert_eq!(seen["tools"], json!(["tokyo"]), "{seen}");
        assert_eq!(seen["texts"], json!([tokyo::ANSWER]), "{seen}");
        assert_eq!((&seen["is_error"], &seen["summary"]["exit_code"]), (&json!(false), &json!(0)));
        assert!(seen["progress"].as_array().unwrap().contains(&json!("Round 1 of 8")), "{seen}");
    }
}
