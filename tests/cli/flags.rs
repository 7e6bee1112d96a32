//! No flag replaces a user's other file, or is ignored in silence.

use crate::support::*;

#[test]
fn a_flag_replaces_only_a_file_of_its_own_kind() {
    let test = Test::new(ONE_AGENT).replies([text("hi")]);
    test.run();
    let quoting = format!("# Notes\n{}", test.read(JOURNAL));
    for content in ["id,body\n1,first\n", "<!doctype html>\n<p>mine", &quoting] {
        test.write("mine", content);
        for command in [
            &["team.yaml", "--record"][..],
            &["chat", "team.yaml", "--record"],
            &["report", JOURNAL, "-o"],
            &["test", JOURNAL, "--junit"],
            &["eval", "team.yaml", "--junit"],
        ] {
            test.runner(&[command, &["mine"]].concat()).exit(2).stderr_has("mine is").requests(0);
        }
        test.runner(&["team.yaml", "--record", "mine.partial"]).exit(2).requests(0);
        assert_eq!(test.read("mine"), content);
    }
    for _ in 0..2 {
        test.runner(&["report", JOURNAL, "-o", "page.html"]).exit(0);
        test.runner(&["test", JOURNAL, "--junit", "junit.xml"]).exit(0);
    }
}

#[test]
fn a_flag_that_has_no_effect_is_named() {
    let yaml = format!("{ONE_AGENT}inputs: {{n: {{default: 1}}}}");
    let test = Test::new(&yaml).model(|_| text("hi"));
    for (arguments, warning) in [
        (&["--reply", "y"][..], "no question came up"),
        (&["--input", "n=2", "--input", "n=3"], "only the last counts"),
        (&["--set", "agents.AA.instructions=x"], "adds `AA` to `agents`, and nothing uses it"),
        (&["--set", "x-shared.a=1"], "`x-shared` is ignored"),
        (&["Go", "--set", "task=Stay"], "--set task has no effect"),
    ] {
        test.run_with(arguments).exit(0).stderr_has(warning);
    }
    test.run_with(&["Go", "--set", "agents.B={}", "--set", "flow.agent=B"]).never_shows("warning");
    test.runner(&["team.yaml", "--dry-run", "--yes"]).exit(0).stderr_has("no effect");
    test.runner(&["resume", JOURNAL, "--set", "task=x"]).exit(0).stderr_has("--set has no effect");
}
