//! The scripts of the release workflow and of `action.yml`, against a release on loopback.

use crate::support::*;

const ARCHIVE: &str = "runner-linux-x64.tar.gz";

fn script(test: &Test, name: &str, arguments: &[&str], env: &[(&str, &str)]) -> Ran {
    let mut command = test.command("bash");
    command.arg(project().join(".github/scripts").join(name)).args(arguments);
    command.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("REPOSITORY", "owner/name")]);
    command.envs([("GITHUB_SERVER_URL", test.server.url("")), ("GITHUB_PATH", "path".into())]);
    command.env("RUNNER_TEMP", test.path("temp dir")).envs(env.iter().copied());
    test.finish(command.spawn().unwrap())
}

#[test]
#[ignore = "needs bash, curl and tar"]
fn a_packed_release_is_installed_and_replays_journals() {
    let mut test = Test::workflow("tokyo.yaml");
    script(&test, "package.sh", &[env!("CARGO_BIN_EXE_runner"), "archives"], &[]).exit(0);
    for file in [&format!("{ARCHIVE}.sha256"), ARCHIVE] {
        let body = std::fs::read(test.path("archives").join(file)).unwrap();
        let address = format!("/owner/name/releases/download/v1.2.3/{file}");
        test = test.route(&address, Response { status: 200, body, ..Response::default() });
    }
    script(&test, "install.sh", &[], &[("VERSION", "v1.2.3")]).exit(0).requests(2);

    let path = format!("{}:/usr/bin:/bin", test.read("path").trim());
    let env = [("PATH", &*path), ("PATHS", "workflows\n"), ("JUNIT", "my results.xml")];
    script(&test, "replay.sh", &[], &env).exit(0).stdout_has(" passed, 0 failed");
    assert!(test.read("my results.xml").contains("<testcase"));
    test.edit("workflows/starter.yaml", "You advise", "You warn");
    assert_ne!(script(&test, "replay.sh", &[], &env).code, 0);

    script(&test, "install.sh", &[], &[("VERSION", "9.9.9")]).exit(1).stderr_has("cannot get");
    script(&test, "install.sh", &[], &[("VERSION", "main")]).exit(1).stderr_has("is no release");
    script(&test, "install.sh", &[], &[("FROM", "archives")]).exit(0).requests(0);
    test.write(format!("archives/{ARCHIVE}"), "torn");
    script(&test, "install.sh", &[], &[("FROM", "archives")]).exit(1).stderr_has("its checksum");
}
