//! Rerunning a batch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::{counting, rerun};
use crate::support::*;

const BATCH: &str = "
inputs: {rows: {type: array}}
agents: {A: {expect: [\"{{ answer != 'bad' }}\"]}}
flow: {steps: [{id: rows, each: '{{ inputs.rows }}', jobs: 4, agent: A, task: '{{ item }}'}]}
";

fn rows(rows: &[String]) -> String {
    format!("rows={}", json!(rows))
}

fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("row {number}")).collect()
}

#[test]
fn ten_rows_inserted_into_200_cost_ten_calls() {
    // Each item draws its own number, and has a share of a budget.
    let yaml = BATCH.replace("{{ item }}", "{{ item }} {{ random(1, 99999) }}");
    let test = counting(&format!("{yaml}limits: {{max_total_tokens: 100000}}"));
    let mut all = numbered(200);
    let before = test.runner(&["team.yaml", "--input", &rows(&all)]).exit(0).calls(200).json();
    let places = [0, 1, 17, 50, 51, 52, 120, 170, 190, 209];
    for place in places {
        all.insert(place, format!("new {place}"));
    }
    let after = rerun(&test, &["--input", &rows(&all)]).exit(0).calls(10).json();
    let kept = (0..210).filter(|index| !places.contains(index)).map(|index| after[index].clone());
    assert_eq!(kept.collect::<Value>(), before);
}

#[test]
fn five_failed_items_cost_five_calls_however_they_failed() {
    for failure in [error(400, "not this one"), text("bad")] {
        let is_mended = Arc::new(AtomicBool::new(false));
        let seen = is_mended.clone();
        let test = Test::new(BATCH).model(move |request| {
            let fails = request.messages()[0]["content"].as_str().unwrap().ends_with('3');
            if fails && !seen.load(SeqCst) { failure.clone() } else { text("good") }
        });
        test.runner(&["team.yaml", "--input", &rows(&numbered(50))]).exit(3);
        is_mended.store(true, SeqCst);
        assert_eq!(rerun(&test, &[]).exit(0).calls(5).json(), json!(vec!["good"; 50]));
    }
}

#[test]
fn items_are_written_as_they_end_and_whole_after_a_resume() {
    let long = "word ".repeat(1000) + "end";
    let test = Test::new(&BATCH.replace("jobs: 4", "jobs: 1"));
    let items = || -> Vec<Value> {
        let mut items: Vec<Value> =
            test.read("items.jsonl").lines().map(|line| line.parse().unwrap()).collect();
        items.sort_by_key(|item| item["index"].as_u64());
        items
    };
    test.then([text(&long), text("bad"), text("bad"), text("c"), error(401, "no")])
        .runner(&["team.yaml", "--input", &rows(&numbered(4)), "--items", "items.jsonl"])
        .exit(4);
    let first = items();
    assert_eq!(first.len(), 3);
    assert_eq!(first[0], json!({"step": "rows", "index": 0, "answer": long, "error": null}));
    assert!(first[1]["answer"].is_null());
    assert!(first[1]["error"].as_str().unwrap().contains("still at fault"));

    test.then([text("d")]).runner(&["resume", "last", "--items", "items.jsonl"]).exit(3);
    assert_eq!((&items()[..3], &items()[3]["answer"]), (&first[..], &json!("d")));
    rerun(test.then([text("b")]), &["--items", "items.jsonl"]).exit(0);
    assert_eq!((items().len(), &items()[1]["answer"]), (4, &json!("b")));
}

#[test]
fn items_replace_no_other_file() {
    let test = Test::new(BATCH);
    for target in ["team.yaml", JOURNAL, "-"] {
        test.runner(&["team.yaml", "--input", "rows=[1]", "--record", JOURNAL, "--items", target])
            .exit(2)
            .requests(0);
    }
    assert_eq!(test.read("team.yaml"), BATCH);
    counting(ONE_AGENT).runner(&["team.yaml", "--items", "items.jsonl"]).stderr_has("is empty");
}

#[test]
fn an_item_whose_model_kept_repeating_a_failed_call_is_tried_again() {
    let tool = "tools: {find: {lookup: {key: x, rows: [{match: [y], result: z}]}}}";
    let test = Test::new(&format!(
        "{}{tool}",
        BATCH.replace("{expect", "{grounding: warn, tools: [find], expect")
    ));
    let test = test.model(|request| match request.body["tools"] {
        Value::Null => text("bad"),
        _ => call("find", json!({})),
    });
    test.runner(&["team.yaml", "--input", "rows=[1]"]).exit(3).stderr_has("three times");
    assert_eq!(rerun(test.then([text("good")]), &[]).exit(0).calls(1).json(), json!(["good"]));
}

#[test]
fn from_a_step_inside_a_batch_holds_for_each_item_by_itself() {
    let test = counting(
        "
agents: {A: {}}
flow:
  steps:
    - {id: first, agent: A, task: Begin}
    - id: rows
      each: [a, b, c]
      jobs: 1
      steps:
        - {id: research, agent: A, task: 'Research {{ item }}'}
        - {id: draft, agent: A, task: 'Draft {{ item }}'}
        - {id: polish, agent: A, task: 'Polish {{ item }}'}
    - {id: later, each: [a, b], agent: A, task: 'Sum up {{ item }}'}
",
    );
    test.run().calls(12);
    for (from, calls) in [("first", 12), ("rows", 11), ("draft", 8), ("rows[1]", 5), ("later", 2)] {
        test.runner(&["rerun", JOURNAL, "--from", from]).exit(0).calls(calls);
    }
}
