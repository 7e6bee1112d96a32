//! Reaching the database, and doing without it for a while.

use std::net::TcpListener;

use crate::stores::ended;
use crate::support::postgres::{PASSWORD, Postgres, free_port};
use crate::support::served::*;
use crate::support::*;

const NO_MODEL: &str = "task: Go.\nflow: {steps: [{stop: done}]}";

fn run_at(url: &str) -> Ran {
    Test::new(NO_MODEL).env("RUNNER_STORE", url).runner(&["team.yaml"]).never_shows("hush")
}

#[test]
fn a_wrong_url_is_named_and_its_password_is_not() {
    let place = format!("127.0.0.1:{}", free_port());
    for (url, code, words) in [
        (format!("mysql://ann:{PASSWORD}@{place}/x"), 2, "write it as postgres://"),
        (format!("host=127.0.0.1 password={PASSWORD}"), 2, "write it as postgres://"),
        (format!("postgres://ann:{PASSWORD}/x"), 2, "`port`"),
        (format!("postgres://ann:a@{PASSWORD}@{place}/x"), 2, "%40"),
        (format!("postgres://{place}/x?user=ann@corp&password={PASSWORD}"), 2, "%40"),
        (format!("postgres://ann:{PASSWORD}@/x"), 2, "no host"),
        (format!("postgres://ann:{PASSWORD}@{place}/x?colour=red"), 2, "unknown option `colour`"),
        (format!("postgres://ann:{PASSWORD}@{place}/x?sslmode=yes"), 2, "verify-full"),
        (format!("postgres://ann:{PASSWORD}@{place}/x?sslrootcert=gone.pem"), 2, "gone.pem"),
        (
            format!("postgres://ann:{PASSWORD}@{place}/x"),
            1,
            &format!("cannot reach the database at {place}"),
        ),
    ] {
        run_at(&url).exit(code).stderr_has("RUNNER_STORE").stderr_has(words);
    }
    let test = Test::new(NO_MODEL);
    test.runner(&["resume", "store:team-1"]).exit(2).stderr_has("set RUNNER_STORE");
    test.env("RUNNER_STORE", "nonsense").runner(&["check", "team.yaml"]).exit(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_refusal_names_its_cure() {
    let postgres = Postgres::start();
    let url = postgres.url();
    run_at(&url.replace(PASSWORD, "hush-wrong"))
        .exit(2)
        .stderr_has("check the user and the password");
    run_at(&url.replace(&format!(":{PASSWORD}"), "")).exit(2).stderr_has("password missing");
    run_at(&format!("{url}2")).exit(2).stderr_has("createdb");
    run_at(&format!("{url}?sslmode=require")).exit(2).stderr_has("does not support TLS");

    postgres.sql(&format!(
        "CREATE ROLE plain LOGIN PASSWORD '{PASSWORD}'; REVOKE CREATE ON SCHEMA public FROM public"
    ));
    let plain = url.replace("runner:", "plain:");
    run_at(&plain).exit(1).stderr_has("the right to make");
    run_at(&url).exit(0);
    postgres.sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO plain");
    run_at(&plain).exit(0);

    let test = Test::new(NO_MODEL).file(".env", format!("RUNNER_STORE={url}"));
    test.runner(&["team.yaml", "--record", "store:mine"]).exit(0);
    test.runner(&["team.yaml", "--record", "store:mine"]).exit(2).stderr_has("never replaced");
    test.runner(&["doctor", "team.yaml"]).exit(0).stdout_has("has runner's tables");
    test.runner(&["team.yaml", "--record", "store:"]).exit(2).stderr_has("needs a name");
    test.runner(&["resume", "store:other"]).exit(2).stderr_has("has no store:other");
    postgres.sql("INSERT INTO runner_schema VALUES (2)");
    run_at(&url).exit(2).stderr_has("upgrade runner");
    test.runner(&["doctor", "team.yaml"]).exit(2).stdout_has("upgrade runner");
}

#[test]
#[ignore = "needs PostgreSQL and OpenSSL"]
fn tls_checks_what_the_url_asks_for() {
    let postgres = Postgres::start();
    let certificate = |name: &str, more: &str| {
        let command = format!(
            "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name} \
             -keyout {name}.key -out {name}.crt {more}"
        );
        postgres.run("openssl", &Vec::from_iter(command.split_whitespace()));
    };
    let serve_with = |name: &str| {
        postgres.configure(&format!(
            "ssl = on\nssl_cert_file = '../{name}.crt'\nssl_key_file = '../{name}.key'"
        ));
        postgres.crash();
        postgres.start_again();
    };
    let run = |host: &str, query: &str| {
        let query = query.replace("ROOT=", &format!("sslrootcert={}", postgres.path("").display()));
        run_at(&format!("{}?{query}", postgres.url().replace("127.0.0.1", host)))
    };
    certificate("ca", "");
    certificate("other", "");
    certificate(
        "db",
        "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
    );
    std::fs::write(postgres.path("data/pg_hba.conf"), "hostssl all all all scram-sha-256\n")
        .unwrap();

    serve_with("db");
    run("127.0.0.1", "sslmode=disable").exit(2).stderr_has("no encryption");
    run("127.0.0.1", "sslmode=require").exit(0);
    run("127.0.0.1", "sslmode=verify-full&ROOT=ca.crt").exit(0);
    run("localhost", "sslmode=verify-full&ROOT=ca.crt").exit(2).stderr_has("not valid for name");
    run("127.0.0.1", "sslmode=require&ROOT=other.crt").exit(2).stderr_has("sslrootcert");
    run("127.0.0.1", "sslmode=verify-full").exit(2).stderr_has("sslrootcert");
    serve_with("other");
    run("127.0.0.1", "ROOT=other.crt").exit(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn runs_that_start_together_make_the_tables_once() {
    let postgres = Postgres::start();
    let test = Test::new(NO_MODEL).env("RUNNER_STORE", &postgres.url());
    for run in [(); 8].map(|()| test.spawn(&["team.yaml"])) {
        test.finish(run).exit(0);
    }
    assert_eq!(
        postgres.sql("SELECT version, count(*) FROM runner_schema, runner_runs GROUP BY 1"),
        "1|8"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_command_and_no_journal_gets_the_url() {
    let postgres = Postgres::start();
    let yaml = "task: Go.\ntools: {t: {command: {argv: [sh, -c, 'echo \"[$(printenv RUNNER_STORE)]\"; cat url']}}}
flow: {steps: [{tool: t}]}";
    let test = Test::new(yaml).env("RUNNER_STORE", &postgres.url()).file("url", postgres.url());
    test.runner(&["team.yaml"]).exit(0).stdout_has("[]").never_shows(PASSWORD);
    test.runner(&["report", "last", "--jsonl"]).exit(0).stdout_has("[]").never_shows(PASSWORD);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn in_an_outage_nothing_starts_and_nothing_is_lost() {
    let postgres = Postgres::start();
    // The first command ends only once the database has gone.
    let yaml = "tools:
  first: {command: {argv: [sh, -c, 'echo >> first; until [ -e go ]; do sleep 0.05; done; echo paid | tee ended']}}
  second: {command: {argv: [sh, -c, 'echo >> second']}}
flow: {steps: [{id: a, tool: first}, {tool: second}, {stop: '{{ steps.a.answer }}'}]}";
    let test = Test::new(yaml).env("RUNNER_STORE", &postgres.url());
    let copies = [test.serve(&[]), test.serve(&[])];
    let health = |status| copies.iter().all(|copy| copy.http("GET /healthz", &[], "").0 == status);
    let task = copies[0].send(in_background("Go."));
    wait_until("the first command begins", || test.path("first").exists());

    postgres.crash();
    test.write("go", "");
    wait_until("both have noticed", || health(503) && test.path("ended").exists());
    let chat =
        json!({"messages": [{"role": "user", "content": "Go."}], "stream": true}).to_string();
    for (request, body) in [
        ("POST /", rpc("SendMessage", says("Go."))),
        ("POST /", rpc("GetTask", json!({"id": task["id"]}))),
        ("POST /v1/chat/completions", chat),
    ] {
        let (status, words) = copies[0].http(request, &[], &body);
        assert!(status == 503 && !words.contains("127.0.0.1"), "{status} {words}");
    }
    assert!(!test.path("second").exists());

    postgres.start_again();
    wait_until("both are back", || health(200));
    assert_eq!(answer_of(&ended(&copies[1], &task)).as_str().unwrap().trim(), "paid");
    assert_eq!([test.read("first"), test.read("second")], ["\n", "\n"]);
    assert_eq!(postgres.sql("SELECT count(*) FROM runner_runs"), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_host_that_hangs_is_passed_over() {
    let (postgres, mute) = (Postgres::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    run_at(&postgres.url().replace('@', &format!("@{},", mute.local_addr().unwrap()))).exit(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_last_run_is_this_folders_and_the_list_has_all() {
    let postgres = Postgres::start();
    let [ours, theirs] = ["Ours.", "Theirs."].map(|task| {
        let test = Test::new(&NO_MODEL.replace("Go.", task)).env("RUNNER_STORE", &postgres.url());
        test.runner(&["team.yaml"]).exit(0);
        test
    });
    ours.runner(&["report", "last", "--jsonl"]).exit(0).stdout_has("Ours.");
    theirs.runner(&["runs"]).exit(0).stdout_has("Ours.").stdout_has("Theirs.");
}
