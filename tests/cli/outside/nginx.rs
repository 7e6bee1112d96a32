//! A batch through nginx to two model servers, with the manual's own configuration.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use super::{Listening, peer};
use crate::support::*;

const ITEMS: usize = 200;
const BATCH: &str = "
inputs: {n: {type: integer}}
agents: {A: {}}
flow: {steps: [{each: '{{ range(inputs.n) | list }}', jobs: 8, agent: A, task: '{{ item }}'}]}
";

/// Runs the configuration that a `page` of the manual gives, with these `edits`.
pub(super) fn start(test: &Test, page: &str, edits: &[(&str, &str)], address: &str) -> Child {
    test.write("nginx.conf", page.split("```nginx\n").nth(1).unwrap().split("```").next().unwrap());
    // Only so that it needs no rights outside its folder.
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let folders = folders.map(|kind| format!("{kind}_temp_path temp;")).concat();
    test.edit("nginx.conf", "http {", &format!("http {{ access_log off; {folders}"));
    edits.iter().for_each(|(from, to)| test.edit("nginx.conf", from, to));
    let mut nginx = Command::new("nginx");
    nginx.arg("-p").arg(test.path("")).args(["-c", "nginx.conf", "-e", "nginx.log"]);
    let nginx =
        nginx.args(["-g", "daemon off; master_process off; pid nginx.pid;"]).spawn().unwrap();
    wait_until("nginx listens", || TcpStream::connect(address).is_ok());
    nginx
}

fn balancer(test: &Test, [one, two]: [&Listening; 2]) -> Listening {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let edits = [
        ("one.example:1234", &*one.url),
        ("two.example:1234", &two.url),
        ("127.0.0.1:8080", &address),
    ];
    let child = start(test, include_str!("../../../docs/batches.md"), &edits, &address);
    Listening { child, url: format!("http://{address}/v1") }
}

#[test]
#[ignore = "needs nginx"]
fn a_batch_loses_nothing_when_one_of_two_servers_is_killed() {
    let [one, two] = ["one", "two"].map(|name| Listening::start(peer("model_server.py").arg(name)));
    let test = Test::new(BATCH);
    let nginx = balancer(&test, [&one, &two]);
    let test = test.env("OPENAI_BASE_URL", &nginx.url);

    let run = test.spawn(&["team.yaml", "--input", &format!("n={ITEMS}"), "--record", JOURNAL]);
    wait_until("half of the items have ended", || {
        let journal = std::fs::read_to_string(test.path(JOURNAL)).unwrap_or_default();
        journal.matches("branch_ended").count() >= ITEMS / 2
    });
    drop(two);

    let answers = test.finish(run).exit(0).json();
    let answers = answers.as_array().unwrap().iter().map(|answer| answer.as_str().unwrap());
    let (servers, items): (Vec<_>, Vec<_>) =
        answers.map(|answer| answer.split_once(' ').unwrap()).unzip();
    assert_eq!(items, Vec::from_iter((0..ITEMS).map(|item| item.to_string())));
    assert!(servers[..ITEMS / 2].contains(&"two") && servers.ends_with(&["one"; 10]));
    test.runner(&["test", JOURNAL]).exit(0);
}
