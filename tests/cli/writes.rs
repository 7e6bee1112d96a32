//! A write or an edit loses nothing.

use crate::support::*;

const TOOLS: &str = r#"
task: Work.
tools:
  fs: {files: {root: desk, allow: [list, grep, read, edit, write], protect: [locked/, "*.lock"]}}
  report:
    parameters: {properties: {text: {type: string}}}
    write_file: {root: desk, path: plan.txt, content: "{{ args.text }}"}
"#;

fn editor() -> Test {
    Test::new(&format!(
        "{TOOLS}agents: {{A: {{tools: [fs, report], grounding: 'off'}}}}\nflow: {{agent: A}}"
    ))
}

fn steps(steps: &str) -> Test {
    Test::new(&format!(
        "{TOOLS}agents: {{A: {{expect: [\"{{{{ answer != 'No.' }}}}\"]}}}}\nflow: {{steps: {steps}}}"
    ))
}

fn read(from_line: usize) -> Response {
    call("fs_read", json!({"path": "plan.txt", "from_line": from_line}))
}

fn write(content: &str) -> Response {
    call("fs_write", json!({"path": "./plan.txt", "content": content}))
}

/// What the model was told of its last call.
fn told(test: &Test, calls: impl IntoIterator<Item = Response>) -> String {
    test.then(calls).then([text("Done.")]).run().chats.last().unwrap().last().to_owned()
}

/// Two portions, of which the second starts at line 61.
fn long() -> String {
    format!("{}\n", "-".repeat(99)).repeat(100)
}

#[test]
fn a_model_replaces_only_what_it_has_read_whole() {
    let test = editor().file("desk/plan.txt", long());
    assert!(told(&test, [write("new")]).contains("has not been read"));
    assert!(told(&test, [read(1), write("new")]).contains("only in part"));
    assert!(told(&test, [read(1), read(70), write("new")]).contains("only in part"));
    assert!(
        told(&test, [read(1), call("report", json!({"text": "new"}))]).contains("only in part")
    );
    assert_eq!(test.read("desk/plan.txt"), long());

    let edit = call("fs_edit", json!({"path": "plan.txt", "old": "one", "new": "two"}));
    told(&test, [read(1), read(61), write("one"), edit, write("three")]);
    assert_eq!(test.read("desk/plan.txt"), "three");
    told(&test, [call("report", json!({"text": "The author named this file."}))]);
    assert_eq!(test.read("desk/plan.txt"), "The author named this file.");
}

#[test]
fn a_file_whose_start_has_left_the_window_is_not_replaced() {
    let old: String = (0..240).map(|line| format!("{line:-<99}\n")).collect();
    for (window, afterwards) in [(5000, old.as_str()), (50_000, "new")] {
        let test = editor().file("desk/plan.txt", &old);
        test.then([1, 61, 121, 181].map(read)).then([write("new"), text("Done.")]);
        test.run_with(&["--set", &format!("models.default.context_length={window}")]);
        assert_eq!(test.read("desk/plan.txt"), afterwards);
    }
}

#[test]
fn what_was_read_counts_after_a_resume_unless_the_file_has_changed() {
    for (meanwhile, afterwards) in [("old", "new"), ("theirs", "theirs")] {
        let test = editor().file("desk/plan.txt", "old");
        test.then([read(1), error(401, "expired")]).run().exit(4);
        test.write("desk/plan.txt", meanwhile);
        test.then([write("new"), text("Done.")]).runner(&["resume", JOURNAL]);
        assert_eq!(test.read("desk/plan.txt"), afterwards);
    }
}

#[test]
fn a_step_does_not_replace_an_unread_file_that_a_model_named() {
    let test = steps(
        "[{id: name, agent: A}, {tool: fs.write, args: {path: '{{ steps.name.answer }}', content: new}}]",
    );
    test.write("desk/diary", "old");
    test.then([text("diary")]).run().exit(1).stderr_has("has not been read");
    test.then([text("poem")]).run().exit(0);
    assert_eq!([test.read("desk/diary"), test.read("desk/poem")], ["old", "new"]);
}

#[test]
fn neither_a_mask_nor_a_cut_is_written() {
    let old = "key = made-up-51c9e2\nport = 80\n";
    let test = editor().env("DESK_TOKEN", "made-up-51c9e2").file("desk/plan.txt", old);
    let copy = call("fs_write", json!({"path": "copy.txt", "content": "key = ${DESK_TOKEN}"}));
    assert!(told(&test, [read(1), write("key = ${DESK_TOKEN}\n")]).contains("only masks a secret"));
    assert!(told(&test, [read(1), copy]).contains("only masks a secret"));
    assert!(told(&test, [read(1), write("key\n[…]\n80")]).contains("left something out"));
    assert_eq!(test.read("desk/plan.txt"), old);

    let sample = call("fs_write", json!({"path": "ci.yaml", "content": "key: ${DESK_TOKEN}"}));
    assert!(told(&test, [sample]).starts_with("wrote"));
}

