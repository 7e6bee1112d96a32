//! A value that a tool could take is followed, or offered on a menu, before an answer is accepted.

use crate::support::clinic::*;
use crate::support::shop::{no_call, schema_name};
use crate::support::*;

/// `room` and `doctor` hold more keys for those two tools.
fn clinic(room: &str, doctor: &str) -> Test {
    let tool = |name: &str, keys: &str| {
        format!(
            "  get_{name}: {{parameters: {{type: object, properties: {{id: {{type: string}}}}, required: [id]}},
    http: {{url: '${{CLINIC}}/{name}/{{{{ args.id }}}}', {keys}}}}}\n"
        )
    };
    let tools = [tool("visit", ""), tool("room", room), tool("doctor", doctor)].concat();
    Test::new(&format!(
        "task: On which floor is visit V-310?\ntools:\n{tools}
agents: {{A: {{tools: [get_visit, get_room, get_doctor]}}}}\nflow: {{agent: A}}"
    ))
    .env("CLINIC", "SERVER")
    .route("/visit/V-310", raw(200, r#"{"room": "R-12", "doctor": "D-77"}"#))
    .route("/room/R-12", raw(200, r#"{"floor": 4}"#))
}

const MAY_ACT: &str = "method: POST";

fn visit() -> Response {
    call("get_visit", json!({"id": "V-310"}))
}

fn pick(tool: &str, id: &str) -> Response {
    value(json!({"tool": tool, "arguments": {"id": id}}))
}

fn reached(ran: &Ran, path: &str) -> usize {
    ran.others.iter().filter(|request| request.path.starts_with(path)).count()
}

#[test]
fn runner_follows_a_lead_that_only_reads_and_one_that_fails_does_no_harm() {
    let ran = clinic("", "").replies([visit(), text("On floor 4."), no_call()]).run();
    let ran = ran.exit(0).stdout("On floor 4.\n").sent(1, r#""floor": 4"#).withheld(1, "Error");
    assert_eq!((reached(&ran, "/room"), reached(&ran, "/doctor")), (1, 1));
}

#[test]
fn a_failed_lead_that_the_model_then_picks_is_a_gap() {
    clinic("", "")
        .replies([visit(), text("It is D-77."), pick("get_doctor", "D-77")])
        .run_with(&["Who sees me at visit V-310?"])
        .exit(3)
        .stdout_has(r#"Not found: get_doctor {"id":"D-77"}"#);
}

#[test]
fn a_tool_that_may_act_is_called_only_if_the_model_picks_it() {
    let test = clinic(MAY_ACT, MAY_ACT).model(|request| match schema_name(request) {
        "review" => value(json!({"still_needed": null})),
        _ => text("On floor 4."),
    });
    let ran = test.then([visit(), text("It is in R-12."), no_call()]).run().exit(0);
    assert_eq!(reached(&ran, "/room") + reached(&ran, "/doctor"), 0);
    let menu = schema_of(&ran.chats[2]).to_string();
    assert!(
        menu.contains(r#"{"enum":["R-12"]}"#) && menu.contains(r#"{"const":"none"}"#),
        "{menu}"
    );

    let ran = test.then([visit(), text("It is in R-12."), pick("get_room", "R-12")]).run();
    assert_eq!(reached(&ran.exit(0).stdout("On floor 4.\n"), "/doctor"), 0);
}

#[test]
fn read_only_overrules_the_kind_and_approval_overrules_that() {
    for (keys, calls) in [("read_only: true", 1), ("read_only: true, approval: ask", 0)] {
        let test = clinic(MAY_ACT, MAY_ACT);
        test.edit("team.yaml", "get_room: {", &format!("get_room: {{{keys}, "));
        let ran = test.then([visit(), text("In R-12."), no_call()]).run().exit(0);
        assert_eq!(reached(&ran, "/room"), calls, "{keys}");
    }
    let test = clinic("", "");
    test.edit("team.yaml", "get_room: {", "get_room: {read_only: false, ");
    assert_eq!(reached(&test.then([visit(), text("In R-12."), no_call()]).run(), "/room"), 0);
}

fn listing(visits: &str) -> Test {
    let tool = "{parameters: {type: object, properties: {visit: {type: string}}, required: [visit]}, template: Done.}";
    let test = looking_at("").file("visits.json", visits);
    let tools = format!(
        "{{look: {{read_file: {{path: visits.json}}}}, get_notes: {tool}, cancel: {tool}}}"
    );
    let agents =
        "agents: {A: {tools: [look, get_notes, cancel]}}\nlimits: {max_tool_output: 1 MiB}";
    test.file("team.yaml", format!("tools: {tools}\n{agents}\nflow: {{agent: A}}"))
}

#[test]
fn code_marks_the_latest_record_and_a_tool_that_acts_is_not_on_the_menu() {
    let test = listing(VISITS).model(asserting("I can cancel it with cancel.", None));
    let ran =
        test.run_with(&["What was noted last?"]).exit(0).sent(2, "V-822 [latest day, lowest fee]");
    assert!(!schema_of(&ran.chats[2]).to_string().contains("cancel"));
    test.run_with(&["What was noted at the last booked visit?"]).sent(2, "V-457 [latest day]");
    test.run_with(&["What was noted at the earliest visit?"])
        .stderr_has(r#"get_notes {"visit":"V-196"}"#);
}

#[test]
fn ten_thousand_records_give_a_short_menu() {
    let visits: Value =
        (0..10_000).map(|n| json!({"visit": format!("V-{n}"), "fee": n % 7919})).collect();
    let ran =
        listing(&visits.to_string()).model(asserting("Nothing.", None)).run_with(&["The dearest?"]);
    let ran = ran.exit(0).sent(2, "V-7918 [highest fee]");
    assert!(ran.chats[2].last().len() + schema_of(&ran.chats[2]).to_string().len() < 1500);
}

#[test]
fn an_id_that_nobody_gave_is_refused_unless_given_is_empty() {
    let test = clinic("", "").model(|request| match schema_name(request) {
        "" => text("On floor 4."),
        _ => value(json!({"tool": "none", "still_needed": null, "query": null})),
    });
    let guess = || [call("get_room", json!({"id": "R-12"}))];
    assert_eq!(reached(&test.then(guess()).run().exit(3).sent(1, "Look it up first"), "/room"), 0);
    test.edit("team.yaml", "get_room: {", "get_room: {given: [], ");
    assert_eq!(reached(&test.then(guess()).run().exit(0), "/room"), 1);
}

#[test]
fn no_model_knows_of_its_own_what_an_id_stands_for() {
    clinic("", "").replies([text("On the ground floor."), no_call()]).run().exit(3);
}

#[test]
fn a_tool_that_acts_is_not_run_for_a_check_though_the_model_names_it() {
    for tool_calls in ["auto", "native"] {
        let yaml = format!(
            "models: {{default: {{tool_calls: {tool_calls}}}}}
tools:
  look: {{template: It is open.}}
  track: {{template: On its way.}}
  cancel: {{write_file: {{path: cancelled.txt, content: x}}}}
agents: {{A: {{tools: [look, track, cancel]}}}}\nflow: {{agent: A}}"
        );
        let test = Test::new(&yaml).model(|request| match schema_name(request) {
            "" if request.body["tools"].is_null() => text("It is open, in Bremen."),
            "" => call("cancel", json!({})),
            _ => value(json!({"tool": "cancel", "arguments": {}, "query": null})),
        });
        test.then([call("look", json!({})), text("It is open, in Bremen.")]);
        test.run_with(&["Is it open?"]).exit(3);
        assert!(!test.path("cancelled.txt").exists(), "{tool_calls}");
    }
}

#[test]
fn a_lead_whose_result_is_too_long_does_no_harm() {
    let test = clinic("", "").route("/doctor/D-77", raw(200, "notes ".repeat(100_000)));
    let ran = test.replies([visit(), text("On floor 4."), no_call()]).run();
    assert_eq!(reached(&ran.exit(0).withheld(1, "notes"), "/doctor"), 1);
}

#[test]
fn runner_follows_no_lead_where_the_task_names_another_of_its_kind() {
    let ran = clinic("", "")
        .model(|request| match schema_name(request) {
            "" => text("It is booked."),
            _ => value(json!({"tool": "none", "still_needed": null})),
        })
        .replies([visit()])
        .run_with(&["Is visit V-310 booked, and which floor is R-99 on?"]);
    assert_eq!(reached(&ran, "/room"), 0);
}

#[test]
fn an_id_that_went_to_the_wrong_tool_is_taken_to_the_one_that_is_named_for_it() {
    let test = clinic("", "").route("/room/V-310", raw(404, "no such room")).model(|request| {
        match schema_name(request) {
            "" => text("On floor 4."),
            _ => no_call(),
        }
    });
    test.replies([call("get_room", json!({"id": "V-310"}))])
        .run()
        .stderr_has("runner calls get_visit")
        .exit(0)
        .stdout("On floor 4.\n");
}

#[test]
fn a_model_that_has_given_up_is_not_told_that_it_has_the_answer() {
    let replies = [visit(), text("The floor is not listed."), no_call()];
    let test = clinic("method: POST", "method: POST").replies(replies).model(|_| no_call());
    test.run().sent(2, "none: no call above can give it").withheld(2, "already state it");
}
