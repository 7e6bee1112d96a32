//! What only a lone server forgets, or leaves alone, when it starts. `stores` has the rest.

use crate::support::served::*;
use crate::support::*;

#[test]
fn another_servers_tasks_are_left_alone() {
    let mut test = Test::new(ONE_AGENT).file("other/team.yaml", ONE_AGENT).replies([silence()]);
    let first = test.serve(&[]);
    let task = first.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    assert_eq!(test.serve(&[]).get(&task), Value::Null);
    drop(first);
    test.workflow = "other/team.yaml".into();
    assert_eq!(test.serve(&[]).get(&task), Value::Null);
}

#[test]
#[cfg(unix)]
fn a_journal_out_of_a_checkout_is_not_run() {
    use std::os::unix::fs::PermissionsExt;
    let test = Test::new(ONE_AGENT).replies([silence()]);
    let served = test.serve(&[]);
    let task = served.send(in_background("Slow."));
    wait_until("the model is called", || test.server.chats_so_far() == 1);
    drop(served);
    std::fs::set_permissions(test.path(journal_of(&task)), PermissionsExt::from_mode(0o644))
        .unwrap();
    assert_eq!(test.serve(&[]).get(&task), Value::Null);
}

#[test]
fn a_context_outlasts_the_memory_of_its_tasks() {
    let test = Test::new("flow: {steps: [{stop: '{{ task }}{{ history | length }}'}]}");
    let served = test.serve(&[]);
    let first = [served.send(in_context("a", "one")), served.send(in_context("a", "two"))];
    (0..257).for_each(|_| drop(served.send(says("other"))));
    assert_eq!(served.get(&first[1]), Value::Null);
    assert_eq!(answer_of(&served.send(in_context("b", "one"))), "b2");
    drop(served);
    assert_eq!(answer_of(&test.serve(&[]).send(in_context("b", "two"))), "b2");
}
