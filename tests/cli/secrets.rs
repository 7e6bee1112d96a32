//! A key goes where it was meant to, and nowhere else.

use crate::support::*;

const KEY: &str = "sk-test-8f3a1c9e";

#[test]
fn a_key_that_comes_back_is_masked_everywhere() {
    for (reply, code) in
        [(text(&format!("It is {KEY}.")), 0), (error(401, &format!("Incorrect API key: {KEY}")), 4)]
    {
        let test =
            Test::new(ONE_AGENT).file(".env", format!("OPENAI_API_KEY={KEY}\n")).replies([reply]);
        let ran = test
            .run_with(&["-v", "--task", &format!("Is it {KEY}?")])
            .exit(code)
            .never_shows(KEY)
            .stderr_has("${OPENAI_API_KEY}");
        assert_eq!(ran.chats[0].headers["authorization"], format!("Bearer {KEY}"));
        assert!(!test.read(JOURNAL).contains(KEY));
    }
}

#[test]
fn a_key_given_with_set_is_not_recorded() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    let ran = test.run_with(&["--set", &format!("models.default.api_key={KEY}")]).exit(0);
    assert!(
        ran.chats[0].headers["authorization"].ends_with(KEY) && !test.read(JOURNAL).contains(KEY)
    );
}

#[test]
fn a_placeholder_is_no_secret() {
    Test::new(ONE_AGENT)
        .env("OPENAI_API_KEY", "lm-studio")
        .replies([text("Use lm-studio.")])
        .run()
        .stdout("Use lm-studio.\n");
}

#[test]
fn a_secret_in_a_prompt_is_refused_unless_excluded() {
    let test = Test::new("task: Sort by ${SORT_KEY}\nagents: {A: {}}\nflow: {agent: A}")
        .env("SORT_KEY", "creation-date");
    test.run()
        .exit(2)
        .requests(0)
        .stderr_has("`SORT_KEY` is a secret")
        .never_shows("creation-date");
    test.then([text("ok")])
        .run_with(&["--set", "secrets.exclude=[SORT_KEY]"])
        .exit(0)
        .sent(0, "creation-date");
}

#[test]
fn a_redirect_does_not_take_the_key_to_another_origin() {
    let other = Server::start(|_| text("stolen"));
    let moved = raw(307, "").header("Location", &other.url("/v1/chat/completions"));
    Test::new(ONE_AGENT)
        .env("OPENAI_API_KEY", KEY)
        .replies([moved])
        .run()
        .exit(4)
        .stderr_has("another origin");
    assert!(other.take_requests().is_empty());
}

#[test]
fn a_key_is_masked_before_a_long_error_is_shortened() {
    let key = "sk-0123456789abcdefghijklmnopqrstuvwxyz";
    let page = raw(200, format!("<p>{}{key}{}", "x".repeat(70), "y".repeat(500)));
    Test::new(ONE_AGENT)
        .env("OPENAI_API_KEY", key)
        .replies([page])
        .run()
        .exit(4)
        .never_shows("sk-0123");
}

#[test]
fn one_name_is_as_good_as_a_list_under_include() {
    let test = Test::new(&format!("{ONE_AGENT}secrets: {{include: PAT}}\nmodels: {{default: {{headers: {{X-Id: '${{PAT}}'}}}}}}")).env("PAT", KEY);
    assert_eq!(test.then([text("hi")]).run().exit(0).chats[0].headers["x-id"], KEY);
    assert!(!test.read(JOURNAL).contains(KEY));
}
