//! MCP servers that are old, new, slow, noisy or odd.

use crate::support::*;

fn team(server: Value) -> Test {
    let workflow = json!({"task": "Work.", "mcp_servers": {"kb": server},
        "agents": {"A": {"tools": ["kb"], "grounding": "warn"}}, "flow": {"agent": "A"}});
    Test::new(&workflow.to_string())
}

fn greeting() -> Value {
    json!({"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
        "serverInfo": {"name": "kb", "version": "1"}})
}

/// A server on HTTP. `list` gives the page for a cursor, and each tool gives its own name.
fn listing(list: impl Fn(&str) -> Value + Send + Sync + 'static) -> Server {
    Server::start(move |request| {
        let (id, params) = (&request.body["id"], &request.body["params"]);
        let result = match request.body["method"].as_str() {
            _ if id.is_null() => return raw(if request.method == "POST" { 202 } else { 405 }, ""),
            Some("initialize") => greeting(),
            Some("tools/list") => list(params["cursor"].as_str().unwrap_or_default()),
            _ => json!({"content": [{"type": "text", "text": params["name"]}]}),
        };
        let message = match result {
            Value::Null => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": 1, "message": "no"}})
            }
            result => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        };
        raw(200, format!("data: {}\n\n", message.to_string().replace("HALF", r"\ud83d")))
            .header("Content-Type", "text/event-stream")
    })
}

fn tools(names: &[&str]) -> Value {
    let tool = |name| json!({"name": name, "description": "Finds.", "inputSchema": {}});
    names.iter().map(tool).collect()
}

fn offered(ran: &Ran, field: &str) -> Vec<Value> {
    let tools = ran.chats[0].body["tools"].as_array().unwrap();
    tools.iter().map(|tool| tool["function"][field].clone()).collect()
}

#[test]
fn a_list_ends_however_its_pages_do() {
    for last in [json!(""), json!("2"), json!("broken"), json!("more")] {
        let is_broken = last == "broken";
        let server = listing(move |cursor| match cursor {
            "" => json!({"tools": tools(&["a"]), "nextCursor": 2}),
            "2" => json!({"tools": tools(&["a", "b"]), "nextCursor": last}),
            "broken" => Value::Null,
            endless => json!({"tools": [], "nextCursor": format!("{endless}+")}),
        });
        let ran = team(json!({"url": server.url("/")})).replies([text("hi")]).run().exit(0);
        assert_eq!(offered(&ran, "name"), ["kb_a", "kb_b"]);
        assert_eq!(ran.stderr.contains("did not list its tools after the first 2"), is_broken);
    }
}

#[test]
fn an_odd_tool_costs_no_other() {
    let server = listing(|_| {
        let from_php = json!({"name": "php", "inputSchema": {"properties": [], "required": null}});
        json!({"tools": [{"name": "bare", "description": 7}, {"title": "nameless"}, from_php],
            "_meta": {}})
    });
    let test = team(json!({"url": server.url("/")}));
    test.then([call("kb_bare", json!({"any": 1})), text("hi")]);
    let ran = test.run().exit(0).sent(1, "bare").stderr_has("a tool without a name");
    assert_eq!(offered(&ran, "parameters"), vec![json!({"type": "object", "properties": {}}); 2]);
}

#[test]
fn tools_whose_names_become_alike_are_numbered() {
    let server = listing(|_| json!({"tools": tools(&["天気", "時間", "1", "a.b", "a_b"])}));
    let test = team(json!({"url": server.url("/")}));
    let ran = test.then([call("kb_3", json!({})), text("hi")]).run().exit(0).sent(1, "時間");
    assert_eq!(offered(&ran, "name"), ["kb_2", "kb_3", "kb_1", "kb_a_b_4", "kb_a_b"]);
    assert_eq!(offered(&ran, "description")[1], "時間: Finds.");
}

#[test]
fn half_an_emoji_in_an_event_costs_one_character() {
    let server = listing(|_| json!({"tools": [{"name": "a", "description": "Cut HALF"}]}));
    let ran = team(json!({"url": server.url("/")})).replies([text("hi")]).run().exit(0);
    assert_eq!(offered(&ran, "description"), ["Cut \u{fffd}"]);
}

#[test]
fn one_tool_can_have_an_approval_of_its_own() {
    let server = listing(|_| json!({"tools": tools(&["read", "wipe"])}));
    let with = |usual: &str, tool: &str, own: &str| {
        team(json!({"url": server.url("/"), "approval": usual, "tools": {tool: {"approval": own}}}))
    };
    for test in [with("never", "wipe", "ask"), with("ask", "read", "never")] {
        test.then([call("kb_read", json!({})), call("kb_wipe", json!({}))]);
        test.run().exit(6).stderr_has("call wipe on kb");
    }
    with("never", "wpie", "ask").run().exit(2).stderr_has("no tool `wpie`; it has: read, wipe");
}

