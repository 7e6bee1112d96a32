//! Everyday questions about a folder, put to the shipped assistant.

use crate::support::club::{SHED, club, pick};
use crate::support::shop::{complete, needs, no_call, schema_name};
use crate::support::*;

/// It searches once, holds to `answer`, and gives `reading` from the passage alone.
fn searching(words: &'static str, answer: &'static str, reading: &'static str) -> Test {
    club().model(move |request| match schema_name(request) {
        "next_call" if request.text().contains("line") && request.text().contains(SHED) => {
            no_call()
        }
        "next_call" => pick("search", json!({"query": words})),
        "review" => complete(),
        "relevance" => value(json!({"answer": reading})),
        "working" => value(json!({"query": null})),
        _ => text(answer),
    })
}

#[test]
fn an_agent_that_lacks_the_answer_has_its_documents_searched() {
    let recall = || pick("memory_recall", json!({"query": "shed"}));
    let gave_up = || text("Not found");
    let read = pick("files_read", json!({"path": "rules.txt"}));
    let misread = vec![read, complete(), text("Water butts."), value(json!({"answer": null}))];
    for before in [vec![recall(), needs("…")], vec![recall(), complete(), gave_up()], misread] {
        club()
            .then(before.into_iter().chain([complete(), text(SHED)]))
            .run_with(&["What did we agree to buy?"])
            .exit(0)
            .stderr_has("runner calls search for Assistant")
            .stdout_has("640 pounds");
    }
}

#[test]
fn an_agent_that_says_it_has_no_access_has_its_documents_searched() {
    club()
        .then([no_call(), text("I don't have access to your files."), complete(), text(SHED)])
        .run_with(&["What did we agree to buy?"])
        .stdout_has("640 pounds");
}

#[test]
fn what_is_the_askers_own_is_searched_for_and_not_guessed() {
    club()
        .then([no_call(), text("Try your files."), complete(), text(SHED)])
        .run_with(&["What did we agree to buy as our new shed?"])
        .stdout_has("640 pounds");
}

#[test]
fn a_plea_of_ignorance_is_a_decline_whatever_follows_it() {
    let plea = "The mower is not mentioned in the files. However, a shed costs 640 pounds.";
    let test = searching("new mower", plea, "640");
    test.run_with(&["What did the new mower cost?"]).exit(3).stdout_has("Not found");
    test.run_with(&["Is a new mower in the minutes?"]).exit(0);
}

#[test]
fn a_later_plea_is_a_decline_if_it_is_of_the_whole_question() {
    let padded = "We agreed to buy a shed. What the new mower cost is not mentioned.";
    let test = searching("new mower", padded, "a shed");
    let ran = test.run_with(&["What did the new mower cost?"]).exit(3);
    ran.stdout_has("- minutes/2026-10.md: # October We agreed");
    test.run_with(&["What did we agree to buy, and what did the mower cost?"]).exit(0);
    test.run_with(&["What did the new garden mower cost us?"]).exit(3);

    let padded = "We agreed to buy a shed. The amount is not mentioned.";
    let test = searching("new", padded, "a shed");
    test.run_with(&["How much is the mower?"]).exit(3);
    test.run_with(&["What did we agree to buy?"]).exit(0);
}

#[test]
fn a_true_sentence_about_something_else_is_declined() {
    let question = "How much did the new mower cost?";
    let ran = searching("new", SHED, "null").run_with(&[question]);
    ran.exit(3).stdout_has("Not found").sent(3, SHED).withheld(3, "files answer most");

    let reworded = "How much is the new hut?";
    searching("new", SHED, "640").run_with(&[reworded]).exit(0).calls(4);
}

#[test]
fn an_answer_in_the_models_own_words_is_read_again_too() {
    let padded = "Your records suggest some recent garden purchase, probably costing 640 overall.";
    searching("new", padded, "null").run_with(&["What did the mower cost?"]).exit(3);
    searching("new", padded, "a shed").run_with(&["What did the hut cost?"]).exit(0);
}

#[test]
fn a_short_file_is_read_again_whole() {
    let notes = "Hours\n\nSaturday: 8am to 1pm\n\n# Alder Growers Society\n";
    let read = pick("files_read", json!({"path": "shop.md"}));
    let answer = text("Alder Growers Society closes at 1 PM.");
    club()
        .file("shop.md", notes)
        .then([read, complete(), answer, value(json!({"answer": "1pm"}))])
        .run_with(&["How late is it open on Saturday?"])
        .exit(0)
        .sent(3, notes.trim());
}

#[test]
fn a_second_reading_must_find_the_same_answer() {
    let padded = "The hut was 640 pounds. That figure appears within your club records.";
    for (reading, exit) in
        [("640 pounds", 0), ("A shed", 3), ("None.", 3), ("The text does not say 640.", 3)]
    {
        searching("new", padded, reading).run_with(&["How much is the new hut?"]).exit(exit);
    }
}

