//! A team whose fact's tool finds nothing recovers, or stops.
#![cfg(unix)]

use crate::support::clinic::schema_of;
use crate::support::shop::schema_name;
use crate::support::*;

/// The facts are written in the wrong order.
const ON_CALL: &str = r#"
task: Who is on call for the billing service?
tools:
  find_team:
    description: The team that owns a service.
    parameters: {type: object, properties: {service: {type: string}}, required: [service]}
    command: {argv: [grep, -e, "{{ args.service }}", services.txt]}
  find_person:
    description: Who is on call.
    parameters: {type: object, properties: {team: {type: string}}, required: [team]}
    command: {argv: [grep, -e, "{{ args.team }}", rota.txt]}
agents: {M: {}, Owners: {tools: [find_team]}, Rota: {tools: [find_person]}}
flow:
  magentic:
    manager: M
    participants: [Owners, Rota]
    gather: first
    facts: {person: {tool: find_person}, team: {tool: find_team}}
"#;

/// A model that never varies its phrase, unless a schema leaves it no choice.
fn on_call(services: &str) -> Ran {
    let test = Test::new(ON_CALL).file("services.txt", services).file("rota.txt", "ledger: Ines\n");
    let model = |request: &Request| match (schema_name(request), tokyo::tool(request)) {
        ("find_team", _) => {
            let choice = schema_of(request)["properties"]["service"]["enum"][0].as_str();
            value(json!({"service": choice.unwrap_or("billing service")}))
        }
        ("find_person", _) => value(json!({"team": "ledger"})),
        ("magentic_progress_ledger", _) => satisfied(),
        (_, Some("find_team")) if !clinic::has_result(request) => {
            call("find_team", json!({"service": "billing service"}))
        }
        _ if request.text().contains("Ines") => text("It is Ines."),
        _ => text("No idea."),
    };
    test.model(model).run()
}

#[test]
fn a_silent_failure_is_explained_and_another_argument_asked_for() {
    on_call("billing: ledger\n")
        .exit(0)
        .stdout("It is Ines.\n")
        .sent(1, "it found nothing for these arguments");
}

#[test]
fn a_fact_is_not_forced_without_the_one_that_leads_to_it_and_the_team_ends() {
    let ran = on_call("search: index\n")
        .exit(3)
        .stderr_has("nothing is left to try")
        .never_shows("Rota ←");
    assert!(!ran.chats.iter().any(tokyo::is_ledger), "{ran}");
}

#[test]
fn a_team_that_fetches_the_same_again_stalls_and_its_giving_up_is_no_answer() {
    let yaml = "task: Which town is it in?\ntools: {look: {template: It is open.}}\n\
                agents: {M: {}, A: {tools: [look]}}\nflow: {magentic: {manager: M, participants: [A]}}";
    let model = |request: &Request| {
        let has_just_looked = request.messages().last().unwrap()["role"] == "tool";
        match (schema_name(request), tokyo::tool(request)) {
            ("magentic_progress_ledger", _) => ledger("A"),
            ("next_call", _) => shop::no_call(),
            (_, Some(_)) if has_just_looked => text(&"Sorry. ".repeat(request.messages().len())),
            (_, Some(tool)) => call(tool, json!({})),
            _ if request.last().contains("reply only: Not found") => {
                text("It is unknown. Not found.")
            }
            _ => text("The data does not give the town."),
        }
    };
    let ran = Test::new(yaml).model(model).run().exit(3).stdout_has("Not found");
    ran.stderr_has("the team has stalled").never_shows("Round 4");
}

#[test]
fn a_denial_of_what_the_tool_has_just_given_does_not_reach_the_manager() {
    let yaml = "task: Is the office open?\ntools: {look: {template: It opens at 9.}}\n\
                agents: {M: {}, A: {tools: [look]}}\nflow: {magentic: {manager: M, participants: [A]}}";
    let script = [text("A looks."), ledger("A"), call("look", json!({}))];
    let script = script.into_iter().chain([text("That office does not exist."), satisfied()]);
    let ran = Test::new(yaml).replies(script).model(|_| text("It opens at 9.")).run().exit(0);
    ran.stderr_has("only A's result is passed on")
        .sent(4, "It opens at 9.")
        .withheld(4, "not exist");
}
