//! Keeping an open page up to date. It is sent whole parts and never events, so a page that has
//! missed some needs only the next.

use std::time::{Duration, Instant};

use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::host::Stop;
use crate::serve::caller::keep_alive;

/// After a slow look it rests so many times as long, and leaves the processor to the run.
const RESTS: u32 = 3;

/// `look` gives the parts that have changed, and is called again after each `pause`.
pub(super) fn of(
    pause: Duration,
    shutdown: CancellationToken,
    mut look: impl FnMut() -> Result<Vec<String>, Stop> + Send + 'static,
) -> impl IntoResponse {
    let (sender, mut parts) = mpsc::channel(1);
    tokio::task::spawn_blocking(move || {
        while !sender.is_closed() && !shutdown.is_cancelled() {
            let start = Instant::now();
            let Ok(changed) = look() else { return };
            let took = start.elapsed();
            if !changed.is_empty() {
                let _ = sender.blocking_send(Event::default().json_data(changed));
            }
            std::thread::sleep(pause.max(took * RESTS));
        }
    });
    Sse::new(futures::stream::poll_fn(move |task| parts.poll_recv(task))).keep_alive(keep_alive())
}

/// `part`, unless it is the one that was `sent` last.
pub(super) fn if_new(sent: &mut String, part: String) -> Option<String> {
    (*sent != part).then(|| {
        sent.clone_from(&part);
        part
    })
}
