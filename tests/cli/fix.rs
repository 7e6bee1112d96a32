//! The shipped `fix.yaml`, with `locate` and `revert`.

use crate::support::*;

const ADD: &str = "add() {\n  echo $(($1 - $2))\n}";
const GOOD_ADD: &str = "add() {\n  echo $(($1 + $2))\n}";
const CHECK: &str = r#". ./lib.sh
[ "$(add 2 1)" = 3 ] || { echo "add(2, 1) is not 3"; exit 1; }
[ "$(twice 2)" = 4 ] || { echo "twice(2) is not 4"; exit 1; }
"#;

fn project(lib: impl AsRef<[u8]>) -> Test {
    Test::workflow("fix.yaml").file("app/lib.sh", lib).file("app/verify.sh", CHECK)
}

fn change(code: &str) -> Response {
    text(&format!("Here it is:\n```sh\n{code}\n```"))
}

fn fix(test: &Test, command: &str) -> Ran {
    test.run_with(&["--input", "folder=app", "--input", &format!("test={command}"), "--yes"])
}

#[test]
fn two_faults_in_a_long_file_are_mended_and_shown() {
    let padding = "# Nothing is wrong here.\n".repeat(20_000);
    let twice = "twice() {\n  n=$1\n  echo $n\n}";
    let test = project(format!("{padding}{ADD}\n{twice}\n")).replies([
        change("add() {\n  echo 0\n}"),
        change(GOOD_ADD),
        change("twice() {\n  n=$(($1 * 2))\n  echo \"$n\"\n}"),
    ]);
    let ran = fix(&test, "sh verify.sh").exit(0).sent(0, ADD).withheld(0, "Nothing is wrong");
    insta::assert_snapshot!(ran.stdout);
    assert!(test.read("app/lib.sh").starts_with(&format!("{padding}{GOOD_ADD}\n")));
}

#[test]
fn giving_up_leaves_every_byte_as_it_was() {
    let lib = format!("{ADD}\ntwice() {{\n  echo 1\n}}\n# A last line\r\n# with no end");
    let wrong = || change("twice() {\n  echo 5\n}");
    let test = project(lib.replace('\r', "")).replies([wrong(), wrong(), wrong()]);
    fix(&test, "sh verify.sh").exit(3).stdout_has("No edit was kept").never_shows("runner undo");
    assert_eq!(test.read("app/lib.sh"), lib.replace('\r', ""));

    // An edit that helped goes too, and so do the line ends that an edit would have changed.
    let test = project(&lib).model(|request| match request.text().contains("twice(2)") {
        true => change("twice() { echo 1; }"),
        false => change("add() { echo 3; }"),
    });
    fix(&test, "sh verify.sh").exit(3).sent(1, "twice(2) is not 4");
    assert_eq!(test.read("app/lib.sh"), lib);
}

#[test]
fn a_test_is_never_offered_for_mending() {
    for (name, command) in [
        ("verify.sh", "sh ./verify.sh"),
        ("tests/all.sh", "sh -e tests/all.sh"),
        ("cart_test.sh", "env A=b sh cart_test.sh"),
    ] {
        let test = Test::workflow("fix.yaml").file(&format!("app/{name}"), "f() {\n exit 1\n}\nf");
        fix(&test, command).exit(3).calls(0).stdout_has("no code that may be changed");
    }
}

#[test]
fn a_file_without_functions_is_mended_whole_and_only_with_approval() {
    let test = Test::workflow("fix.yaml").file("app/state.txt", "  broken\n");
    let test = test.model(|_| change("mended"));
    let inputs = ["--input", "folder=app", "--input", "test=grep -q mended state.txt"];
    test.run_with(&inputs).exit(6);
    assert_eq!(test.read("app/state.txt"), "  broken\n");
    fix(&test, "grep -q mended state.txt").exit(0);
    assert_eq!(test.read("app/state.txt"), "  mended\n");
}
