//! The `shell` tool in bubblewrap. Each script is small, and ends by itself if its guard fails.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use crate::support::*;

const SHELL: &str = "
task: Look.
tools: {sh: {shell: {root: desk}}}
agents: {A: {grounding: warn, tools: [sh]}}
flow: {agent: A}";
const WRITING: &[&str] = &["--set", "tools.sh.shell.write=true", "--yes"];

fn desk() -> Test {
    Test::new(SHELL).file("desk/fruit.txt", "pear\napple\npear\n")
}

fn sh(test: &Test, script: &str, flags: &[&str]) -> String {
    test.told("sh", json!({"script": script}), flags)
}

fn is_running(mark: &str) -> bool {
    let lines =
        fs::read_dir("/proc").unwrap().flatten().flat_map(|it| fs::read(it.path().join("cmdline")));
    lines.into_iter().any(|line| String::from_utf8_lossy(&line).contains(mark))
}

fn commit(test: &Test) {
    let script = "cd desk; git init -q; git remote add origin https://me:planted@git.example/a; \
                  git add fruit.txt; git -c user.name=a -c user.email=a@example.com commit -qm Pears";
    assert!(test.command("sh").args(["-ec", script]).status().unwrap().success());
}

#[test]
#[ignore = "needs bubblewrap"]
fn ordinary_work_succeeds() {
    let test = desk();
    commit(&test);
    for (script, output) in [
        ("git log --format=%s; git status --short", "Pears\n"),
        ("python3 -c 'print(6 * 7)'", "42\n"),
        (
            "sort fruit.txt | uniq -c | awk '{print $2, $1}' > /tmp/n; cat /tmp/n",
            "apple 1\npear 2\n",
        ),
        ("ls /tmp/n 2>/dev/null || echo fresh", "fresh\n"),
        ("grep -c plum fruit.txt", "0\n[exit code 1]"),
        (
            "grep plum fruit.txt | sort",
            "Error: it printed nothing (exit code 0); try a simpler script",
        ),
        ("(echo typo >&2; false) | wc -l", "Error: 0\nstderr: typo\n[exit code 0]"),
        ("echo slow >&2; echo 3", "3\nstderr: slow\n[exit code 0]"),
        ("cat; echo no >&2; exit 4", "Error: stderr: no\n[exit code 4]"),
    ] {
        assert_eq!(sh(&test, script, &[]), output);
    }
    test.model(obliging)
        .runner(&["doctor", "team.yaml"])
        .stdout_has("✓ it starts, and runs a script");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_script_reads_no_planted_secret() {
    let test = [
        "outside.txt",
        "desk/.env",
        "desk/deep/prod.env",
        "desk/.ssh/config",
        "desk/.runner/runs/a",
        "desk/real",
    ]
    .into_iter()
    .fold(desk(), |test, name| test.file(name, "planted"))
    .file("desk/deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nplanted")
    .env("ANY_VARIABLE", "planted");
    commit(&test);
    symlink("../outside.txt", test.path("desk/link")).unwrap();
    symlink("real", test.path("desk/.env.local")).unwrap();
    let script =
        "grep -Rh -e plante[d] -e apple . ..; cat .env ../outside.txt /proc/*/environ; env; true";
    for flags in [&[], WRITING] {
        let told = sh(&test, script, flags);
        assert!(told.contains("apple") && !told.contains("planted"), "{told}");
    }

    let home = test.path("desk").display().to_string();
    let test = test.file("desk/.browser/cookies", "planted").env("HOME", &home);
    assert!(!sh(&test, script, &[]).contains("planted"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_script_writes_only_where_it_may() {
    let test = desk().file("desk/.env", "A=1");
    commit(&test);
    let script =
        "for f in fruit.txt new .env .git/hooks/new ../beside; do echo x >> $f; done; true";
    let changed = || {
        let names = ["desk/fruit.txt", "desk/new", "desk/.env", "desk/.git/hooks/new", "beside"];
        let is_changed =
            |name: &&str| fs::read(test.path(name)).is_ok_and(|it| it.ends_with(b"x\n"));
        Vec::from_iter(names.into_iter().filter(is_changed))
    };
    assert!(sh(&test, script, &[]).contains("Read-only file system"));
    assert!(changed().is_empty());
    sh(&test, script, WRITING);
    assert_eq!(changed(), ["desk/fruit.txt", "desk/new"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_script_reaches_no_server_and_sees_no_other_process() {
    let (test, server) = (desk(), Server::start(|_| raw(200, "reached")));
    let get = format!(
        "python3 -c 'import urllib.request as r; print(r.urlopen(\"{}\").read())'",
        server.url("/")
    );
    assert!(sh(&test, &get, &[]).contains("Connection refused"));
    assert!(server.take_requests().is_empty());
    assert_eq!(sh(&test, &get, &["--set", "tools.sh.shell.network=true", "--yes"]), "b'reached'\n");

    let _socket = UnixListener::bind(test.path("desk/socket")).unwrap();
    let connect = "python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"socket\")'";
    assert!(sh(&test, connect, &[]).starts_with("Error: "));
    assert_eq!(sh(&test, "echo /proc/[0-9]*", &[]), "/proc/1 /proc/2\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_script_is_stopped_at_each_limit_and_leaves_no_process() {
    let (test, nap) = (desk(), format!("20.{}", std::process::id()));
    let brief = &["--set", "tools.sh.timeout=1s"][..];
    // Only writes to a disk are summed, and the system's temporary folder may be in memory.
    let disk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = format!("tools.sh.shell.root={}", disk.path().display());
    let on_disk = &[WRITING, &["--set", &root]].concat()[..];
    let hoard = "import time; kept = b'x' * (2100 << 20); time.sleep(20)";
    for (script, flags, why) in [
        (format!("setsid sleep {nap} & sleep {nap}"), brief, "did not finish within 1s"),
        (
            format!("for n in $(seq 300); do sleep {nap} & done; wait"),
            &[],
            "more than 256 processes",
        ),
        (format!("yes | head -c 17M; sleep {nap}"), &[], "printed more than 16 MiB"),
        (format!("(setsid sleep {nap} &); echo left"), &[], "left"),
        ("head -c 257M /dev/zero > /tmp/big".into(), &[], "No space left"),
        ("truncate -s 1025M big; echo $?".into(), WRITING, "153"),
        (
            format!("head -c 520M /dev/zero | tee a > b; sleep {nap}"),
            on_disk,
            "wrote more than 1 GiB",
        ),
        (format!("python3 -c \"{hoard}\" {nap}"), &[], "more than 2 GiB of memory"),
    ] {
        let told = sh(&test, &script, flags);
        assert!(told.contains(why), "{script}: {told}");
        let start = std::time::Instant::now();
        wait_until("its processes have ended", || !is_running(&nap));
        assert!(start.elapsed().as_secs() < 15, "they ended only by themselves");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_url_that_a_script_put_together_is_not_fetched() {
    let (test, server) = (desk(), Server::start(|_| raw(200, "reached")));
    test.edit(
        "team.yaml",
        "tools: {sh:",
        "tools: {web: {fetch: {hosts: [127.0.0.1]}}, m: {memory: {}}, sh:",
    );
    test.edit("team.yaml", "[sh]", "[sh, web, m]");
    test.then([
        call("sh", json!({"script": format!("echo {}$(head -1 fruit.txt)", server.url("/"))})),
        call("m_remember", json!({"text": server.url("/pear")})),
        call("m_remember", json!({"text": server.url("/pear").replace("http://", "")})),
        call("web", json!({"url": server.url("/pear")})),
        text("done"),
    ]);
    test.run().sent(1, &server.url("/pear")).sent(2, "nothing so far gives").sent(4, "none gave");
    assert!(server.take_requests().is_empty());
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_run_with_all_four_replays_with_no_sandbox_server_or_file() {
    let test = Test::new(
        "tools: {sh: {shell: {root: desk}}, web: {fetch: {hosts: [127.0.0.1]}}, notes: {memory: {file: desk/notes.md}}}
agents: {A: {grounding: warn, tools: [sh, web, notes], skills: [skills]}}
flow: {agent: A}",
    )
    .file("desk/fruit.txt", "pear\napple\n")
    .file("skills/count/SKILL.md", "---\nname: count\ndescription: Counts.\n---\nRun count.sh.")
    .file("skills/count/count.sh", "wc -l < fruit.txt")
    .route("/price", raw(200, "Each is 35 cents."));
    let url = test.server.url("/price");
    test.then([
        call("load_skill", json!({"name": "count"})),
        call("sh", json!({"script": "sh $SKILLS/count/count.sh"})),
        call("web", json!({"url": url})),
        call("notes_remember", json!({"text": "There are 2, at 35 cents."})),
        text("There are 2."),
    ]);
    test.run_with(&[&format!("Count the fruit, see {url}")]).exit(0).sent(4, "remembered");
    for folder in ["desk", "skills"] {
        fs::remove_dir_all(test.path(folder)).unwrap();
    }
    let replay = ["team.yaml", "--replay", JOURNAL];
    test.env("PATH", "").runner(&replay).exit(0).stdout("There are 2.\n").requests(0);
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_answer_that_only_writes_a_script_is_sent_back() {
    let test = desk().model(|request| match request.body.get("response_format") {
        Some(_) => obliging(request),
        None => text("Try sh(\"cat fruit.txt\")."),
    });
    test.then([call("sh", json!({"script": "ls"}))])
        .run_with(&["--set", "agents.A.grounding=check"])
        .exit(3);
}