#[test]
fn a_second_reading_from_a_line_on_another_subject_does_not_count() {
    for (answer, reading, after, exit) in
        [("Sage.", "Ochre", None, 0), ("Ochre.", "Sage", Some(no_call()), 3)]
    {
        let search = pick("search", json!({"query": "kitchen"}));
        club()
            .file("paint.txt", "Porch - Ochre\nKitchen - Sage\n")
            .then(
                [search, complete(), text(answer), value(json!({"answer": reading}))]
                    .into_iter()
                    .chain(after),
            )
            .run_with(&["What colour is the kitchen?"])
            .exit(exit);
    }
}

#[test]
fn two_files_are_joined_by_a_name_and_not_by_a_common_word() {
    for (note, exit) in [("The exam is with Tveit.", 0), ("The exam follows the report.", 3)] {
        let search = pick("search", json!({"query": "hydrology exam"}));
        let test = club().file("due.txt", "Hydrology report, Tveit: 9 May").file("note.txt", note);
        let test = test.model(move |request| match schema_name(request) {
            "next_call" if request.text().contains("9 May") => no_call(),
            "next_call" => search.clone(),
            "review" => complete(),
            "relevance" => value(json!({"answer": null})),
            _ => text("On 9 May."),
        });
        test.run_with(&["When is the hydrology exam?"]).exit(exit);
    }
}

#[test]
fn a_page_that_lacks_the_answer_has_a_link_followed() {
    let page = |html: &str| raw(200, html.to_owned()).header("Content-Type", "text/html");
    let home = "<a href=/home>Home</a> <a href=/fees>Fees</a> <a href=http://127.0.0.1:1/>Map</a>";
    let plea = "The page only lists links without any details of a swim.";
    for gap in [vec![needs("the price")], vec![complete(), text(plea)]] {
        let test = club().route("/home", page(home)).route("/fees", page("A swim will cost 4.50."));
        let (url, asked) = (test.server.url("/home"), gap.len() + 1);
        let site = format!("site={}", test.server.url("").replace("http://", ""));
        let after = [value(json!({"page": "Fees"})), complete(), text("4.50.")];
        test.then([value(json!({"url": url}))].into_iter().chain(gap).chain(after))
            .run_with(&[&format!("What does a swim cost at {url}?"), "--input", &site])
            .stdout("4.50.\n")
            .sent(asked, "pages:\n- Fees\nQuestion");
    }
}

#[test]
fn a_passage_with_all_the_words_of_the_question_costs_no_call() {
    let test = searching("shed", SHED, "null");
    test.run_with(&["What did we agree to buy in October?"]).exit(0).calls(3);
}

#[test]
fn a_file_that_an_answer_names_does_not_hide_where_it_is_from() {
    let answer = "From minutes/2026-10.md and members.csv, 640 pounds.";
    searching("new members", answer, "null").run_with(&["What did the mower cost?"]).exit(3);
}

#[test]
fn a_denial_that_a_document_makes_is_no_sign_of_giving_up() {
    let policy = "The cover ends on 9 May. It does not renew.";
    club()
        .file("cover.txt", policy)
        .then([pick("search", json!({"query": "cover"})), complete(), text(policy)])
        .run_with(&["When does the cover end?"])
        .exit(0)
        .calls(3);
}

#[test]
fn a_made_up_url_is_not_tried_again_and_the_folder_is_searched() {
    let guess = pick("fetch", json!({"url": "http://127.0.0.1:1/shed"}));
    let ran = club()
        .then([guess, needs("the shed"), no_call(), text(SHED)])
        .run_with(&["in October, what did we agree to buy"]);
    let ran = ran.exit(0).stderr_has("runner calls search for Assistant");
    let menu = |call: usize| ran.chats[call].body["response_format"].to_string();
    assert!(menu(0).contains("fetch") && !menu(2).contains("fetch"));
    assert!(!menu(0).contains("memory_recall"), "there is nothing to recall");
}

#[test]
fn an_order_to_remember_is_saved_in_the_persons_own_words() {
    let test = club().model(obliging);
    test.run_with(&["Remember that I have no car. Plan a trip."]);
    test.run_with(&["Remember that trip to Leeds and tell me the hotel"]);
    test.run_with(&["Remember that my dentist is Ray, on 555 0147."]).exit(0);
    let saved = test.read(".runner/memory/assistant-memory.md");
    assert_eq!(saved, "- my dentist is Ray, on 555 0147.\n");
}

#[test]
fn a_plain_question_is_not_offered_a_way_to_remember() {
    for (task, is_offered) in [
        ("Who is my dentist?", false),
        ("Is there a dentist?", false),
        ("what's my dentist called", false),
        ("My dentist is called Ray.", true),
        ("Who is my dentist? Note it down.", true),
        ("Can you keep in mind that I like tea?", true),
    ] {
        let ran = club().model(obliging).run_with(&[task]);
        assert_eq!(ran.chats[0].text().contains("memory_remember"), is_offered, "{task}");
    }
}
