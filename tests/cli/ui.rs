//! Who can reach `runner ui`, and what. What a person does on the page is tested in `tests/browser`.

use crate::support::served::Served;
use crate::support::*;

/// The server, and the path of its first page.
fn ui(test: &Test, flags: &[&str]) -> (Served, String) {
    let mut command = test.command(env!("CARGO_BIN_EXE_runner"));
    let mut served = Served::start(command.args(["ui", "team.yaml"]).args(flags));
    let home = served.address.split_off(served.address.find('/').unwrap());
    (served, format!("{home}/"))
}

#[test]
fn without_the_token_or_from_another_origin_nothing_starts_and_nothing_shows() {
    let test = Test::new(ONE_AGENT).env("RUNNER_SERVE_TOKEN", "shared").replies([text("private")]);
    test.run();
    let (served, home) = ui(&test, &["--no-open"]);
    for route in ["GET ", "GET run?journal=run.jsonl", "GET runs-events", "POST start"] {
        let (method, path) = route.split_once(' ').unwrap();
        for (start, headers, status) in [
            ("/", &[][..], 401),
            ("/shared/", &[("Authorization", "Bearer shared")], 401),
            (&home, &[("Origin", "http://other.example")], 403),
            (&home, &[("Origin", "null")], 403),
            (&home, &[("Host", "other.example")], 403),
        ] {
            let (given, body) = served.http(&format!("{method} {start}{path}"), headers, "");
            assert!(given == status && body.len() < 100, "{route} {headers:?}: {given} {body}");
        }
    }
    assert!(!test.path(".runner/runs").exists());
    assert!(
        served.http(&format!("GET {home}run?journal=run.jsonl"), &[], "").1.contains("private")
    );
    assert_ne!(ui(&test, &["--no-open"]).1, home);
}

#[test]
fn only_a_run_of_this_folder_can_be_named() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.runner(&["team.yaml"]).exit(0);
    let (served, home) = ui(&test, &["--no-open"]);
    for journal in ["team.yaml", ".runner/runs/../../team.yaml", ".runner/runs/..", "", "%00"] {
        for route in ["GET run", "GET run-events", "POST rerun", "POST resume", "POST undo"] {
            let request = format!("{}?journal={journal}", route.replace(' ', &format!(" {home}")));
            assert_eq!(served.http(&request, &[], "").0, 404, "{request}");
        }
    }
}

#[test]
fn a_mistake_in_the_workflow_or_an_open_address_is_refused_at_the_start() {
    let test = Test::new("flow: {agent: Nobody}");
    test.runner(&["ui", "team.yaml", "--no-open"]).exit(2).stderr_has("Nobody");
    test.runner(&["ui", "--listen", "0.0.0.0:0", "--no-open"]).exit(2).stderr_has("SERVE_TOKEN");
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_given_an_address_that_works_once() {
    use std::os::unix::fs::PermissionsExt;
    let test = Test::new(ONE_AGENT).file("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n");
    std::fs::set_permissions(test.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let folder = test.path("bin").display().to_string();
    let test = test.env("PATH", &folder);
    let (served, home) = ui(&test, &[]);
    let opened = || std::fs::read_to_string(test.path("opened")).unwrap_or_default();
    wait_until("the browser is started", || opened().ends_with('\n'));
    assert!(!opened().contains(&home));
    let request = format!("GET {}", opened().trim().split_once(&served.address).unwrap().1);
    let mut first = String::new();
    std::io::Read::read_to_string(&mut served.open(&request, &[], ""), &mut first).unwrap();
    assert!(first.contains(&format!("location: {home}")), "{first}");
    assert_eq!(served.http(&request, &[], "").0, 403);
}

#[cfg(unix)]
#[test]
fn a_run_that_its_server_s_end_interrupts_can_be_resumed() {
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let (mut served, home) = ui(&test, &["--no-open"]);
    assert_eq!(served.http(&format!("POST {home}start"), &[], "").0, 201);
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    signal(&served.child, "INT");
    assert_eq!(served.child.wait().unwrap().code(), Some(130));
    test.then([text("hi")]).runner(&["resume", "last"]).exit(0).stdout("hi\n");
}
