//! What a caller of `runner serve` may set and see.

use crate::support::served::*;
use crate::support::*;

const READS: &str = "
inputs: {folder: {type: string, default: public}, name: {type: string, default: you}}
tools: {read: {read_file: {root: '{{ inputs.folder }}', path: note.txt}}}
flow: {steps: [{tool: read}]}
answer: '{{ answer }} for {{ inputs.name }}'";

fn reading(yaml: &str) -> Test {
    Test::new(yaml).file("public/note.txt", "news").file("staff/note.txt", "wages")
}

fn with_inputs(inputs: Value) -> Value {
    parts(json!([{"text": "Go."}, {"data": inputs}]))
}

fn card(served: &Served) -> String {
    served.http("GET /.well-known/agent-card.json", &[], "").1
}

#[test]
fn an_input_that_reaches_a_root_is_the_operators_to_set_or_to_allow() {
    let (test, staff) = (reading(READS), || with_inputs(json!({"folder": "staff"})));
    let served = test.serve(&[]);
    assert_is(&served.send(staff()), "REJECTED", "--allow-input folder");
    assert_eq!(answer_of(&served.send(with_inputs(json!({"name": "Ann"})))), "news for Ann");
    assert!(!card(&served).contains("folder"));

    let served = test.serve(&["--input", "folder=staff", "--input", "name=Bo"]);
    assert_eq!(answer_of(&served.send(says("Go."))), "wages for Bo");
    assert_is(&served.send(with_inputs(json!({"name": "Ann"}))), "REJECTED", "operator");

    let served = test.serve(&["--input", "folder=public", "--allow-input", "folder"]);
    assert_eq!(answer_of(&served.send(staff())), "wages for you");
    assert!(card(&served).contains("folder"));
}

#[test]
fn an_input_is_followed_to_where_it_steers() {
    const OPEN: &str =
        "open: {parameters: {properties: {p: {}, q: {}}}, read_file: {path: '{{ args.p }}'}}";
    let steering = [
        ("t: {command: {argv: '{{ inputs.x | split }}'}}", "{tool: t}"),
        ("t: {command: {argv: [ls], cwd: '{{ inputs[\"x\"] }}'}}", "{tool: t}"),
        ("t: {sql: {files: ['{{ inputs.x }}']}}", "{tool: t, args: {query: q}}"),
        ("t: {files: {root: public}}", "{tool: t.read, args: {path: '{{ inputs.x }}'}}"),
        ("t: {workflow: reads.yaml}", "{tool: t, args: {folder: '{{ inputs.x }}'}}"),
        ("t: {template: a}", "{tool: open, args: {p: '{{ inputs.x }}'}}"),
        ("t: {template: a}", "{each: '{{ [inputs.x] }}', tool: open, args: {p: '{{ item }}'}}"),
        (
            "t: {template: a}",
            "{set: {s: '{{ inputs.x }}'}}, {tool: open, args: {p: '{{ state.s }}'}}",
        ),
        (
            "t: {template: '{{ inputs.x }}'}",
            "{id: a, tool: t}, {tool: open, args: {p: '{{ steps.a.answer }}'}}",
        ),
    ];
    let team = |(tool, steps)| {
        let declared = "inputs: {x: {type: string}}\nstate: {s: {type: string, default: ''}}";
        let yaml = format!("{declared}\ntools: {{{OPEN}, {tool}}}\nflow: {{steps: [{steps}]}}");
        reading(&yaml).file("reads.yaml", READS)
    };
    for row in steering {
        // Callers may not give it, and nobody else has.
        team(row).runner(&["serve", "team.yaml", "--mcp"]).exit(2).stderr_has("--allow-input x");
    }
    for row in [
        ("t: {http: {url: 'http://shop.invalid/items/{{ inputs.x }}'}}", "{tool: t}"),
        ("t: {template: a}", "{tool: open, args: {p: fixed, q: '{{ inputs.x }}'}}"),
    ] {
        assert!(card(&team(row).serve(&[])).contains(r#"\"x\""#), "{row:?}");
    }
}

#[test]
fn an_edit_that_makes_an_input_steer_closes_it() {
    let test = reading(&READS.replace("{{ inputs.folder }}", "public"));
    let served = test.serve(&[]);
    test.write("team.yaml", READS);
    assert_is(&served.send(with_inputs(json!({"folder": "staff"}))), "REJECTED", "operator");
}

#[test]
fn a_wrong_flag_for_an_input_keeps_the_server_from_starting() {
    for flag in [["--allow-input", "foldr"], ["--input", "foldr=a"]] {
        let arguments = [&["serve", "team.yaml", "--mcp"][..], &flag].concat();
        reading(READS).runner(&arguments).exit(2).stderr_has("`folder`");
    }
}

#[test]
fn a_task_is_listed_only_for_one_who_knows_its_context() {
    let test = Test::new(ONE_AGENT).model(|request| text(&request.text()));
    let served = test.serve(&[]);
    let task = served.send(says("My secret."));
    let listed = |params| served.call("ListTasks", params)["result"].take();
    for params in [json!({}), json!({"contextId": ""}), json!({"contextId": "other"})] {
        assert_eq!(listed(params)["totalSize"], 0);
    }
    assert_eq!(listed(json!({"contextId": task["contextId"]}))["tasks"][0]["id"], task["id"]);

    served.send(in_context("My secret.", ""));
    assert_eq!(answer_of(&served.send(in_context("Hello.", ""))), "Be brief.\nHello.");
}

#[test]
fn a_quiet_stream_sends_comments() {
    use std::io::{BufRead, BufReader};
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let served = test.serve(&[]);
    let stream = served.open("POST /", &[], &rpc("SendStreamingMessage", says("Think.")));
    assert!(BufReader::new(stream).lines().any(|line| line.unwrap().starts_with(':')));
}
