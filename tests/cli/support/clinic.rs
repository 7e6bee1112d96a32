//! A clinic whose tools answer in records, and the replies to runner's own questions.

use super::shop::schema_name;
use super::{Request, Response, Test, Value, call, json, text, value};

pub const VISITS: &str = r#"[
{"visit": "V-310", "day": "2027-03-04", "state": "booked", "fee": 64.5},
{"visit": "V-822", "day": "2027-03-29", "state": "missed", "fee": 21.0},
{"visit": "V-457", "day": "2027-03-11", "state": "booked", "fee": 90.25},
{"visit": "V-196", "day": "2027-03-02", "state": "booked", "fee": 143.0}]"#;
pub const DOSE: &str = r#"{"drug": "ibrexan", "tablets": 14, "tablet_mg": 25, "weight_g": 1300}"#;

/// One agent with default settings, whose one tool `look` gives `result`.
pub fn looking_at(result: &str) -> Test {
    let result = json!(result);
    Test::new(&format!(
        "tools: {{look: {{template: {result}}}}}\nagents: {{A: {{tools: [look]}}}}\nflow: {{agent: A}}"
    ))
}

/// A model that looks, says `answer` whatever it is told, and gives `query` as its working.
pub fn asserting(answer: &str, query: Option<&str>) -> impl Fn(&Request) -> Response + use<> {
    let (answer, query) = (answer.to_owned(), json!({"query": query}));
    move |request| match schema_name(request) {
        "working" => value(query.clone()),
        "next_call" => value(json!({"tool": "none"})),
        _ if has_result(request) => text(&answer),
        _ => call("look", json!({})),
    }
}

pub fn has_result(request: &Request) -> bool {
    request.messages().iter().any(|message| message["role"] == "tool")
}

/// The schema that a request enforces.
pub fn schema_of(request: &Request) -> &Value {
    &request.body["response_format"]["json_schema"]["schema"]
}
