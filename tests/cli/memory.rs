//! The `memory` tools.

use crate::support::*;

const NOTES: &str = "
task: My locker is 417.
tools: {notes: {memory: {file: notes.md}}}
agents: {A: {grounding: warn, tools: [notes]}}
flow: {agent: A}";

const STEPS: &str = "
tools: {notes: {memory: {}}}
flow:
  steps:
    - {tool: notes.remember, args: {text: '{{ task }}'}}
    - {id: all, tool: notes.recall, args: {query: ''}}
    - stop: '{{ steps.all.answer.memories | join(\" \") }}'";

#[test]
fn what_one_run_remembers_is_a_source_of_the_next() {
    let test = Test::new(&NOTES.replace("grounding: warn", "grounding: check"));
    test.then([
        call("notes_remember", json!({"text": "The user's locker\nis 417."})),
        text("Saved."),
    ]);
    let test = test.model(obliging);
    test.run().exit(0);
    assert_eq!(test.read("notes.md"), "- The user's locker is 417.\n");
    test.runner(&["rerun", JOURNAL]).exit(0).calls(0);

    let ran = test.then([text("It is 417.")]).run_with(&["Which locker is mine?", "--json"]);
    let claims = ran.exit(0).sent(0, "- The user's locker is 417.").json()["claims"].take();
    assert_eq!(claims[0]["source"], "notes.recall");
}

#[test]
fn a_memory_that_no_source_bears_out_is_not_written() {
    let test = Test::new(NOTES);
    let told = test.told("notes_remember", json!({"text": "The locker is 471."}), &[]);
    assert!(told.contains("nothing so far gives \"471\""), "{told}");
    let told = test.told("notes_remember", json!({"text": "The locker holds old boots."}), &[]);
    assert!(told.contains("Remember only what the user or a tool said"), "{told}");
    assert!(!test.path("notes.md").exists());

    test.told(
        "notes_remember",
        json!({"text": "The user prefers green tea."}),
        &["I love green tea"],
    );
    assert_eq!(test.read("notes.md"), "- The user prefers green tea.\n");
}

#[test]
fn a_persons_own_lines_are_read_and_kept() {
    let own = "# Mine\n\n* Tea is green.\nTea is at four.\n";
    for saved in resaved(own) {
        let test = Test::new(NOTES).file("notes.md", saved);
        assert!(test.told("notes_forget", json!({"text": "tea"}), &[]).contains("copy one whole"));
        assert_eq!(
            test.told("notes_forget", json!({"text": "green tea"}), &[]),
            "forgot: Tea is green."
        );
        assert_eq!(test.read("notes.md").replace('\r', ""), "# Mine\n\nTea is at four.\n");
    }
}

#[test]
fn of_a_long_memory_the_model_is_shown_what_fits_the_question() {
    let others: String = (0..500).map(|n| format!("- Shelf {n} is empty.\n")).collect();
    let test = Test::new(NOTES).file("notes.md", format!("- The bicycle is red.\n{others}"));
    let ran = test.then([text("done")]).run_with(&["Where is my bicycle?"]);
    ran.sent(0, "The bicycle is red.").sent(0, "Shelf 499").withheld(0, "Shelf 7 ");
    assert!(test.told("notes_recall", json!({"query": "shelf 7"}), &[]).contains("Shelf 7 is"));
}

#[test]
fn runs_that_share_a_memory_lose_no_entry() {
    let test = Test::new(
        "tools: {notes: {memory: {}}}
flow: {steps: [{each: '{{ range(10) }}', jobs: 4, tool: notes.remember, args: {text: '{{ task }} {{ item }}'}}]}",
    );
    let runs = ["ant", "bee", "cat", "dog"].map(|task| test.spawn(&["team.yaml", task]));
    for mut run in runs {
        drop(run.stdin.take());
        test.finish(run).exit(0);
    }
    assert_eq!(test.read(".runner/memory/team-notes.md").lines().count(), 40);
}

#[test]
#[cfg(feature = "a2a")]
fn each_served_context_has_a_memory_of_its_own() {
    use crate::support::served::{answer_of, in_context};
    let test = Test::new(STEPS);
    test.run_with(&["own"]).stdout("own\n");
    let served = test.serve(&[]);
    for (text, context, all) in [("a", "one", "a"), ("x", "../two", "x"), ("b", "one", "a b")] {
        assert_eq!(answer_of(&served.send(in_context(text, context))), all);
    }
    for text in ["first", "second"] {
        let body = json!({"model": "team", "messages": [{"role": "user", "content": text}]});
        let kind = [("Content-Type", "application/json")];
        let reply: Value =
            served.http("POST /v1/chat/completions", &kind, &body.to_string()).1.parse().unwrap();
        assert_eq!(reply["choices"][0]["message"]["content"], text);
    }
    test.run_with(&["too"]).stdout("own too\n");
}

#[test]
fn a_remembered_url_can_be_fetched_in_a_later_run() {
    let yaml = NOTES.replace("tools: {", "tools: {web: {fetch: {hosts: [127.0.0.1]}}, ");
    let test =
        Test::new(&yaml.replace("[notes]", "[notes, web]")).route("/mine", raw(200, "Hello"));
    let url = test.server.url("/mine");
    test.told("notes_remember", json!({"text": format!("My page is {url}.")}), &[&url]);
    assert_eq!(test.told("web", json!({"url": url}), &["Read my page."]), "Hello");
}
