//! The shipped workflows, on scripted models.

use crate::support::*;

#[test]
fn each_mode_of_dice_sends_its_own_request() {
    let first = |mode: &str| {
        let test = Test::workflow("dice.yaml");
        let ran = test.runner(&[&test.workflow, "--dry-run", "--input", &format!("mode={mode}")]);
        format!("{mode}: {:#}\n", ran.exit(0).json())
    };
    insta::assert_snapshot!(["plain", "add", "replace"].map(first).concat());
}

#[test]
fn dice_really_rolls_for_a_model_that_only_says_so() {
    let test = Test::workflow("dice.yaml").model(|request| {
        let results = request.messages().iter().filter(|message| message["role"] == "tool");
        let results: Vec<_> = results.map(|result| result["content"].as_str().unwrap()).collect();
        if results.is_empty() {
            text("正午です。7 が出ました。")
        } else {
            text(&results.join(" "))
        }
    });
    let ran = test.run().exit(0);
    let roll = test.events("tool_returned").pop().unwrap();
    assert_eq!(roll["tool"], "GetDiceRoll");
    ran.stdout_has(roll["result"].as_str().unwrap());
}

/// Calls each phase's tools, and then reports. As the judge it finds one pair in conflict.
pub fn analyst(request: &Request) -> Response {
    let items = |items: &[&str]| json!({"items": items});
    let phase = |name: &str| request.last().contains(&format!("phase `{name}`"));
    if request.text().contains("A and B") {
        let both_possible = !request.last().contains("→ Shops\nB: Be offline");
        value(json!({"reason": "So it seems.", "both_possible": both_possible}))
    } else if request.body.get("response_format").is_some() {
        value(
            json!({"action_type": "tool_call", "tool_name": "t", "tool_args": null, "action_result": "noted", "comment": "A scraper.", "next_planning_state": null}),
        )
    } else if phase("plan") {
        calls(&[
            ("decompose_functional_reqs", items(&["fetch pages", "parse", "fetch pages"])),
            ("decompose_nonfunctional_reqs", items(&["polite"])),
        ])
    } else if phase("do") {
        let question = json!({"question": "Which sites?"});
        calls(&[("check_clarifications", question), ("ask_further_wishes", json!({}))])
    } else if phase("act") {
        call("add_architecture_references", items(&["work queue"]))
    } else {
        text("Done.")
    }
}

#[test]
fn the_analyst_keeps_answers_and_contradictions_and_moves_its_phase() {
    let ran = Test::workflow("requirements.yaml")
        .model(analyst)
        .run_with(&["--reply", "Shops", "--reply", "Be offline"])
        .exit(0);
    insta::assert_snapshot!(ran.stderr_has("phase: check → act").stdout);
}

#[test]
fn design_and_review_go_back_and_forth_until_the_review_passes() {
    let test = Test::workflow("requirements-review.yaml").model(|request| match request.text() {
        sent if sent.starts_with("Design") => text(if sent.contains("also covers: retries") {
            "second design"
        } else {
            "first design"
        }),
        sent if sent.starts_with("Review") => value(if sent.contains("second") {
            json!({"gaps": [], "approved": true})
        } else {
            json!({"gaps": ["retries"], "approved": false})
        }),
        _ => analyst(request),
    });
    test.run_with(&["--reply", "Shops", "--reply", ""])
        .exit(0)
        .calls(14)
        .stdout_has("Which sites? → Shops")
        .stdout_has("second design\n\n# Review\n\nApproved.");
}

#[test]
fn triage_reads_a_csv_however_it_was_saved() {
    let test = Test::workflow("triage.yaml").model(|request| {
        let sent = request.messages()[1]["content"].as_str().unwrap();
        match sent.split("\n\nReply with JSON").next().unwrap() {
            ticket if ticket.contains("spam") => text("?"),
            ticket => value(json!({"summary": ticket, "category": "bug", "priority": "low"})),
        }
    });
    let expected = concat!(
        r#"{"id":"7","summary":"id: 7\nbody: 落ちる; a,\nb","category":"bug","priority":"low"}"#,
        "\n",
        r#"{"id":"8","summary":null,"category":null,"priority":null}"#,
        "\n",
    );
    for separator in [",", ";", "\t"] {
        for saved in resaved(
            &"Tickets|\n\nid|body\n7|\"落ちる; a,\nb\"\n|\n8|spam\n".replace('|', separator),
        ) {
            test.write("t.csv", saved);
            test.run_with(&["--input", "tickets=@t.csv"])
                .exit(3)
                .stdout(expected)
                .stderr_has("rows[1]");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_serious_finding_is_exit_7_even_if_the_merge_drops_it() {
    let finding = |severity| {
        value(json!({"findings": [{"file": "a.py", "problem": "bad", "severity": severity}]}))
    };
    for (reviewed, merged, code) in
        [("minor", "minor", 0), ("minor", "serious", 7), ("serious", "minor", 7)]
    {
        let test = Test::workflow("code-review.yaml").replies([
            finding(reviewed),
            finding("minor"),
            finding(merged),
        ]);
        let arguments = ["--set", "tools.git_diff.command.argv=[echo, +change]"];
        test.run_with(&arguments)
            .exit(code)
            .sent(1, "+change")
            .stdout(&format!("- **{merged}** `a.py`: bad\n"));
    }
    let test = Test::workflow("code-review.yaml");
    test.run_with(&["--set", "tools.git_diff.command.argv=['true']"])
        .exit(0)
        .calls(0)
        .stdout("No changes to review.\n");
}

#[test]
fn table_sends_back_a_query_for_a_country_that_no_row_has_and_prints_the_one_that_ran() {
    let query = |country| format!("SELECT sum(total) FROM invoices WHERE country = '{country}'");
    let asks = |country| value(json!({"tool": "query", "arguments": {"query": query(country)}}));
    let test = Test::workflow("table.yaml");
    test.then([asks("United States"), asks("USA"), shop::complete(), text("It is 1650.15.")])
        .run()
        .exit(0)
        .sent(1, "Its values are: ")
        .stdout(&format!("It is 1650.15.\n\n{}\n", query("USA")));
}
