//! `runner chat`.

use crate::support::*;

#[test]
fn a_chat_keeps_its_thread_and_replays() {
    let test =
        Test::new("agents: {A: {}}\nflow: {agent: A}").replies([text("Hi, Ann."), text("Ann.")]);
    let ran = test.piping("I am Ann.\n\nWho am I?\n", &["chat", "team.yaml", "--record", JOURNAL]);
    ran.exit(0).stdout("Hi, Ann.\nAnn.\n").sent(1, "I am Ann.\nHi, Ann.\nWho am I?");
    test.runner(&["team.yaml", "--replay", JOURNAL]).exit(0).stdout("Hi, Ann.\nAnn.\n").requests(0);
}

#[test]
fn a_chat_goes_on_after_its_server_failed() {
    let test = Test::new(ONE_AGENT).replies([text("one"), error(401, "no")]);
    test.piping("1\n2\n", &["chat", "team.yaml", "--record", JOURNAL]).exit(4).stdout("one\n");
    test.then([text("two"), text("three")])
        .piping("3\n", &["resume", JOURNAL])
        .exit(0)
        .stdout("two\nthree\n")
        .sent(1, "1\none\n2\ntwo\n3");
}
