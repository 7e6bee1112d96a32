//! The `shell` tool, as far as it needs no sandbox. `outside/sandbox.rs` has the rest.

use crate::support::*;

fn shell(tool: &str) -> Test {
    Test::new(&format!(
        "task: Look.\ntools: {{sh: {tool}}}\nagents: {{A: {{grounding: warn, tools: [sh]}}}}\nflow: {{agent: A}}"
    ))
}

#[test]
fn a_script_that_can_do_more_than_read_is_asked_for() {
    for (keys, shown) in [
        ("write: true", "may change for good"),
        ("network: true", "with the network"),
        ("sandbox: false", "all of your rights"),
    ] {
        let test = shell(&format!("{{shell: {{{keys}}}}}"));
        test.then([call("sh", json!({"script": "touch made"}))]).run().exit(6).stderr_has(shown);
        assert!(!test.path("made").exists());
    }
}

#[test]
fn a_shell_without_a_sandbox_cannot_be_spared_asking_or_seem_confined() {
    for (tool, why) in [
        ("{approval: never, shell: {sandbox: false}}", "always asks"),
        ("{shell: {sandbox: false, write: false}}", "only the sandbox"),
    ] {
        shell(tool).runner(&["check", "team.yaml"]).exit(2).stderr_has(why);
    }
}

#[test]
#[cfg(not(target_os = "macos"))]
fn with_no_sandbox_the_run_stops_and_names_the_cure() {
    let test = shell("{shell: {}}").env("PATH", "");
    test.then([call("sh", json!({"script": "ls"}))]);
    test.runner(&["team.yaml"]).exit(1).stderr_has("or set `sandbox: false`");
    test.write(
        "team.yaml",
        "tools: {sh: {shell: {}}}\nflow: {steps: [{tool: sh, args: {script: ls}}]}",
    );
    test.runner(&["doctor", "team.yaml"]).exit(1).stdout_has("or set `sandbox: false`");
}

#[test]
#[cfg(target_os = "linux")]
fn doctor_passes_on_why_the_sandbox_is_forbidden() {
    use std::os::unix::fs::PermissionsExt;
    let refusal = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    let test =
        Test::new("tools: {sh: {shell: {}}}\nflow: {steps: [{tool: sh, args: {script: ls}}]}");
    let folder = test.path("bin").display().to_string();
    let test = test.file("bin/bwrap", refusal).env("PATH", &folder);
    std::fs::set_permissions(test.path("bin/bwrap"), PermissionsExt::from_mode(0o755)).unwrap();
    test.runner(&["doctor", "team.yaml"])
        .exit(1)
        .stdout_has("cannot start (bwrap: setting up uid map");
}
