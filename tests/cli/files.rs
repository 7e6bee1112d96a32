//! `read_file` and `write_file`.

use crate::support::*;

const FILES: &str = r#"
task: Work.
x-path: &path {properties: {path: {type: string}}}
tools:
  read: {parameters: *path, read_file: {root: box, path: "{{ args.path }}"}}
  write: {parameters: *path, write_file: {root: box, path: "{{ args.path }}", content: 書いた}}
agents: {A: {grounding: warn, tools: [read, write]}}
flow: {agent: A}
"#;

fn using(test: &Test, tool: &str, path: &str) -> String {
    test.then([call(tool, json!({"path": path})), text("done")]).run().only_result()
}

#[test]
fn a_file_is_written_and_read_inside_the_root() {
    let test = Test::new(FILES);
    assert_eq!(using(&test, "write", "new/a.txt"), "wrote 9 bytes to new/a.txt");
    assert_eq!(using(&test, "read", "new/../new/a.txt"), "書いた");
    assert_eq!(using(&test, "read", test.path("box/new/a.txt").to_str().unwrap()), "書いた");
    for saved in resaved("一\n二") {
        test.write("box/b.txt", saved);
        assert_eq!(using(&test, "read", "b.txt"), "一\n二");
    }
}

#[test]
fn a_replay_writes_nothing() {
    let test = Test::new(FILES);
    using(&test, "write", "a.txt");
    std::fs::remove_dir_all(test.path("box")).unwrap();
    test.runner(&["test", JOURNAL]).exit(0);
    assert!(!test.path("box").exists());
}

#[test]
#[cfg(unix)]
fn a_path_outside_the_root_is_refused_and_the_model_is_told() {
    let test = Test::new(FILES).file("box/a.txt", "").file("private/b.txt", "private");
    std::os::unix::fs::symlink("../private", test.path("box/link")).unwrap();
    std::os::unix::fs::symlink("../private/b.txt", test.path("box/alias")).unwrap();
    for path in
        ["../private/b.txt", "link/b.txt", "alias", test.path("private/b.txt").to_str().unwrap()]
    {
        for tool in ["read", "write"] {
            assert!(using(&test, tool, path).contains("it leads outside `box`"), "{tool} {path}");
        }
    }
    assert_eq!(test.read("private/b.txt"), "private");
}

#[test]
#[cfg(unix)]
fn what_runner_and_git_rest_on_is_out_of_reach() {
    let yaml =
        FILES.replace("root: box", "root: .").replace("A: {", "A: {instructions: {file: p.j2}, ");
    let test = Test::new(&yaml).file("p.j2", "Go.").file(".env", "A=private").file(".git/HEAD", "");
    using(&test, "write", "notes.txt");
    test.write("old.jsonl", test.read(JOURNAL));
    std::os::unix::fs::symlink(".git", test.path("link")).unwrap();
    std::os::unix::fs::symlink(".env", test.path("alias")).unwrap();
    std::fs::hard_link(test.path(".env"), test.path("twin")).unwrap();
    for path in [
        "team.yaml",
        "new/../team.yaml",
        "p.j2",
        JOURNAL,
        "old.jsonl",
        "old.jsonl.partial",
        ".runner/runs/new.jsonl",
        "sub/.env",
        ".env.local",
        "alias",
        ".git/hooks/pre-commit",
        "link/config",
        "sub/.GIT/config",
    ] {
        assert!(using(&test, "write", path).contains("no tool may write it"), "{path}");
    }
    for path in [".env", "./.git/../.env", "alias", "twin"] {
        assert!(using(&test, "read", path).contains("no tool may read it"), "{path}");
    }
    assert_eq!(using(&test, "read", "p.j2"), "Go.");
    for path in [".env.example", ".github/a.yaml", "rows.jsonl"] {
        assert!(using(&test, "write", path).starts_with("wrote"), "{path}");
    }
}

#[test]
#[cfg(unix)]
fn a_failed_write_keeps_the_old_content_and_a_good_one_the_mode() {
    use std::os::unix::fs::PermissionsExt;
    let yaml = "tools: {w: {write_file: {path: box/a, content: '{{ \"x\" * 99999 }}'}}}\nflow: {steps: [{tool: w}]}";
    let test = Test::new(yaml).file("box/a", "old");
    std::fs::set_permissions(test.path("box/a"), PermissionsExt::from_mode(0o750)).unwrap();
    let limited = "trap '' XFSZ; ulimit -f 40; exec \"$0\" team.yaml --record /dev/null";
    let child = test.command("sh").args(["-c", limited, env!("CARGO_BIN_EXE_runner")]).spawn();
    test.finish(child.unwrap()).exit(1).stderr_has("cannot write `box/a`");
    assert_eq!(test.read("box/a"), "old");
    assert_eq!(test.path("box").read_dir().unwrap().count(), 1);

    test.run().exit(0);
    assert_eq!(test.path("box/a").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn credentials_are_withheld_and_their_lookalikes_are_not() {
    let test = Test::new(FILES);
    let key = format!("-----BEGIN EC {} KEY-----\nmade up\n", "PRIVATE");
    for (path, text) in [
        ("home/.ssh/config", "x"),
        (".aws/credentials", "x"),
        (".netrc", "x"),
        ("deploy/staging.env", "x"),
        ("staging.env.bak", "x"),
        ("app/.git/config", "x"),
        (".runner/undo/copy", "x"),
        ("deploy_key", &key),
        ("site.pem", &format!("a certificate\n{key}")),
    ] {
        test.write(format!("box/{path}"), text);
        assert!(using(&test, "read", path).contains("no tool may read it"), "{path}");
    }
    let guide = format!("A key looks like this:\n{key}");
    for path in ["sample.env", "app.env.ts", "id_rsa.pub", ".git/COMMIT_EDITMSG", "keys.md"] {
        test.write(format!("box/{path}"), &guide);
        assert_eq!(using(&test, "read", path), guide, "{path}");
    }
}
