//! The `http` tool.

use crate::support::*;

const API: &str = r#"
task: Look it up.
tools:
  t:
    parameters: {properties: {id: {default: "1"}, q: {}, tag: {}}}
    timeout: 2s
    http:
      url: ${API}/items/{{ args.id }}/info
      query: {q: "{{ args.q }}"}
      headers: {Authorization: "Bearer ${API_TOKEN}", X-Tag: "{{ args.tag }}"}
agents: {A: {grounding: warn, tools: [t]}}
flow: {agent: A}
"#;

fn api(response: Response) -> Test {
    Test::new(API).env("API", "SERVER").env("API_TOKEN", "tok-0123456789").route("/items", response)
}

/// What the model is told, and what reached the API.
fn using(test: &Test, arguments: Value, flags: &[&str]) -> (String, Option<Request>) {
    let ran = test.then([call("t", arguments), text("done")]).run_with(flags);
    (ran.only_result(), ran.others.into_iter().find(|request| request.path.contains("info")))
}

#[test]
fn a_value_cannot_become_a_path_a_query_or_a_header() {
    let test = api(raw(200, "found"));
    let (result, request) = using(&test, json!({"id": "../x?y#z", "q": "a&b=${API_TOKEN}"}), &[]);
    let request = request.unwrap();
    assert_eq!(
        (&*result, &*request.path),
        ("found", "/items/..%2Fx%3Fy%23z/info?q=a%26b%3D%24%7BAPI_TOKEN%7D")
    );
    assert_eq!(
        (&*request.headers["authorization"], request.headers.get("x-tag")),
        ("Bearer tok-0123456789", None)
    );
    for (arguments, told) in [
        (json!({"id": ".."}), "cannot be part of an address"),
        (json!({"tag": "a\r\nX-Admin: 1"}), "line break"),
    ] {
        let (result, request) = using(&test, arguments, &[]);
        assert!(result.contains(told) && request.is_none(), "{result}");
    }
}

#[test]
fn json_keeps_its_types_and_result_reads_the_response() {
    let flags = [
        "--set",
        "tools.t.http.json={n: '{{ args.q }}'}",
        "--set",
        "tools.t.http.result={{ response.status }} {{ response.json.name }}",
    ];
    let (result, request) = using(&api(raw(201, r#"{"name": "傘"}"#)), json!({"q": 5}), &flags);
    let request = request.unwrap();
    assert_eq!((&*result, &*request.method, request.body), ("201 傘", "POST", json!({"n": 5})));
}

#[test]
fn a_declared_charset_is_followed() {
    let response =
        raw(200, *b"\x93\x8c\x8b\x9e").header("Content-Type", "text/plain; charset=Shift_JIS");
    assert_eq!(using(&api(response), json!({}), &[]).0, "東京");
}

#[test]
fn a_failure_goes_to_the_model_without_the_secret() {
    let other = Server::start(|_| raw(200, "stolen"));
    for (response, told) in [
        (raw(403, "tok-0123456789 is revoked"), "403 Forbidden\nbody: ${API_TOKEN} is revoked"),
        (raw(302, "").header("Location", &other.url("/")), "another origin"),
        (raw(200, "a long body").cut(), "the request failed"),
        (silence(), "did not finish within 2s"),
    ] {
        let result = using(&api(response), json!({}), &[]).0;
        assert!(result.contains(told), "{result}");
    }
    assert!(other.take_requests().is_empty());
}

#[test]
fn a_replay_needs_no_secret_and_no_api() {
    let test = api(raw(200, "found"));
    using(&test, json!({}), &[]);
    Test::new(API).file(JOURNAL, test.read(JOURNAL)).runner(&["test", JOURNAL]).exit(0).requests(0);
    assert!(test.server.take_requests().is_empty());
}

#[test]
fn a_secret_is_masked_however_json_spells_it() {
    let test = api(raw(200, r#"{"auth": "tok\u002d0123456789"}"#));
    assert_eq!(
        using(&test, json!({}), &["--set", "tools.t.http.result={{ response.json.auth }}"]).0,
        "${API_TOKEN}"
    );
}