#[test]
fn a_server_that_runner_cannot_use_is_told_for_what_it_is() {
    let challenge = raw(401, "").header("WWW-Authenticate", "Bearer resource_metadata=\"/meta\"");
    let endpoint = raw(200, "event: endpoint\ndata: /messages\n\n");
    for (to_post, to_get, words) in [
        (challenge, raw(405, ""), "OAuth"),
        (raw(403, "no"), raw(405, ""), "(HTTP 403); give it a token"),
        (raw(405, ""), endpoint, "HTTP+SSE"),
        (raw(200, "<html>").header("Content-Type", "text/html"), raw(200, ""), "with text/html"),
        (raw(404, ""), raw(404, ""), "HTTP 404"),
    ] {
        let server =
            Server::start(
                move |request| {
                    if request.method == "POST" { to_post.clone() } else { to_get.clone() }
                },
            );
        team(json!({"url": server.url("/")})).run().exit(1).stderr_has(words).never_shows("::");
    }
}

/// A server on stdio. `before` runs at its start, and `cases` come before its usual responses.
#[cfg(unix)]
fn script(before: &str, cases: &str) -> Test {
    let (greeting, tools) = (greeting(), tools(&["find"]));
    let script = format!(
        r#"{before}
send() {{ printf '{{"jsonrpc":"2.0","id":%s,%s}}\n' "$id" "$1"; }}
while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $line in
        {cases}
        *'"initialize"'*) send '"result":{greeting}' ;;
        *tools/list*) send '"result":{{"tools":{tools}}}' ;;
        *tools/call*) send '"result":{{"content":[{{"type":"text","text":"found \ud83d"}}]}}' ;;
    esac
done
[ -z "$lingers" ] || {{ sleep 600 & wait; }}"#
    );
    // Behind a launcher, as with `npx`.
    team(json!({"command": "sh", "args": ["-c", "sh server.sh; true"]})).file("server.sh", script)
}

#[cfg(unix)]
fn finds(test: &Test, arguments: &[&str]) -> Ran {
    test.then([call("kb_find", json!({})), text("hi")]).run_with(arguments)
}

#[cfg(unix)]
#[test]
fn a_server_that_takes_only_one_handshake_is_started_in_that() {
    let discover = r#"*server/discover*) send '"result":{"resultType":"complete","ttlMs":0,"cacheScope":"private","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}' ;;"#;
    for cases in [
        "*server/discover*) exit 1 ;;".into(),
        format!(r#"{discover} *'"initialize"'*) exit 1 ;;"#),
        format!(
            r#"{discover} *'"initialize"'*) send '"error":{{"code":-32022,"message":"no"}}' ;;"#
        ),
    ] {
        finds(&script("", &cases), &[]).exit(0).sent(1, "found \u{fffd}");
    }
}

#[cfg(unix)]
#[test]
fn a_start_has_a_limit_of_its_own_also_after_a_death() {
    let test = script("sleep 1.2", "*dies*) exit 1 ;;");
    test.then([call("kb_find", json!({"it": "dies"}))]);
    finds(&test, &["--set", "mcp_servers.kb.timeout=1s"]).exit(0).sent(2, "found");
    test.run_with(&["--set", "mcp_servers.kb.start_timeout=100ms"])
        .exit(1)
        .stderr_has("raise its `start_timeout`");
}

#[cfg(unix)]
#[test]
fn other_output_hides_no_response_and_is_shown_when_none_comes() {
    finds(&script(r"printf 'starting\n\377 ready'", ""), &[]).exit(0).sent(1, "found");
    let broken = script("", r#"*tools/call*) send '"result":NaN' ;;"#);
    finds(&broken, &["--set", "mcp_servers.kb.timeout=1s"]).exit(3).sent(1, r#""result":NaN"#);
}

#[cfg(unix)]
#[test]
fn a_server_gets_sigterm_and_time_to_clean_up() {
    let before = "lingers=1; trap 'sleep 0.2; touch cleaned; exit' TERM";
    for (cases, limit) in [("", "1m"), ("*tools/call*) sleep 600 & wait ;;", "200ms")] {
        let test = script(before, cases);
        finds(&test, &["--set", &format!("mcp_servers.kb.timeout={limit}")]);
        assert!(test.path("cleaned").exists(), "{cases}");
    }
    let test = script(&format!("{before}; touch started; sleep 600 & wait"), "");
    let child = test.spawn(&["team.yaml"]);
    wait_until("the server runs", || test.path("started").exists());
    signal(&child, "INT");
    test.finish(child).exit(130);
    assert!(test.path("cleaned").exists());
}
