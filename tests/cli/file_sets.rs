//! The set of tools under `files`.

use crate::support::*;

fn project(keys: &str) -> Test {
    let yaml = format!(
        "task: Work.\ntools: {{repo: {{{keys}}}}}\nagents: {{A: {{grounding: warn, tools: [repo]}}}}\nflow: {{agent: A}}"
    );
    Test::new(&yaml).file("src/sum.py", "def add(a, b):\n    return a - b\n")
}

fn using(test: &Test, tool: &str, args: Value) -> String {
    test.then([call(tool, args), text("done")]).run().only_result()
}

const EDITING: &str = "files: {allow: [list, grep, read, edit, write]}";

#[test]
fn by_default_the_set_only_reads() {
    let ran = project("files: {}").replies([text("done")]).run();
    let tools = ran.chats[0].body["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &tool["function"]["name"]).collect();
    assert_eq!(names, ["repo_list", "repo_grep", "repo_read"]);
    let test = project("files: {}");
    test.edit("team.yaml", "[repo]", "[repo.edit]");
    test.run().exit(2).stderr_has("unknown tool `repo.edit`");
}

#[test]
fn files_are_listed_searched_and_read_in_portions() {
    let long: String = (1..=2000).map(|n| format!("line {n}\n")).collect();
    let test = project("files: {}")
        .file("log.txt", long)
        .file(".gitignore", "*.tmp")
        .file("a.tmp", "add(");
    assert_eq!(using(&test, "repo_list", json!({})), "log.txt\nsrc/sum.py");
    assert_eq!(
        using(&test, "repo_grep", json!({"pattern": "ADD("})),
        "src/sum.py:1: def add(a, b):"
    );
    let first = using(&test, "repo_read", json!({"path": "log.txt"}));
    assert!(
        first.ends_with("line 678\n[the file has 2000 lines; read on with from_line 679]"),
        "{first}"
    );
    assert_eq!(
        using(&test, "repo_read", json!({"path": "log.txt", "from_line": 1999})),
        "line 1999\nline 2000"
    );
    assert!(
        using(&test, "repo_read", json!({"path": "sum.py"}))
            .contains("the nearest is `src/sum.py`")
    );
}

#[test]
fn an_edit_changes_one_place_or_nothing() {
    let test = project(EDITING);
    let edit = |old: &str| {
        using(&test, "repo_edit", json!({"path": "src/sum.py", "old": old, "new": "a + b"}))
    };
    assert!(edit("return a-b").contains("at line 2, is:\n    return a - b"));
    assert!(edit("b").contains("more than one place"));
    assert_eq!(edit("a - b"), "edited src/sum.py at line 2");
    assert_eq!(test.read("src/sum.py"), "def add(a, b):\n    return a + b\n");
}

#[test]
fn an_approval_shows_a_diff_and_reading_needs_none() {
    let test = project(&format!("approval: ask, {EDITING}"));
    assert!(using(&test, "repo_read", json!({"path": "src/sum.py"})).starts_with("def"));
    for (tool, args) in [
        ("repo_edit", json!({"path": "src/sum.py", "old": "    return a - b", "new": "    pass"})),
        ("repo_write", json!({"path": "src/sum.py", "content": "def add(a, b):\n    pass\n"})),
    ] {
        test.then([call(tool, args)])
            .run()
            .exit(6)
            .stderr_has("-    return a - b")
            .stderr_has("+    pass");
        assert!(test.read("src/sum.py").contains("a - b"));
    }
}

#[test]
#[cfg(unix)]
fn nothing_outside_the_root_and_none_of_runners_files_is_reached() {
    let test = project(EDITING).file(".env", "A=private").file(".git/config", "private");
    for path in [".env", ".git/config", "team.yaml", JOURNAL] {
        for (tool, args) in [
            ("repo_read", json!({"path": path})),
            ("repo_edit", json!({"path": path, "old": "a", "new": "b"})),
        ] {
            assert!(using(&test, tool, args).contains("no tool may"), "{tool} {path}");
        }
        assert_eq!(
            using(&test, "repo_grep", json!({"pattern": ".", "path": path})),
            "no line matches"
        );
    }
    let test = project("files: {root: src}").file("private/key.txt", "private");
    std::os::unix::fs::symlink("../private", test.path("src/link")).unwrap();
    assert_eq!(using(&test, "repo_grep", json!({"pattern": "private"})), "no line matches");
    for (tool, path) in [("repo_list", ".."), ("repo_list", "link"), ("repo_read", "link/key.txt")]
    {
        assert!(using(&test, tool, json!({"path": path})).contains("leads outside"), "{path}");
    }
}
