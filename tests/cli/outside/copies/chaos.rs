//! Three copies behind the manual's nginx, while copies are killed, one is frozen and the database
//! crashes. A seed picks the faults. Each task has an agent pay once.

use std::collections::BTreeMap;
use std::io::read_to_string;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{scope, sleep};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::on;
use crate::outside::nginx;
use crate::stores::ended;
use crate::support::postgres::{Postgres, free_port};
use crate::support::served::*;
use crate::support::*;

const TEAM: &str = "
tools:
  pay:
    parameters: {type: object, properties: {order: {type: string}}, required: [order]}
    http: {method: POST, url: '${SHOP}/pay/{{ args.order }}'}
agents: {A: {tools: [pay], grounding: off}}
flow: {agent: A}";
const CALLERS: usize = 6;
const THINKING: Duration = Duration::from_millis(150);
const PAYING: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
enum Fault {
    Kill(usize),
    Freeze(usize),
    CrashDatabase,
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn every_task_ends_and_none_pays_twice() {
    endure(120, 5, 1);
}

#[test]
#[ignore = "needs PostgreSQL and nginx, and takes a minute"]
fn a_thousand_tasks_outlive_thirty_kills() {
    endure(1000, 30, std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
}

/// It pays until it is told that it has, as a real one might.
fn model(request: &Request) -> Response {
    let order = request.messages().iter().find(|message| message["role"] == "user").unwrap();
    let is_paid = request.messages().last().unwrap()["content"] == "received";
    let reply =
        if is_paid { text("Paid.") } else { call("pay", json!({"order": order["content"]})) };
    reply.after(THINKING)
}

fn endure(count: usize, kills: usize, seed: u64) {
    let postgres = Postgres::start();
    let test = on(&postgres, TEAM).env("SHOP", "SERVER").model(model);
    let test = test.route("/pay", raw(200, "received").after(PAYING));
    let start = |port| {
        let mut command = test.command(env!("CARGO_BIN_EXE_runner"));
        Served::start_at(command.args(["serve", "team.yaml", "--yes"]), port)
    };
    let ports = [(); 3].map(|()| free_port());
    let mut copies = ports.map(start);
    let front = balancer(&test, &copies);

    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut faults = Vec::from_iter((0..kills).map(|_| Fault::Kill(random.random_range(0..3))));
    for fault in [Fault::Freeze(random.random_range(0..3)), Fault::CrashDatabase] {
        faults.insert(random.random_range(0..faults.len()), fault);
    }
    // The callers are held to the faults' pace, so that each fault meets tasks under way.
    let (share, quota) = (count / faults.len(), Quota::default());
    scope(|threads| {
        let _ends_the_callers = Finally(|| quota.is_closed.store(true, SeqCst));
        (0..CALLERS).for_each(|_| _ = threads.spawn(|| quota.call(&front)));
        for (number, fault) in faults.iter().enumerate() {
            quota.allow(share * (number + 1));
            sleep(Duration::from_millis(random.random_range(0..350)));
            match *fault {
                Fault::Kill(copy) => {
                    copies[copy].child.kill().and_then(|()| copies[copy].child.wait()).unwrap();
                    copies[copy] = start(ports[copy]);
                }
                Fault::Freeze(copy) => {
                    signal(&copies[copy].child, "STOP");
                    let locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'";
                    wait_until("it has lost its lock", || postgres.sql(locks) == "2");
                    sleep(Duration::from_secs(1));
                    signal(&copies[copy].child, "CONT");
                }
                Fault::CrashDatabase => {
                    postgres.crash();
                    quota.allowed.fetch_add(CALLERS, SeqCst);
                    sleep(Duration::from_secs(1));
                    postgres.start_again();
                }
            }
        }
        quota.allow(count);
    });

    wait_until("no task is left", || {
        postgres.sql("SELECT count(*) FROM runner_runs WHERE is_pending") == "0"
    });
    wait_until("all are well", || {
        copies.iter().all(|copy| copy.http("GET /healthz", &[], "").0 == 200)
    });
    let mut payments = BTreeMap::<_, usize>::new();
    for request in test.server.take_requests() {
        request
            .path
            .strip_prefix("/pay/")
            .inspect(|order| *payments.entry(order.to_string()).or_default() += 1);
    }
    assert_eq!(Vec::from_iter(payments.iter().filter(|(_, times)| **times > 1)), []);
    let (accepted, mut in_doubt) = (quota.accepted.into_inner().unwrap(), 0);
    for (order, task) in &accepted {
        let task = ended(&front, task);
        if state(&task) == "COMPLETED" {
            assert!(answer_of(&task) == "Paid." && payments.contains_key(order), "{task:#}");
        } else {
            assert_is(&task, "FAILED", "is in doubt");
            in_doubt += 1;
        }
    }
    let moved = postgres
        .sql(r#"SELECT count(DISTINCT run) FROM runner_lines WHERE line LIKE '{"resumed%'"#);
    println!(
        "{} accepted, {moved} taken over, {in_doubt} in doubt, {} paid",
        accepted.len(),
        payments.len()
    );
    assert!(accepted.len() >= count && moved != "0");
}

fn balancer(test: &Test, [one, two, three]: &[Served; 3]) -> Served {
    let address = format!("127.0.0.1:{}", free_port());
    let edits = [
        ("one:8470", &*one.address),
        ("two:8470", &two.address),
        ("three:8470", &three.address),
        ("8080", &address),
    ];
    Served {
        child: nginx::start(test, include_str!("../../../../docs/postgres.md"), &edits, &address),
        address,
    }
}

#[derive(Default)]
struct Quota {
    allowed: AtomicUsize,
    is_closed: AtomicBool,
    sent: AtomicUsize,
    /// Each task with its order.
    accepted: Mutex<Vec<(String, Value)>>,
}

impl Quota {
    /// Returns once so many tasks have been accepted in all.
    fn allow(&self, count: usize) {
        self.allowed.fetch_max(count, SeqCst);
        wait_until("the tasks are accepted", || self.accepted.lock().unwrap().len() >= count);
    }

    /// An order that gets no task is dropped, and another is made.
    fn call(&self, front: &Served) {
        while !self.is_closed.load(SeqCst) {
            if self.accepted.lock().unwrap().len() < self.allowed.load(SeqCst) {
                let order = format!("order{}", self.sent.fetch_add(1, SeqCst));
                let response = read_to_string(front.open(
                    "POST /",
                    &[],
                    &rpc("SendMessage", in_background(&order)),
                ));
                let body =
                    response.ok().and_then(|it| it.split_once("\r\n\r\n")?.1.parse::<Value>().ok());
                let task = body.unwrap_or_default()["result"]["task"].take();
                if task["status"]["state"] == "TASK_STATE_WORKING" {
                    self.accepted.lock().unwrap().push((order, task));
                }
            }
            sleep(Duration::from_millis(20));
        }
    }
}

struct Finally<F: Fn()>(F);

impl<F: Fn()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}
