//! A model that plays the Tokyo team well, for tests to bend one part of.

use super::{Request, Response, Test, call, json, ledger, satisfied, text};

pub const ANSWER: &str = "最高24℃、最低18℃。持ち物: 傘。過ごし方: 上野公園。注意点: 冷え。";

pub fn is_ledger(request: &Request) -> bool {
    request.last().contains("is_request_satisfied")
}

pub fn is_answer(request: &Request) -> bool {
    request.last().contains("Now write the final answer")
        || request.last().contains("Write the whole reply again")
            && !is_ledger(request)
            && tool(request).is_none()
}

pub fn tool(request: &Request) -> Option<&str> {
    request.body["tools"][0]["function"]["name"].as_str()
}

/// The owner of the first fact that the manager has not been shown.
pub fn next_speaker(request: &Request) -> Option<&'static str> {
    let owners = [
        ("- current_date_time", "TimeAgent"),
        ("- weather", "WeatherAgent"),
        ("- city_highlights", "LocalGuideAgent"),
    ];
    owners.into_iter().find(|(fact, _)| !request.text().contains(fact)).map(|(_, owner)| owner)
}

pub fn play(request: &Request) -> Response {
    let has_result = request.messages().iter().any(|message| message["role"] == "tool");
    match tool(request) {
        Some(tool) if has_result => text(&format!("{tool} has answered.")),
        Some(tool @ "get_date_time") => call(tool, json!({})),
        Some(tool) => call(tool, json!({"city": "東京"})),
        None if is_ledger(request) => next_speaker(request).map_or_else(satisfied, ledger),
        None if is_answer(request) => text(ANSWER),
        None if request.body.get("response_format").is_some() => text(r#"{"city": "東京"}"#),
        None => text("Ask each of the three."),
    }
}

/// The team, with its manager left to send for the facts.
pub fn managed() -> Test {
    let test = Test::workflow("tokyo.yaml");
    test.edit(&test.workflow, "    facts:\n", "    gather: managed\n    facts:\n");
    test
}

/// The same, on a model that plays well wherever `fault` gives nothing.
pub fn with(fault: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) -> Test {
    managed().model(move |request| fault(request).unwrap_or_else(|| play(request)))
}

/// The same, with a fault that strikes once.
pub fn once(
    applies: impl Fn(&Request) -> bool + Send + Sync + 'static,
    response: Response,
) -> Test {
    let response = std::sync::Mutex::new(Some(response));
    with(move |request| response.lock().unwrap().take_if(|_| applies(request)))
}

#[track_caller]
pub fn answers(test: &Test) -> super::Ran {
    test.run().exit(0).stdout(&format!("{ANSWER}\n"))
}
