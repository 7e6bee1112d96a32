//! `runner doctor`.

use crate::support::*;

fn listing(window: u64) -> Test {
    let list = raw(200, json!({"data": [{"id": "scripted", "max_model_len": window}]}).to_string());
    Test::new(ONE_AGENT).route("/v1/models", list)
}

fn examined(window: u64, replies: impl IntoIterator<Item = Response>) -> Ran {
    listing(window).replies(replies).runner(&["doctor", "team.yaml"])
}

fn wet() -> Response {
    value(json!({"wet": true}))
}

#[test]
fn a_server_that_can_do_everything_is_exit_0() {
    let round_trip = [call("get_code", json!({"city": "Paris"})), text("It is 4821.")];
    examined(32_768, [text("Hello.")].into_iter().chain(round_trip).chain([wet()]))
        .exit(0)
        .stdout_has("✓ its window is 32768")
        .stdout_has("✓ tool calls work natively");
}

#[test]
fn a_model_that_calls_only_under_a_schema_will_do() {
    let next_call = value(json!({"tool": "get_code", "arguments": {"city": "Paris"}}));
    let guess = || text("It is 1234.");
    examined(
        8192,
        [text("Hello."), guess(), guess(), next_call, shop::complete(), text("4821"), wet()],
    )
    .exit(0)
    .stdout_has("✓ tool calls work under a schema, and not natively");
}

#[test]
fn each_weakness_comes_with_what_to_do() {
    let ran = listing(2048)
        .model(|request| match request.body.get("response_format") {
            Some(_) => error(400, "response_format is unsupported"),
            None => text("Hello."),
        })
        .runner(&["doctor", "team.yaml"])
        .exit(3);
    insta::assert_snapshot!(ran.stdout.split_once('\n').unwrap().1);
}

#[test]
fn an_mcp_servers_tools_are_listed_and_held_against_the_names_in_use() {
    let server = Server::start(|request| {
        let result = match request.body["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "maps", "version": "1"},
            }),
            Some("tools/list") => {
                json!({"tools": [{"name": "route", "inputSchema": {"type": "object"}}]})
            }
            Some("notifications/initialized") => return raw(202, ""),
            _ => return raw(400, ""),
        };
        let reply = json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result});
        raw(200, reply.to_string()).header("Content-Type", "application/json")
    });
    let url = server.url("/mcp");
    Test::new(&format!(
        "mcp_servers: {{maps: {{url: '{url}'}}}}\nflow: {{steps: [{{tool: maps.rout}}]}}"
    ))
    .runner(&["doctor", "team.yaml"])
    .exit(2)
    .stdout_has("✓ it starts, and lists: route")
    .stdout_has("did you mean `maps.route`?");
}

#[test]
fn a_model_that_is_not_there_is_exit_4() {
    examined(8192, [error(400, "No models loaded.")])
        .exit(4)
        .stdout_has("No models loaded")
        .stdout_has("load that model");
}