#[test]
fn a_failed_answer_is_not_saved_and_an_incomplete_one_replaces_nothing() {
    let save = "{tool: report, args: {text: 'Draft: {{ steps.draft.answer }}'}}";
    let refusing =
        |request: &Request| text(if request.text().contains("easy") { "Yes." } else { "No." });
    let test = steps(&format!("[{{id: draft, agent: A}}, {save}]")).model(refusing);
    test.run().exit(3).stderr_has("would give `report` a failed answer");
    assert!(!test.path("desk").exists());

    let test = steps(&format!(
        "[{{id: draft, each: [easy, hard], task: '{{{{ item }}}}', agent: A}}, {save}]"
    ))
    .model(refusing);
    test.run().exit(3);
    assert!(test.read("desk/plan.txt").contains("Yes."));
    test.write("desk/plan.txt", "whole");
    test.run().exit(3).stderr_has("an incomplete answer does not replace");
    assert_eq!(test.read("desk/plan.txt"), "whole");
}

#[test]
fn a_failed_answer_is_not_saved_by_way_of_a_task_or_an_item() {
    for flow in [
        "[{id: a, agent: A}, {task: '{{ steps.a.answer }}', steps: [{tool: report, args: {text: '{{ task }}'}}]}]",
        "[{id: a, each: [1], agent: A}, {each: '{{ steps.a.answer }}', tool: report, args: {text: 'Got {{ item }}'}}]",
    ] {
        let test = steps(flow).model(|_| text("No.")).file("desk/plan.txt", "good");
        test.run().exit(3);
        assert_eq!(test.read("desk/plan.txt"), "good", "{flow}");
    }
}

#[test]
fn edits_of_one_file_take_turns() {
    let args = "{path: plan.txt, old: '<{{ item }}>', new: '[{{ item }}]'}";
    let test = steps(&format!(
        "[{{each: '{{{{ range(16) | list }}}}', jobs: 8, tool: fs.edit, args: {args}}}]"
    ));
    test.write("desk/plan.txt", String::from_iter((0..16).map(|n| format!("<{n}>"))));
    test.run().exit(0);
    assert_eq!(test.read("desk/plan.txt"), String::from_iter((0..16).map(|n| format!("[{n}]"))));
}

#[test]
#[cfg(unix)]
fn a_protected_file_is_read_and_not_changed() {
    let test = editor().file("desk/locked/a.txt", "old").file("desk/sub/b.lock", "old");
    std::os::unix::fs::symlink("locked", test.path("desk/link")).unwrap();
    for path in ["locked/a.txt", "sub/../locked/a.txt", "link/a.txt", "sub/b.lock"] {
        assert_eq!(told(&test, [call("fs_read", json!({"path": path}))]), "old");
        let edit = call("fs_edit", json!({"path": path, "old": "old", "new": "new"}));
        assert!(told(&test, [edit]).contains("it is protected"), "{path}");
    }
    let new = call("fs_write", json!({"path": "LOCKED/c.txt", "content": "new"}));
    assert!(told(&test, [new]).contains("it is protected"));
    test.edit("team.yaml", "*.lock", "{a");
    test.run().exit(2).stderr_has("write it as in a .gitignore");
}

#[test]
#[cfg(unix)]
fn an_edit_keeps_the_files_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let test = steps("[{tool: fs.edit, args: {path: plan.txt, old: a, new: b}}]")
        .file("desk/plan.txt", "a");
    // Only root can give the file away. For anybody else it must stay their own.
    let _ = chown(test.path("desk/plan.txt"), Some(4321), Some(4321));
    let owner =
        || test.path("desk/plan.txt").metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    test.run().exit(0);
    assert_eq!(owner(), before);
    test.runner(&["undo"]).exit(0);
    assert_eq!(owner(), before);
}

#[test]
fn a_step_gets_a_whole_result_or_fails() {
    let test = steps(
        "[{id: text, tool: fs.read, args: {path: long.txt}}, {id: lines, tool: fs.grep, args: {pattern: '-'}},
          {id: files, tool: fs.list}, {tool: report, args: {text: '{{ steps.text.answer }}'}},
          {stop: '{{ steps.lines.answer | lines | length }} lines, {{ steps.files.answer | length }} files'}]",
    )
    .file("desk/long.txt", long());
    (0..150).for_each(|n| test.write(format!("desk/many/{n:050}"), ""));
    test.run().exit(0).stdout("100 lines, 151 files\n");
    assert_eq!(test.read("desk/plan.txt"), long());
    test.run_with(&["--set", "limits.max_tool_output=7000"]).exit(1).stderr_has("max_tool_output");
}
