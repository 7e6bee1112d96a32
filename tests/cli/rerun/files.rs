//! What a rerun does after a file has changed.

use super::{counting, rerun};
use crate::support::*;

const SAVE: &str = "save: {parameters: {properties: {text: {}}}, write_file: {path: docs/a.txt, content: '{{ args.text }}'}}";

#[test]
fn a_read_gives_todays_file_and_the_model_is_called_only_if_that_differs() {
    for (tool, step) in [
        ("{read_file: {path: docs/a.txt}}", "tool: look"),
        ("{search: {root: docs}}", "tool: look, args: {query: price}"),
        ("{files: {root: docs}}", "tool: look.grep, args: {pattern: price}"),
    ] {
        let test = counting(&format!(
            "tools: {{look: {tool}}}\nagents: {{A: {{grounding: off}}}}
flow: {{steps: [{{id: seen, {step}}}, {{agent: A, task: '{{{{ steps.seen.answer }}}}'}}]}}"
        ));
        let test = test.file("docs/a.txt", "The price is old.");
        test.run().exit(0);
        rerun(&test, &[]).exit(0).calls(0).stderr_has("1 of 1 tool result");
        test.write("docs/a.txt", "The price is higher.");
        rerun(&test, &[]).exit(0).sent(0, "higher").stderr_has("0 of 1 tool result");
    }
}

#[test]
#[cfg(unix)]
fn a_command_runs_again_if_a_file_that_it_names_has_changed() {
    for command in [
        "{argv: [cat, docs/a.txt]}",
        "{argv: [sh, -c, 'cat <docs/a.txt']}",
        "{argv: [grep, -rh, '', docs]}",
        "{argv: [sh, -c, 'cat *'], cwd: docs}",
    ] {
        let yaml = format!("tools: {{t: {{command: {command}}}}}\nflow: {{steps: [{{tool: t}}]}}");
        let test = Test::new(&yaml).file("docs/a.txt", "old");
        test.run().exit(0);
        test.write("docs/a.txt", "old");
        rerun(&test, &[]).exit(0).stdout("old\n");
        test.write("docs/a.txt", "new");
        rerun(&test, &[]).exit(6).stdout("").stderr_has("names a file that has changed");
        rerun(&test, &["--yes"]).exit(0).stdout("new\n");
    }
}

#[test]
fn what_the_run_itself_wrote_is_no_change_and_a_lost_write_is_made_again() {
    let test = Test::new(&format!(
        "tools: {{{SAVE}, read: {{read_file: {{path: docs/a.txt}}}}}}
flow: {{steps: [{{id: old, tool: read}}, {{tool: save, args: {{text: '{{{{ steps.old.answer }}}}!'}}}}]}}"
    ));
    let test = test.file("docs/a.txt", "Hi");
    test.run().exit(0);
    rerun(&test, &[]).exit(0).stderr_has("2 of 2 tool results");
    assert_eq!(test.read("docs/a.txt"), "Hi!");
    test.write("docs/a.txt", "Hi");
    rerun(&test, &[]).exit(6);
    rerun(&test, &["--yes"]).exit(0);
    assert_eq!(test.read("docs/a.txt"), "Hi!");
}

#[test]
#[cfg(unix)]
fn a_command_after_a_new_write_is_not_reused() {
    let test = Test::new(&format!(
        "tools: {{{SAVE}, check: {{command: {{argv: [sh, -c, 'cat d*/*']}}}}}}
flow: {{steps: [{{tool: save, args: {{text: good}}}}, {{tool: check}}]}}"
    ));
    test.run().stdout("good\n");
    test.edit("team.yaml", "good", "bad");
    rerun(&test, &["--yes"]).exit(0).stdout("bad\n");
}

#[test]
fn an_input_is_read_from_its_file_again_unless_the_journal_may_be_somebody_elses() {
    let yaml = "inputs: {text: {type: string}}\nflow: {steps: [{stop: '{{ inputs.text }}'}]}";
    let test = Test::new(yaml).file("a.txt", "old");
    test.run_with(&["--input", "text=@a.txt"]).exit(0);
    test.runner(&["team.yaml", "--input", "text=@a.txt"]).exit(0);
    test.write("a.txt", "new");
    rerun(&test, &[]).stdout("new\n");
    rerun(&test, &["--input", "text=given"]).stdout("given\n");
    rerun(&test, &[]).stdout("given\n");
    test.runner(&["rerun", JOURNAL]).stdout("old\n");
}
