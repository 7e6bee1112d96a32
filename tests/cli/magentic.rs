//! Each branch of the Magentic loop.

use crate::support::*;

const TEAM: &str = "
task: Write a poem.
agents:
  Manager: {instructions: Lead.}
  Writer: {description: Writes.}
  Critic: {description: Judges.}
flow:
  magentic: {manager: Manager, participants: [Writer, Critic]}
limits: {max_stalls: 1, max_resets: 1}
";

fn team(replies: impl IntoIterator<Item = Response>) -> Test {
    Test::new(TEAM).replies([text("PLAN")]).replies(replies)
}

#[test]
fn the_tokyo_team_gathers_its_facts_and_answers() {
    let ran = tokyo::answers(&tokyo::with(|_| None))
        .calls(12)
        .sent(11, "最高24℃")
        .sent(11, "get_city_highlights has answered");
    let format = &ran.chats[1].body["response_format"]["json_schema"];
    assert_eq!(
        (&format["name"], &format["strict"]),
        (&json!("magentic_progress_ledger"), &json!(true))
    );
    assert_eq!(
        format["schema"]["properties"]["next_speaker"]["properties"]["answer"]["enum"],
        json!(["TimeAgent", "WeatherAgent", "LocalGuideAgent"])
    );
}

#[test]
fn facts_come_first_and_a_call_without_arguments_needs_no_model() {
    let ran = tokyo::answers(&Test::workflow("tokyo.yaml").model(tokyo::play))
        .calls(7)
        .sent(0, "- current_date_time: 2")
        .sent(4, "最高24℃")
        .never_shows("overruled");
    assert!(ran.chats.iter().all(|request| tokyo::tool(request) != Some("get_date_time")));
}

#[test]
fn the_plan_comes_first_where_a_look_up_could_come_too_soon() {
    for settings in [
        &["flow.magentic.auto_approve=false"][..],
        &["tools.get_city_highlights.read_only=false"],
        &[
            "agents.Writer.description=Writes.",
            "flow.magentic.participants=[TimeAgent, WeatherAgent, LocalGuideAgent, Writer]",
        ],
    ] {
        let test = Test::workflow("tokyo.yaml").model(tokyo::play);
        let arguments: Vec<_> = settings.iter().flat_map(|setting| ["--set", setting]).collect();
        test.run_with(&[&arguments[..], &["--yes"]].concat())
            .exit(0)
            .sent(0, "Write the plan")
            .sent(0, "Still missing: current_date_time");
    }
}

#[test]
fn a_reply_is_relayed_once_under_its_name() {
    let ran = team([
        ledger("Writer"),
        text("DRAFT"),
        ledger("Critic"),
        text("GOOD"),
        ledger("Writer"),
        text("FINAL"),
        satisfied(),
        text("poem"),
    ])
    .run();
    let ran = ran
        .exit(0)
        .stdout("poem\n")
        .sent(4, "Writer said (tool results outrank this):\nDRAFT")
        .sent(6, "Critic said");
    assert_eq!([6, 8].map(|call| ran.chats[call].text().matches("DRAFT").count()), [1, 1]);
}

#[test]
fn the_managers_conversation_only_grows_at_its_end() {
    let ran = team([ledger("Writer"), text("DRAFT"), satisfied(), text("poem")])
        .run()
        .exit(0)
        .withheld(3, "scripted reason");
    for pair in [0, 1, 3, 4].windows(2) {
        assert!(
            ran.chats[pair[1]].messages().starts_with(ran.chats[pair[0]].messages()),
            "{pair:?}"
        );
    }
}

#[test]
fn a_stall_replans_with_the_failure_in_view_and_then_forgets_it() {
    team([
        ledger("Writer"),
        text("DUD"),
        stalled("Writer"),
        text("FACTS 2"),
        text("PLAN 2"),
        satisfied(),
        text("poem"),
    ])
    .run()
    .exit(0)
    .stderr_has("Replanning (reset 1 of 1)")
    .stderr_has("Round 3 of 20")
    .sent(4, "DUD")
    .sent(6, "PLAN 2")
    .withheld(6, "DUD");
}

#[test]
fn progress_takes_a_stall_back() {
    team([
        stalled("Writer"),
        text("a"),
        ledger("Critic"),
        text("b"),
        stalled("Writer"),
        text("c"),
        satisfied(),
        text("poem"),
    ])
    .run_with(&["--set", "limits.max_stalls=2"])
    .exit(0)
    .never_shows("Replanning");
}

