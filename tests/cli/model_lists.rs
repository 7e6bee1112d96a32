//! `model` as a list: the next one takes over a turn.

use crate::support::*;

const MODELS: &str = "
task: Count.
models:
  small: {model: small}
  large: {model: large}
";

fn listed(agent: &str, rest: &str) -> Test {
    Test::new(&format!("{MODELS}agents: {{A: {{model: [small, large], {agent}}}}}\n{rest}"))
}

fn models(ran: &Ran) -> Vec<&str> {
    ran.chats.iter().map(|chat| chat.body["model"].as_str().unwrap()).collect()
}

#[test]
fn the_next_model_takes_over_from_a_failed_server_or_a_full_window() {
    let overflow = "This model's maximum context length is 64 tokens. However, you requested 900.";
    for failure in [error(401, "bad key"), error(400, overflow)] {
        listed("", "flow: {agent: A}")
            .model(move |request| match request.body["model"].as_str() {
                Some("small") => failure.clone(),
                _ => text("Three."),
            })
            .run()
            .exit(0)
            .stdout("Three.\n")
            .stderr_has("the model `large` takes over for A, from `small`");
    }
}

#[test]
fn it_sees_the_results_so_far_and_no_side_effect_is_repeated() {
    let test = listed(
        "tools: [order], expect: [\"{{ '7' in answer }}\"]",
        "tools: {order: {http: {method: POST, url: '${SHOP}/order'}}}\nflow: {agent: A}",
    )
    .env("SHOP", "SERVER")
    .route("/order", raw(200, "Receipt 7"))
    .replies([call("order", json!({})), text("Done."), text("Done!")])
    .replies([call("order", json!({})), text("Receipt 7.")]);
    let ran = test.run().exit(0).stdout("Receipt 7.\n").sent(3, "Receipt 7");
    assert_eq!(models(&ran), ["small", "small", "small", "large", "large"]);
    assert_eq!(ran.others.iter().filter(|request| request.path == "/order").count(), 1);
}

#[test]
fn after_failed_checks_it_does_not_see_the_guesses_that_were_refused() {
    let tool = "{given: [id], parameters: {type: object, properties: {id: {}}}, template: found}";
    let agent = "grounding: warn, tools: [find], expect: [\"{{ answer == 'Three.' }}\"]";
    let ran = listed(agent, &format!("tools: {{find: {tool}}}\nflow: {{agent: A}}"))
        .replies([call("find", json!({"id": "Z-99"})), text("No."), text("No!"), text("Three.")])
        .run()
        .stdout("Three.\n");
    assert_eq!(models(&ran), ["small", "small", "small", "large"]);
    assert!(ran.chats[1].body.to_string().contains("Z-99"));
    assert!(!ran.chats[3].body.to_string().contains("Z-99"));
}

#[test]
fn a_batch_escalates_its_failures_together_at_the_end() {
    let test = listed(
        "expect: [\"{{ answer == 'ok' }}\"]",
        "flow: {steps: [{each: [hard, easy, hard, easy], agent: A, task: '{{ item }}'}]}",
    )
    .model(|request| {
        let fails = request.body["model"] == "small" && request.text().contains("hard");
        text(if fails { "no" } else { "ok" })
    });
    let ran = test.run().exit(0);
    assert_eq!(ran.json(), json!(["ok", "ok", "ok", "ok"]));
    assert_eq!(models(&ran), [&["small"; 6][..], &["large"; 2]].concat());
}

#[test]
fn a_manager_gives_way_when_it_writes_no_ledger() {
    let agents = "agents: {M: {model: [small, large]}, W: {model: small}}";
    let flow = "flow: {magentic: {manager: M, participants: [W]}}";
    Test::new(&format!("{MODELS}{agents}\n{flow}"))
        .model(|request| match (request.body["model"] == "large", tokyo::is_ledger(request)) {
            (true, true) => satisfied(),
            (true, false) => text("Three."),
            (false, _) => text("Hmm."),
        })
        .run()
        .exit(0)
        .stdout("Three.\n")
        .stderr_has("it wrote no readable ledger");
}

#[test]
fn when_every_server_fails_each_is_named() {
    let ran = listed("", "flow: {agent: A}")
        .replies([error(401, "first says no"), error(401, "second says no")])
        .run_with(&["--json"])
        .exit(4);
    let message = ran.json()["error"].to_string();
    for part in ["small", "first says no", "large", "second says no"] {
        assert!(message.contains(part), "{message}");
    }
}
