//! A credential stays out of the journal, whatever it is called and however it is given.

use crate::support::*;

const KEY: &str = "made-up-7c41-9f02";

fn fetching(http: &str) -> Test {
    let yaml = format!("tools: {{get: {{http: {{{http}}}}}}}\nflow: {{steps: [{{tool: get}}]}}");
    let test = Test::new("").env("PAT", KEY).route("/thing", raw(200, format!("saw {KEY}")));
    test.write("team.yaml", yaml.replace("URL", &test.server.url("/thing")));
    test
}

#[track_caller]
fn is_sent_and_not_recorded(test: &Test, arguments: &[&str]) {
    let ran = test.run_with(arguments).exit(0).never_shows(KEY);
    let mut requests = ran.others.iter().chain(&ran.chats);
    assert!(requests.any(|request| format!("{request:?}").contains(KEY)), "{ran}");
    assert!(!test.read(JOURNAL).contains(KEY), "{}", test.read(JOURNAL));
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn a_credential_is_known_by_its_place() {
    for http in [
        "url: URL, headers: {Authorization: 'Bearer ${PAT}'}",
        "url: URL, headers: {Cookie: 'session=${PAT}'}",
        "url: URL, query: {api_key: '${PAT}'}",
        "url: URL, json: {login: {password: '${PAT}'}}",
        "url: 'URL?v=2&key=${PAT}'",
    ] {
        is_sent_and_not_recorded(&fetching(http), &[]);
        is_sent_and_not_recorded(&fetching(&http.replace("${PAT}", KEY)), &[]);
    }
}

#[test]
fn a_credential_in_a_setting_is_not_recorded_and_can_be_given_again() {
    let header = format!("tools.get.http.headers.Authorization=Bearer {KEY}");
    let nested = format!("tools.get.http.headers={{X-Api-Key: {KEY}}}");
    for setting in [&header, &nested] {
        is_sent_and_not_recorded(&fetching("url: URL"), &["--set", setting]);
    }

    let test = fetching("url: URL");
    test.run_with(&["--set", &header]);
    test.write(JOURNAL, test.read(JOURNAL).split_inclusive('\n').next().unwrap());
    test.runner(&["resume", JOURNAL, "--yes"]).exit(2).stderr_has("RUNNER_GET_AUTHORIZATION");
    test.runner(&["resume", JOURNAL, "--yes", "--set", &header]).exit(0).requests(1);
    assert!(!test.read(JOURNAL).contains(KEY));
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
fn a_key_in_a_servers_address_is_not_recorded_and_a_resume_finds_it_again() {
    let test = Test::new(ONE_AGENT).env("OPENAI_BASE_URL", &format!("SERVER/v1?key={KEY}"));
    test.then([error(401, "no")]).run().exit(4).never_shows(KEY);
    let resumed = test.then([text("hi")]).runner(&["resume", JOURNAL]).exit(0);
    assert!(resumed.chats[0].path.ends_with(KEY) && !test.read(JOURNAL).contains(KEY));

    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    let setting = format!("models.default.base_url={}?key={KEY}", test.server.url("/v1"));
    is_sent_and_not_recorded(&test, &["--set", &setting]);
}

#[test]
#[cfg(unix)]
fn a_password_in_an_address_is_kept_out_or_refused() {
    let yaml = "tools: {t: {command: {argv: [printenv, DB], env: {DB: '${DB}'}}}}\nflow: {steps: [{tool: t}]}";
    let test = Test::new(yaml).env("DB", &format!("postgres://ann:{KEY}@db/x"));
    test.run().exit(0).stdout("${DB}\n");
    assert!(!test.read(JOURNAL).contains(KEY));
    test.run_with(&["--set", "tools.t.command={argv: [echo, '${DB}']}"])
        .exit(2)
        .stderr_has("`DB` seems to hold a credential");
}

#[test]
#[cfg(unix)]
fn a_command_that_prints_its_environment_shows_no_password() {
    let test = Test::new("tools: {t: {command: {argv: [env]}}}\nflow: {steps: [{tool: t}]}")
        .env("PGPASSWORD", "made-up-1")
        .env("LDAP_PWD", "made-up-2")
        .env("CACHE_URL", "redis://ann:made-up-3@cache/0");
    test.run().exit(0).never_shows("made-up").stdout_has("redis://ann:${CACHE_URL}@cache/0");
    assert!(!test.read(JOURNAL).contains("made-up"));
}

#[test]
fn a_journal_that_holds_a_credential_as_a_variable_still_replays() {
    let test = fetching("url: URL, headers: {Authorization: 'Bearer ${PAT}'}");
    test.run_with(&["--set", "secrets.exclude=[PAT]"]).exit(0);
    test.edit(JOURNAL, r#""secrets.exclude=[PAT]""#, "");
    assert!(test.read(JOURNAL).contains(KEY));
    test.runner(&["test", JOURNAL]).exit(0);
}

#[test]
#[cfg(unix)]
fn a_journal_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let test = Test::new(ONE_AGENT).file(JOURNAL, "").file("run.jsonl.partial", "");
    for journal in ["new.jsonl", JOURNAL] {
        test.then([text("hi")]).runner(&["team.yaml", "--record", journal]).exit(0);
        assert_eq!(test.path(journal).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
#[cfg(unix)]
fn a_credential_in_a_command_line_is_refused_by_its_option_or_header() {
    for arguments in [
        "-H, 'X-Api-Key: ${DBX}'",
        "-H, 'Authorization: token ${DBX}'",
        "--password, '${DBX}'",
        "-u, 'me:${DBX}'",
    ] {
        let tool = format!(
            "tools: {{t: {{command: {{argv: [sh, -c, 'echo \"$@\" > seen', sh, {arguments}]}}}}}}"
        );
        let test = Test::new(&format!("{tool}\nflow: {{steps: [{{tool: t}}]}}")).env("DBX", KEY);
        test.run().exit(2).stderr_has("`DBX` seems to hold a credential");
        test.run_with(&["--set", "secrets.exclude=[DBX]"]).exit(0);
        test.edit("team.yaml", "${DBX}", KEY);
        test.run().exit(2).stderr_has("this text seems to be a credential").never_shows(KEY);
        assert!(test.read("seen").contains(KEY), "{arguments}");
    }
}
