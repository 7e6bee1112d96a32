//! The thread on which the connections live. So any other can wait for them, inside a runtime or not.

use std::sync::OnceLock;

use futures::channel::oneshot;
use tokio::runtime::Handle;

use crate::host::Stop;

pub(super) fn runtime() -> Result<&'static Handle, Stop> {
    static RUNTIME: OnceLock<Result<Handle, Stop>> = OnceLock::new();
    let start = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        std::thread::Builder::new()
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(handle)
    };
    let cannot = |error: std::io::Error| Stop::Local(format!("cannot start: {error}"));
    RUNTIME.get_or_init(|| start().map_err(cannot)).as_ref().map_err(Stop::clone)
}

/// Does `work` on that thread, and blocks this one meanwhile.
pub(super) fn wait_for<T: Send + 'static>(
    work: impl Future<Output = Result<T, Stop>> + Send + 'static,
) -> Result<T, Stop> {
    // Tokio's own channels would draw on the budget of a task that this may be called in.
    let (sender, done) = oneshot::channel();
    runtime()?.spawn(async move { _ = sender.send(work.await) });
    futures::executor::block_on(done).unwrap_or_else(|_| Err(broke_off()))
}

pub(super) fn broke_off() -> Stop {
    Stop::Local("the work on the database broke off".into())
}
