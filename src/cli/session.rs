//! The runtime that a command runs on.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{output, signals};
use crate::host::Stop;

/// Runs a command on one thread. A signal cancels its token, so that it can end in order.
pub(super) fn block_on(command: impl AsyncFnOnce(CancellationToken) -> u8 + Send) -> u8 {
    let run =
        || output::exit_code(crate::run::block_on(async { command(signals::listen()).await }));
    if !cfg!(windows) {
        return run();
    }
    // A main thread there has an eighth of the stack that it has elsewhere.
    std::thread::scope(|scope| match crate::run::thread().spawn_scoped(scope, run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => output::fail(&Stop::Local(format!("cannot start: {error}"))),
    })
}

/// Keeps the display moving while `work` waits.
pub(super) async fn ticking<T>(tick: impl Fn(), work: impl Future<Output = T>) -> T {
    let ticking = async {
        loop {
            tokio::time::sleep(Duration::from_millis(100)).await;
            tick();
        }
    };
    tokio::select! {
        result = work => result,
        never = ticking => never,
    }
}