#[test]
fn the_reset_limit_still_answers() {
    team([
        stalled("Writer"),
        text("FACTS 2"),
        text("PLAN 2"),
        stalled("Writer"),
        text("half a poem"),
    ])
    .run()
    .exit(3)
    .stdout("half a poem\n")
    .stderr_has("max_resets")
    .sent(5, "max_resets");
}

#[test]
fn the_round_limit_still_answers() {
    tokyo::managed()
        .env("MAGENTIC_MAX_ROUNDS", "1")
        .replies([
            text("plan"),
            ledger("TimeAgent"),
            call("get_date_time", json!({})),
            text("21:52"),
            text("天気は不明です"),
        ])
        .run()
        .exit(3)
        .stdout_has("天気は不明です")
        .stderr_has("max_rounds")
        .stderr_has("`weather` is missing");
}

#[test]
fn no_replan_is_paid_for_in_the_last_round() {
    team([stalled("Writer"), text("nothing")])
        .run_with(&["--set", "limits.max_rounds=1"])
        .exit(3)
        .never_shows("Replanning");
}

#[test]
fn a_manager_that_is_never_satisfied_is_stopped_by_finish_when() {
    let test = tokyo::with(|request| {
        tokyo::is_ledger(request)
            .then(|| ledger(tokyo::next_speaker(request).unwrap_or("LocalGuideAgent")))
    });
    test.run_with(&["--set", "agents.Manager.grounding=warn"])
        .exit(0)
        .stderr_has("`finish_when` holds");
}

#[test]
fn feedback_revises_the_plan_and_an_empty_reply_approves_it() {
    team([text("RHYMING PLAN"), satisfied(), text("poem")])
        .run_with(&[
            "--set",
            "flow.magentic.plan_review=true",
            "--reply",
            "Make it {{ rhyme }}",
            "--reply",
            "",
        ])
        .exit(0)
        .sent(1, "Make it {{ rhyme }}")
        .sent(2, "RHYMING PLAN")
        .stderr_has("✓ plan approved");
}

#[test]
fn a_review_with_nobody_there_waits() {
    let summary =
        team([]).run_with(&["--set", "flow.magentic.plan_review=true", "--json"]).exit(6).json();
    assert_eq!(
        [&summary["status"], &summary["question"], &summary["journal"]],
        ["waiting", "PLAN", JOURNAL]
    );
}

#[test]
fn a_prompt_is_replaced_singly_and_a_ledger_can_be_traced() {
    team([satisfied(), text("poem")])
        .run_with(&[
            "--set",
            "flow.magentic.prompts.plan=Plan for {{ team | length }}.",
            "--set",
            "flow.magentic.trace_ledger=on",
            "-q",
        ])
        .exit(0)
        .sent(0, "Plan for 2.")
        .sent(1, "Judge the progress")
        .stderr_has("ledger request")
        .stderr_has("ledger as parsed");
}

#[test]
fn a_first_fact_sheet_is_written_for_an_author_who_uses_it() {
    for prompt in ["fact_sheet=List the facts.", "plan=Plan from {{ fact_sheet }}."] {
        Test::new(TEAM)
            .replies([text("FACTS"), text("PLAN"), satisfied(), text("poem")])
            .run_with(&["--set", &format!("flow.magentic.prompts.{prompt}")])
            .exit(0)
            .sent(1, "FACTS");
    }
}

#[test]
fn a_custom_ledger_field_reaches_templates_unless_it_is_junk() {
    let mut schema: Value = include_str!("../../schemas/progress_ledger.json").parse().unwrap();
    schema["properties"]["score"] = json!({"type": "integer"});
    let scored = |score: &str| {
        let mut ledger = ledger_json(false, true, "Writer");
        ledger["score"] = score.into();
        value(ledger)
    };
    team([scored("low"), scored("9"), text("poem")])
        .file("ledger.json", schema.to_string())
        .run_with(&[
            "--set",
            "flow.magentic.ledger_schema.file=ledger.json",
            "--set",
            "flow.magentic.finish_when={{ ledger.score > 8 }}",
        ])
        .exit(0)
        .stdout("poem\n")
        .sent(2, "`score` is missing, or does not fit");
}

#[test]
fn a_terminal_is_shown_control_characters_and_does_not_obey_them() {
    team([ledger("Writer"), text("\u{1b}[2Jgone"), satisfied(), text("poem")])
        .run()
        .exit(0)
        .never_shows("\u{1b}")
        .stderr_has("[2Jgone");
}
