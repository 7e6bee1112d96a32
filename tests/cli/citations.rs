//! `grounding: cite`.

use crate::support::*;

const READER: &str = r#"
tools: {docs: {search: {root: box}}}
agents: {A: {grounding: cite}}
flow: {steps: [{tool: docs, args: {query: "{{ task }}"}}, {agent: A}]}
"#;

fn asking(question: &str, replies: &'static [&'static str]) -> Ran {
    let leave = "# Leave\n\nStaff get 25 days of leave.\nRequests go to the Tromsø office, which\nanswers by post.\n";
    let test = Test::new(READER)
        .file("box/leave.md", leave)
        .file("box/旅.md", "旅費は実費です。日当は三千円とする。");
    let is_retry = |request: &Request| request.text().contains("cannot be used");
    test.model(move |request| match request.body.get("response_format") {
        Some(_) => value(json!({"query": null, "answer": "no"})),
        None => text(replies[usize::from(is_retry(request)).min(replies.len() - 1)]),
    })
    .run_with(&[question])
}

#[test]
fn each_sentence_is_shown_with_the_one_that_it_rests_on() {
    asking("How much leave is there?", &["You get 25 days. It is answered by post."])
        .exit(0)
        .stdout(
            "You get 25 days. It is answered by post.\n\n\
         > Staff get 25 days of leave.\n> — leave.md:3\n\n\
         > Requests go to the Tromsø office, which answers by post.\n> — leave.md:4\n",
        );
    asking("日当はいくらですか？", &["三千円です。"])
        .exit(0)
        .stdout_has("> 日当は三千円とする。\n> — 旅.md:1");
}

#[test]
fn a_bare_yes_or_no_stands_only_if_the_quotation_alone_gives_the_same() {
    let question = "Do staff get leave?";
    asking(question, &["No."]).exit(0).stdout_has("No.\n\n> ").withheld(1, "Tromsø");
    let ran = asking(question, &["Yes, staff get leave."]).exit(0);
    assert!(ran.stdout.starts_with("Staff get 25 days of leave.\n\n> "), "{ran}");
}

#[test]
fn words_that_only_repeat_the_question_or_are_about_someone_else_are_declined() {
    asking("Who gets leave, in days?", &["Leave"]).exit(3).stdout_has("Not found");
    asking("What leave did Ann Lee take in 1955?", &["25 days"]).exit(3).stdout_has("Not found");
}

#[test]
fn a_misspelt_name_gets_a_second_try() {
    asking("Where do requests for leave go?", &["Trondheim.", "Tromsø."])
        .exit(0)
        .stdout_has("leave.md:4");
}

#[test]
fn what_no_result_says_is_withheld() {
    for invented in [
        &["The line manager signs it."],
        &["25 days. Unused leave expires each spring."],
        &["30 days."],
    ] {
        let ran = asking("What about leave?", invented).exit(3).stdout_has("Not found");
        assert!(!ran.stdout.contains(invented[0]), "{ran}");
    }
    asking("Who signs for leave?", &["Not found"]).exit(3);
}

#[test]
fn any_tools_result_can_be_cited() {
    let yaml = "task: When is it open?\ntools: {hours: {template: It opens at dawn.}}
agents: {A: {tools: [hours], grounding: cite}}\nflow: {agent: A}";
    Test::new(yaml)
        .replies([call("hours", json!({})), text("From dawn.")])
        .run()
        .exit(0)
        .stdout("From dawn.\n\n> It opens at dawn.\n> — hours\n");
}

#[test]
fn a_bare_not_found_is_declined_although_the_instructions_and_a_passage_have_those_words() {
    let test = Test::workflow("ask.yaml").file("box/a.md", "The germ was not found in France.");
    let test = test.model(|request| match request.body["response_format"] {
        Value::Null => text("Not found."),
        _ => text(r#"{"still_needed": null, "answer": "France"}"#),
    });
    test.run_with(&["Which edict ended it in France?", "--input", "folder=box"])
        .exit(3)
        .never_shows("still at fault")
        .never_shows("a.md:1");
}
