//! An agent's `skills`.

use crate::support::*;

const SKILLED: &str = "
task: Write the notes.
tools: {fs: {files: {allow: [write]}}}
agents: {A: {grounding: warn, tools: [fs], skills: [skills]}}
flow: {agent: A}";

const NOTES: &str = "---\nname: notes\ndescription: >\n  Writes release notes.\nlicense: MIT\n---\n\
                     Start with {{ the date }}.\n";

fn skilled(main: impl AsRef<[u8]>) -> Test {
    Test::new(SKILLED)
        .file("skills/notes/SKILL.md", main)
        .file("skills/notes/ref/tone.md", "Be plain.")
}

#[test]
fn a_skill_is_named_at_first_and_loaded_when_wanted() {
    for saved in resaved(NOTES) {
        let test = skilled(saved).replies([
            call("load_skill", json!({"name": "notes"})),
            call("load_skill", json!({"name": "notes", "file": "ref/tone.md"})),
            text("done"),
        ]);
        let ran = test
            .run()
            .exit(0)
            .sent(1, "ref/tone.md")
            .sent(1, "{{ the date }}")
            .sent(2, "Be plain.");
        let first = ran.chats[0].body.to_string();
        assert!(first.contains("- notes: Writes release notes.") && !first.contains("the date"));
        std::fs::remove_dir_all(test.path("skills")).unwrap();
        test.runner(&["test", JOURNAL]).exit(0);
    }
}

#[test]
fn nothing_outside_a_skill_is_loaded_and_nothing_in_it_written() {
    let test = skilled(NOTES).file("skills/other.txt", "mine");
    for (tool, arguments, why) in [
        ("load_skill", json!({"name": "notes", "file": "../other.txt"}), "leads outside"),
        ("load_skill", json!({"name": "poems"}), "the skills are: notes"),
        ("fs_write", json!({"path": "skills/notes/new.md", "content": "x"}), "part of a skill"),
    ] {
        let told = test.told(tool, arguments, &[]);
        assert!(told.contains(why), "{told}");
    }
}

#[test]
fn a_broken_skill_is_shown_in_place_and_stops_a_run_before_the_model() {
    let test = skilled("---\nname: notes\ndescription: [unclosed\n---\n");
    test.runner(&["check", "team.yaml"]).exit(2).stderr_has("3 | description: [unclosed");
    test.runner(&["team.yaml"]).exit(1).calls(0).stderr_has("SKILL.md:3");
    std::fs::remove_file(test.path("skills/notes/SKILL.md")).unwrap();
    test.runner(&["check", "team.yaml"]).exit(2).stderr_has("there is no SKILL.md");
}

#[test]
fn a_file_that_a_skill_lacks_gives_its_instructions() {
    let told = skilled(NOTES).told("load_skill", json!({"name": "notes", "file": "shell"}), &[]);
    assert!(
        told.contains("no `shell`, so this is SKILL.md") && told.contains("ref/tone.md"),
        "{told}"
    );
}
