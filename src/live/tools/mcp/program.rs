//! The program of a server on stdio. It is asked to end before it is killed, so that it can clean
//! up.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use futures::future::{MaybeDone, join_all, maybe_done};
use tokio::io::DuplexStream;
use tokio::process::ChildStdin;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::stdout;
use crate::host::Process;
use crate::live::Vault;
use crate::live::tools::GOODBYE;
use crate::live::tools::capture::{CHUNK, Capture, DIAGNOSIS};
use crate::live::tools::process::{Child, Pipes};

/// Every program that may still run, also one whose start or call was interrupted.
#[derive(Default)]
pub(super) struct Programs(RefCell<Vec<Rc<Program>>>);

pub(super) struct Program {
    running: RefCell<Option<Running>>,
    noise: Arc<Mutex<Capture>>,
}

struct Running {
    child: Child,
    /// Gives stderr, once all who hold the program's pipes have ended.
    output: MaybeDone<JoinHandle<Capture>>,
}

impl Programs {
    /// Also gives the two ends that messages pass through.
    pub fn start(
        &self,
        process: &Process,
        vault: &Vault,
    ) -> Result<(Rc<Program>, (DuplexStream, ChildStdin)), String> {
        let (child, Pipes { stdin, stdout, stderr }) = Child::spawn(process, vault)?;
        let (messages, relayed) = tokio::io::duplex(CHUNK);
        let noise = Arc::new(Mutex::new(Capture::new(DIAGNOSIS)));
        let relay = stdout::relay(stdout, relayed, noise.clone());
        let output = maybe_done(tokio::spawn(async {
            let mut capture = Capture::new(DIAGNOSIS);
            let _ = tokio::join!(relay, capture.read(stderr));
            capture
        }));
        let program = Rc::new(Program { running: Some(Running { child, output }).into(), noise });
        let mut programs = self.0.borrow_mut();
        programs.retain(|program| program.running.borrow().is_some());
        programs.push(program.clone());
        Ok((program, (messages, stdin)))
    }

    pub async fn end_all(&self, vault: &Vault) {
        let programs = self.0.take();
        join_all(programs.iter().map(|program| program.end(vault))).await;
    }
}

impl Program {
    pub fn noise(&self, vault: &Vault) -> String {
        self.noise.lock().map(|noise| noise.quoted(vault, "stdout")).unwrap_or_default()
    }

    /// Gives it a moment to end by itself, and another after SIGTERM. Then gives what it wrote
    /// apart from messages.
    pub async fn end(&self, vault: &Vault) -> String {
        let Some(mut running) = self.running.take() else { return String::new() };
        if timeout(GOODBYE, running.ended()).await.is_err() && running.child.ask_to_end() {
            let _ = timeout(2 * GOODBYE, running.ended()).await;
        }
        let Running { child, mut output } = running;
        drop(child);
        let _ = timeout(GOODBYE, &mut output).await;
        let stderr = std::pin::Pin::new(&mut output).take_output().and_then(Result::ok);
        self.noise(vault) + &stderr.map(|stderr| stderr.quoted(vault, "stderr")).unwrap_or_default()
    }
}

impl Running {
    /// A launcher such as `npx` may end before the server that it started.
    async fn ended(&mut self) {
        (&mut self.output).await;
        let _ = self.child.wait().await;
    }
}
