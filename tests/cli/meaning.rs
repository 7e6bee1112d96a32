//! `search` with an embedder.

use crate::support::*;

const TOPICS: [&[&str]; 3] = [&["rent", "apartment"], &["lunch", "canteen"], &["leave", "holiday"]];

/// A text's vector says which topics it touches. `turn` makes another model of it.
fn embedder(turn: usize) -> Server {
    Server::start(move |request| {
        let vector = |text: &Value| {
            let text = text.as_str().unwrap().to_lowercase();
            let touches =
                |words: &[&str]| u8::from(words.iter().any(|word| text.contains(word))) * 5;
            let mut vector = [TOPICS.map(touches).to_vec(), vec![1]].concat();
            vector.rotate_left(turn);
            json!({"embedding": vector})
        };
        let inputs = request.body["input"].as_array().into_iter().flatten();
        raw(200, json!({"data": inputs.map(vector).collect::<Vec<_>>()}).to_string())
    })
}

fn flat(server: &Server) -> Test {
    let yaml = r#"
models: {small: {model: nomic-embed, base_url: "${EMBEDDER}"}}
tools: {docs: {search: {root: box, top: 1, embedding_model: small}}}
flow: {steps: [{tool: docs, args: {query: "{{ task }}"}}]}"#;
    Test::new(yaml)
        .env("EMBEDDER", &server.url("/v1"))
        .file("box/a.md", "# A\n\nLunch is at noon.\n\n# B\n\nRent is 950 euros.")
        .file("box/b.md", "Leave is 25 days, code ZX81.")
}

fn best(test: &Test, query: &str) -> String {
    test.run_with(&[query]).exit(0).json()[0]["text"].as_str().unwrap().into()
}

fn embedded(server: &Server) -> String {
    server.take_requests().iter().map(|request| request.body["input"].to_string()).collect()
}

#[test]
fn a_passage_is_found_by_its_meaning_or_by_its_words_and_the_run_replays() {
    let server = embedder(0);
    let test = flat(&server);
    assert!(best(&test, "zx81").starts_with("Leave"));
    assert!(best(&test, "How much do I pay for the apartment?").ends_with("950 euros."));
    let sent = embedded(&server);
    assert!(
        sent.contains("search_query: How much") && sent.contains("search_document: Leave"),
        "{sent}"
    );
    test.runner(&["test", JOURNAL]).exit(0);
    assert_eq!(embedded(&server), "");
}

#[test]
fn only_a_changed_passage_is_embedded_again() {
    let server = embedder(0);
    let test = flat(&server);
    best(&test, "canteen");
    embedded(&server);
    test.edit("box/a.md", "950", "975");
    assert!(best(&test, "apartment").contains("975"));
    let sent = embedded(&server);
    assert!(sent.contains("975") && !sent.contains("noon") && !sent.contains("ZX81"), "{sent}");
}

#[test]
fn another_model_under_the_same_name_rebuilds_the_vectors() {
    let (first, second) = (embedder(0), embedder(1));
    let test = flat(&first);
    best(&test, "canteen");
    assert!(best(&test.env("EMBEDDER", &second.url("/v1")), "apartment").contains("950"));
    assert!(embedded(&second).contains("noon"));
}

#[test]
fn an_embedder_that_fails_is_exit_4_and_the_vectors_are_kept() {
    let server = embedder(0);
    let mut test = flat(&server);
    best(&test, "canteen");
    for reply in [error(404, "no such model"), raw(200, r#"{"data": []}"#), raw(200, "<html>")] {
        let broken = Server::start(move |_| reply.clone());
        test = test.env("EMBEDDER", &broken.url("/v1"));
        test.run_with(&["canteen"]).exit(4).stderr_has("the embedder `nomic-embed` failed");
    }
    embedded(&server);
    best(&test.env("EMBEDDER", &server.url("/v1")), "canteen");
    assert!(!embedded(&server).contains("noon"));
}

#[test]
fn doctor_names_an_embedder_that_the_server_has() {
    let models = json!({"data": [{"id": "granite"}, {"id": "text-embedding-nomic"}]});
    let test = Test::workflow("ask.yaml")
        .route("/v1/models", raw(200, models.to_string()))
        .model(obliging);
    test.runner(&["doctor", "workflows/ask.yaml"])
        .stdout_has("the embedder `text-embedding-nomic`");
}

#[test]
fn ask_makes_a_follow_up_stand_alone_before_it_searches() {
    let test = Test::workflow("ask.yaml")
        .file(
            "box/a.md",
            "# Oslo\n\nThe Oslo office opens at 8.\n\n# Rome\n\nThe Rome office opens at 10.",
        )
        .replies([text("At 8."), text("When does the Rome office open?"), text("At 10.")]);
    let said = "When does the Oslo office open?\nAnd the other one?\n";
    let ran = test.piping(said, &["chat", "workflows/ask.yaml", "--input", "folder=box"]);
    ran.exit(0)
        .sent(1, "Follow-up: And the other one?")
        .stdout_has("> The Rome office opens at 10.");
}
