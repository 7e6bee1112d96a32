//! The commands that write, find and read a run.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Store;
use crate::support::served::Served;
use crate::support::*;

on_each_store!(
    a_run_is_listed_reported_replayed_and_rerun,
    a_journal_given_back_as_a_file_replays_with_no_database,
    the_largest_picture_is_stored_whole,
    a_run_has_one_writer_and_goes_on_after_a_kill,
    a_question_waits_and_a_chat_goes_on,
    the_page_lists_a_run_and_shows_it,
);

fn a_run_is_listed_reported_replayed_and_rerun(store: &Store) {
    let test = store.test(ONE_AGENT).replies([text("first"), text("second")]);
    let journals = ["One.", "Two."].map(|task| {
        let ran = test.finish(test.spawn(&["team.yaml", task, "--json"])).exit(0);
        ran.json()["journal"].as_str().unwrap().to_owned()
    });
    assert_eq!(test.path(".runner/runs").exists(), matches!(store, Store::Files));
    let listed = test.runner(&["runs", "--json"]).exit(0).json();
    assert_eq!([&listed[0]["task"], &listed[1]["journal"]], ["Two.", &journals[0]]);
    test.runner(&["report", "last", "--text"]).exit(0).stdout_has("second");
    let page = test.runner(&["report", &journals[0]]).exit(0).stdout;
    assert!(!page.contains(':') && test.read(page.trim()).contains("first"), "{page}");
    test.runner(&["team.yaml", "--replay", &journals[0]]).exit(0).stdout("first\n").requests(0);
    test.runner(&["rerun", &journals[0]]).exit(0).stdout("first\n").calls(0);
    test.runner(&["report", "last", "--text"]).exit(0).stdout_has("first");
}

fn a_journal_given_back_as_a_file_replays_with_no_database(store: &Store) {
    let test = store.test(ONE_AGENT).replies([text("a\0b 東京")]);
    let answer = test.runner(&["team.yaml", "Say \u{1}."]).exit(0).stdout;
    let lines = test.runner(&["report", "last", "--jsonl"]).exit(0).stdout;
    assert!(lines.contains(r"a\u0000b 東京"), "{lines}");
    test.runner(&["report", "last", "--jsonl", "-o", JOURNAL]).exit(0);
    test.runner(&["report", "last", "--jsonl", "-o", JOURNAL]).exit(2).stderr_has("is a journal");
    assert_eq!(test.read(JOURNAL), lines);

    let elsewhere = Test::new(ONE_AGENT).file(JOURNAL, lines);
    elsewhere.runner(&["team.yaml", "--replay", JOURNAL]).exit(0).stdout(&answer).requests(0);
}

fn the_largest_picture_is_stored_whole(store: &Store) {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(4, 3).write_to(&mut png, image::ImageFormat::Png).unwrap();
    // A reader stops at the picture's end, and these bytes do not compress.
    let mut png = png.into_inner();
    let noise =
        std::iter::successors(Some(1_u32), |x| Some(x.wrapping_mul(747_796_405).wrapping_add(1)));
    png.extend(noise.map(|x| x.to_be_bytes()[0]).take((20 << 20) - png.len()));
    let test = store.test(ONE_AGENT).file("a.png", &png).replies([text("Black.")]);
    test.runner(&["team.yaml", "--attach", "a.png"]).exit(0);
    let lines = test.runner(&["report", "last", "--jsonl"]).exit(0).stdout;
    let line: Value =
        lines.lines().find(|line| line.starts_with("{\"picture")).unwrap().parse().unwrap();
    assert!(BASE64_STANDARD.decode(line["picture"]["base64"].as_str().unwrap()).unwrap() == png);
    assert_eq!(test.runner(&["runs", "--json"]).exit(0).json()[0]["status"], "answered");
}

fn a_run_has_one_writer_and_goes_on_after_a_kill(store: &Store) {
    let yaml = "task: Go.\nagents: {A: {}}\nflow: {steps: [{agent: A}, {agent: A, task: More.}]}";
    let test = store.test(yaml).replies([text("begun"), silence()]);
    let mut first = test.spawn(&["team.yaml"]);
    wait_until("the second call", || test.server.chats_so_far() == 2);
    wait_until("its first is stored", || {
        test.runner(&["report", "last", "--jsonl"]).stdout.contains("begun")
    });
    test.runner(&["resume", "last"]).exit(2).stderr_has("another run is using it");
    first.kill().and_then(|()| first.wait()).unwrap();

    test.then([text("ended")]).runner(&["resume", "last"]).exit(0).stdout("ended\n").calls(1);
    test.runner(&["test", "last"]).exit(0);
}

fn a_question_waits_and_a_chat_goes_on(store: &Store) {
    let test =
        store.test("task: Go.\ntools: {q: {ask: {question: Well?}}}\nflow: {steps: [{tool: q}]}");
    test.runner(&["team.yaml"]).exit(6);
    test.runner(&["resume", "last", "--reply", "fine"]).exit(0).stdout("fine\n");

    test.write("team.yaml", ONE_AGENT);
    test.then([text("Hello, Ann.")]).piping("I am Ann.\n", &["chat", "team.yaml"]).exit(0);
    test.then([text("Ann.")])
        .piping("Who?\n", &["chat", "--continue"])
        .exit(0)
        .sent(0, "I am Ann.");
}

fn the_page_lists_a_run_and_shows_it(store: &Store) {
    let test = store.test(ONE_AGENT).replies([text("an answer to see")]);
    let ran = test.runner(&["team.yaml", "A task to see", "--json"]).exit(0).json();
    let mut page =
        Served::start(test.command(env!("CARGO_BIN_EXE_runner")).args(["ui", "--no-open"]));
    let home = page.address.split_off(page.address.find('/').unwrap());
    let get = |path: &str| page.http(&format!("GET {home}/{path}"), &[], "");
    assert!(get("").1.contains("A task to see"));
    let run = format!("run?journal={}", ran["journal"].as_str().unwrap());
    assert!(get(&run).1.contains("an answer to see"));
    assert_eq!([get(&format!("{run}x")).0, get(&format!("{run}%00")).0], [404, 404]);
}
