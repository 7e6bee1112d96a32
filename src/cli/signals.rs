//! Signals. They ask a command to end in order, and end the process if it cannot.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use futures::FutureExt;
#[cfg(windows)]
use tokio::signal::windows;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::host::Status;
use crate::live::ReplySwitch;

/// How long a command that was asked to end may be stuck, as in a read or a write that blocks.
const PATIENCE: Duration = Duration::from_millis(1500);
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A signal that comes this soon after the first is the same one, passed on by a parent.
const ECHO: Duration = Duration::from_millis(300);

/// Signals belong to the whole process, and so does this.
static REPLY: LazyLock<ReplySwitch> = LazyLock::new(ReplySwitch::default);

#[derive(PartialEq)]
enum Signal {
    CtrlC,
    Other,
}

/// While the switch is armed, Ctrl-C presses it and does not end the command.
pub(super) fn divert_ctrl_c() -> ReplySwitch {
    REPLY.clone()
}

/// Gives a token that a signal cancels. To be called on the runtime that the command runs on.
pub(super) fn listen() -> CancellationToken {
    let (interrupt, is_alive) = (CancellationToken::new(), Arc::new(AtomicBool::new(false)));
    let (cancelled, beat) = (interrupt.clone(), is_alive.clone());
    tokio::spawn(async move {
        cancelled.cancelled().await;
        loop {
            beat.store(true, Relaxed);
            sleep(HEARTBEAT).await;
        }
    });
    // On a thread of its own, since the command's may be the one that is stuck.
    if let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build() {
        let signals = {
            let _inside = runtime.enter();
            Signals::new()
        };
        let watching = watch(signals, interrupt.clone(), is_alive);
        let _ = std::thread::Builder::new().spawn(move || runtime.block_on(watching));
    }
    interrupt
}

async fn watch(mut signals: Signals, interrupt: CancellationToken, is_alive: Arc<AtomicBool>) {
    let mut pressed_at = None::<Instant>;
    while signals.next().await == Signal::CtrlC {
        if REPLY.press() {
            pressed_at = Some(Instant::now());
        } else if pressed_at.is_none_or(|time| time.elapsed() > ECHO) {
            break;
        }
    }
    interrupt.cancel();
    let insisted = async {
        sleep(ECHO).await;
        while signals.next().now_or_never().is_some() {}
        signals.next().await;
    };
    let stuck = async {
        sleep(PATIENCE).await;
        while is_alive.swap(false, Relaxed) {
            sleep(PATIENCE).await;
        }
    };
    tokio::select! {
        () = insisted => {}
        () = stuck => {}
    }
    // Each line of a journal is already written, so the run can be resumed as after a crash.
    crate::live::end_all_programs();
    std::process::exit(Status::Interrupted.exit_code().into());
}

#[cfg(unix)]
struct Signals {
    ctrl_c: Option<tokio::signal::unix::Signal>,
    others: Vec<tokio::signal::unix::Signal>,
}

#[cfg(unix)]
impl Signals {
    /// Listens from now on, and not from the first `next`.
    fn new() -> Self {
        use tokio::signal::unix::{SignalKind, signal};
        let others = other_fatal_signals().chain([SignalKind::terminate()]);
        Self {
            ctrl_c: signal(SignalKind::interrupt()).ok(),
            others: others.flat_map(signal).collect(),
        }
    }

    async fn next(&mut self) -> Signal {
        use std::task::Poll;
        std::future::poll_fn(|context| {
            if self.others.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
                return Poll::Ready(Signal::Other);
            }
            let ctrl_c =
                self.ctrl_c.as_mut().map_or(Poll::Pending, |ctrl_c| ctrl_c.poll_recv(context));
            ctrl_c.map(|_| Signal::CtrlC)
        })
        .await
    }
}

/// Without those that the parent had ignored, as `nohup` does.
#[cfg(target_os = "linux")]
fn other_fatal_signals() -> impl Iterator<Item = tokio::signal::unix::SignalKind> {
    use nix::sys::signal::Signal::{
        SIGALRM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU, SIGXFSZ,
    };
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    [SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU, SIGXFSZ]
        .map(|signal| signal as i32)
        .into_iter()
        .filter(move |number| ignored & (1 << (number - 1)) == 0)
        .map(tokio::signal::unix::SignalKind::from_raw)
}

/// Under `nohup` nothing is a terminal, and a hang-up must stay ignored.
#[cfg(all(unix, not(target_os = "linux")))]
fn other_fatal_signals() -> impl Iterator<Item = tokio::signal::unix::SignalKind> {
    use std::io::{IsTerminal, stderr, stdin};
    use tokio::signal::unix::SignalKind;
    let at_terminal = stdin().is_terminal() || stderr().is_terminal();
    [SignalKind::quit(), SignalKind::user_defined1(), SignalKind::user_defined2()]
        .into_iter()
        .chain(at_terminal.then(SignalKind::hangup))
}

#[cfg(windows)]
struct Signals {
    ctrl_c: Option<windows::CtrlC>,
    ctrl_break: Option<windows::CtrlBreak>,
    /// The console's window is being closed.
    close: Option<windows::CtrlClose>,
}

#[cfg(windows)]
impl Signals {
    fn new() -> Self {
        Self {
            ctrl_c: windows::ctrl_c().ok(),
            ctrl_break: windows::ctrl_break().ok(),
            close: windows::ctrl_close().ok(),
        }
    }

    async fn next(&mut self) -> Signal {
        tokio::select! {
            Some(()) = async { self.ctrl_c.as_mut()?.recv().await } => Signal::CtrlC,
            Some(()) = async { self.ctrl_break.as_mut()?.recv().await } => Signal::Other,
            Some(()) = async { self.close.as_mut()?.recv().await } => Signal::Other,
            else => std::future::pending().await,
        }
    }
}
