//! How long one call waits before it is sent again, and when it gives up.

use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use super::gate::Gate;
use super::openai::FIRST_BYTE;

const RETRIES: usize = 6;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LOADING_WAIT: Duration = Duration::from_secs(1);

/// Each wait's error says why there is no further try.
pub(super) struct Retries {
    waits: ExponentialBackoff,
    began: Instant,
    last_turned_away: Option<Instant>,
}

impl Retries {
    pub fn new() -> Self {
        Self { waits: waits(), began: Instant::now(), last_turned_away: None }
    }

    /// `asked` is the wait that the server asks for.
    pub fn after_failure(&mut self, asked: Option<Duration>) -> Result<Duration, String> {
        let Some(backoff) = self.waits.next() else {
            return Err(format!("gave up after {RETRIES} retries; check the server's log"));
        };
        match asked.unwrap_or(backoff) {
            wait if wait > LONGEST_WAIT => Err(format!(
                "the server asks for a wait of {}s, and runner waits two minutes at most",
                wait.as_secs()
            )),
            wait => Ok(wait),
        }
    }

    /// While the server takes other calls, this one's turn will come, so its tries are not counted.
    pub fn after_being_turned_away(
        &mut self,
        asked: Option<Duration>,
        gate: &Gate,
    ) -> Result<Duration, String> {
        let before = self.last_turned_away.replace(Instant::now());
        if before.is_some_and(|before| gate.has_served_since(before)) {
            self.waits = waits();
        }
        self.after_failure(asked)
    }

    /// A model may take as long to load here as behind a server that keeps silent meanwhile.
    pub fn while_loading(
        &self,
        asked: Option<Duration>,
        timeout: Duration,
    ) -> Result<Duration, String> {
        let limit = timeout.min(FIRST_BYTE);
        if self.began.elapsed() > limit {
            return Err(format!("the model is not loaded after {limit:?}; check the server's log"));
        }
        Ok(asked.unwrap_or(LOADING_WAIT).clamp(FIRST_WAIT, LONGEST_WAIT))
    }
}

fn waits() -> ExponentialBackoff {
    ExponentialBuilder::new()
        .with_min_delay(FIRST_WAIT)
        .with_max_times(RETRIES)
        .with_jitter()
        .build()
}
