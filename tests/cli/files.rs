//! `read_file` and `write_file`.

use crate::support::*;

const FILES: &str = r#"
task: Work.
x-path: &path {properties: {path: {type: string}}}
tools:
  read: {parameters: *path, read_file: {root: box, path: "{{ args.path }}"}}
  write: {parameters: *path, write_file: {root: box, path: "{{ args.path }}", content: 書いた}}
agents: {A: {tools: [read, write]}}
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
