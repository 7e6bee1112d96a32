//! The exported spans, decoded by the official protobuf definitions.

use super::{peer, report_of};
use crate::support::*;

const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

fn spans_of(test: Test, code: i32) -> Vec<Value> {
    let test = test
        .route("/v1/traces", raw(200, ""))
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", "SERVER")
        .env("TRACEPARENT", PARENT);
    let ran = test.run().exit(code);
    let exports = ran.others.iter().filter(|request| request.path == "/v1/traces");
    // Protobuf messages that follow one another are read as one.
    test.write("spans", exports.flat_map(|request| request.bytes.clone()).collect::<Vec<_>>());
    let spans =
        report_of(peer("read_spans.py").arg(test.path("spans"))).as_array().unwrap().clone();
    assert!(spans.iter().all(|span| span["trace"] == PARENT[3..35]));
    spans
}

/// Also proves that each span lies within its parent, and that none is an orphan.
fn tree(spans: &[Value]) -> String {
    fn under(spans: &[Value], parent: &Value, depth: usize) -> String {
        let children = spans.iter().filter(|span| span["parent"] == parent["id"]);
        let line = |span: &Value| {
            let time = |span: &Value, key: &str| span[key].as_u64().unwrap();
            assert!(
                depth == 0
                    || (time(parent, "start") <= time(span, "start")
                        && time(span, "end") <= time(parent, "end")),
                "{span}"
            );
            let error = span["attributes"]["error.type"].as_str().map(|kind| format!(" ✗ {kind}"));
            let own = format!(
                "{}{}{}\n",
                "  ".repeat(depth),
                span["name"].as_str().unwrap(),
                error.unwrap_or_default()
            );
            own + &under(spans, span, depth + 1)
        };
        children.map(line).collect()
    }
    let tree = under(spans, &json!({"id": PARENT[36..52]}), 0);
    assert_eq!(tree.lines().count(), spans.len(), "{tree}");
    tree
}

#[test]
#[ignore = "needs the Python package opentelemetry-proto"]
fn a_team_has_a_span_for_each_turn_call_and_tool() {
    let usage = json!({"id": "r1", "model": "scripted", "usage": {"prompt_tokens": 11, "completion_tokens": 3}, "choices": []});
    let first = events(&[delta(json!({"content": "plan"}), Some("stop")), usage]);
    let spans = spans_of(tokyo::once(|_| true, first), 0);
    let chat = spans.iter().find(|span| span["name"] == "chat scripted").unwrap();
    let mut attributes = chat["attributes"].clone();
    assert!(attributes["server.port"].take().is_u64());
    insta::assert_snapshot!(format!(
        "{}\n{} {attributes:#}",
        tree(&spans),
        chat["kind"].as_str().unwrap()
    ));
}

#[test]
#[ignore = "needs the Python package opentelemetry-proto"]
fn branches_and_included_workflows_keep_their_own_parents() {
    let yaml = "tools: {inner: {workflow: inner.yaml}}\nagents: {A: {tools: [inner]}}
flow: {steps: [{id: rows, each: [a, b], jobs: 2, agent: A, task: '{{ item }}'}]}";
    let inner =
        "agents: {B: {instructions: Inner., expect: [\"{{ task == 'a' }}\"]}}\nflow: {agent: B}";
    let test =
        Test::new(yaml).file("inner.yaml", inner).model(|request| match request.messages() {
            [only] => {
                calls(&[("inner", json!({"task": only["content"]})), ("invented", json!({}))])
            }
            _ => text("done"),
        });
    insta::assert_snapshot!(tree(&spans_of(test, 3)));
}
