//! A small shop whose questions take two look-ups, and the replies of a checked turn.

use super::{Request, Response, Test, json, value};

const SHOP: &str = r#"
task: What does the item of order A-17 cost?
x-id: &id {type: object, properties: {id: {type: string}}, required: [id]}
tools:
  get_order:
    parameters: *id
    given: [id]
    lookup: {key: "{{ args.id }}", rows: [{match: [A-17], result: "One kettle, item K-204."}]}
  get_item:
    parameters: *id
    given: [id]
    lookup: {key: "{{ args.id }}", rows: [{match: [K-204], result: "It costs $38.50."}]}
agents:
  Manager: {}
"#;

/// `clerk` holds more keys for the agent that has both tools.
pub fn shop(clerk: &str, flow: &str) -> Test {
    Test::new(&format!("{SHOP}  Clerk: {{tools: [get_order, get_item], {clerk}}}\nflow: {flow}\n"))
}

pub fn clerk(keys: &str) -> Test {
    shop(keys, "{agent: Clerk}")
}

pub fn next_call(tool: &str, id: &str) -> Response {
    value(json!({"tool": tool, "arguments": {"id": id}}))
}

pub fn no_call() -> Response {
    value(json!({"tool": "none"}))
}

pub fn needs(what: &str) -> Response {
    value(json!({"still_needed": what}))
}

pub fn complete() -> Response {
    value(json!({"still_needed": null}))
}

pub fn schema_name(request: &Request) -> &str {
    request.body["response_format"]["json_schema"]["name"].as_str().unwrap_or_default()
}

/// Natively it guesses. Under a schema it looks both things up.
pub fn guesser(request: &Request) -> Response {
    let sent = request.text();
    let (has_order, has_price) = (sent.contains("K-204"), sent.contains("38.50"));
    match schema_name(request) {
        "next_call" if has_price => no_call(),
        "next_call" if has_order => next_call("get_item", "K-204"),
        "next_call" => next_call("get_order", "A-17"),
        "review" if has_price => complete(),
        "review" => needs("the price"),
        "magentic_progress_ledger" => super::satisfied(),
        "working" => value(json!({"query": null})),
        _ if has_price => super::text("It costs $38.50."),
        _ => super::text("It costs $12."),
    }
}
