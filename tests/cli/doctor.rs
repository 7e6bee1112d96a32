//! `runner doctor`.

use crate::support::*;

fn examined(window: u64, replies: impl IntoIterator<Item = Response>) -> Ran {
    let list = raw(200, json!({"data": [{"id": "scripted", "max_model_len": window}]}).to_string());
    Test::new(ONE_AGENT).route("/v1/models", list).replies(replies).runner(&["doctor", "team.yaml"])
}

#[test]
fn a_server_that_can_do_everything_is_exit_0() {
    examined(
        32_768,
        [text("Hello."), call("get_time", json!({"city": "Paris"})), value(json!({"wet": true}))],
    )
    .exit(0)
    .stdout_has("✓ its window is 32768");
}

#[test]
fn each_weakness_comes_with_what_to_do() {
    let ran = examined(
        2048,
        [
            text("Hello."),
            text("It is noon."),
            error(400, "response_format is unsupported"),
            text("Yes."),
        ],
    )
    .exit(3);
    insta::assert_snapshot!(ran.stdout.split_once('\n').unwrap().1);
}

#[test]
fn a_model_that_is_not_there_is_exit_4() {
    examined(8192, [error(400, "No models loaded.")])
        .exit(4)
        .stdout_has("No models loaded")
        .stdout_has("load that model");
}
