//! How often calls may start. A rate limit sets that to what the server has lately taken, and each
//! answer raises it again, so the server stays busy and refuses few.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The rate is measured over the wait that the server asks for, within these bounds.
const SHORTEST_PERIOD: Duration = Duration::from_secs(1);
const LONGEST_PERIOD: Duration = Duration::from_secs(5);
/// No timer keeps a shorter gap.
const SHORTEST_GAP: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct Pace {
    /// When each recent call that was not refused started, by its serial number.
    taken: BTreeMap<u64, Instant>,
    last_start: Option<Instant>,
    /// So many calls in so much time.
    allowance: Option<(u32, Duration)>,
}

impl Pace {
    pub fn next_start(&self) -> Option<Instant> {
        let (calls, period) = self.allowance?;
        Some(self.last_start? + period / calls)
    }

    pub fn started(&mut self, serial: u64, now: Instant) {
        while self.taken.first_key_value().is_some_and(|(_, then)| now - *then > LONGEST_PERIOD) {
            self.taken.pop_first();
        }
        self.taken.insert(serial, now);
        self.last_start = Some(now);
    }

    /// A server that has taken nothing has no rate to keep to, and each call waits by itself.
    pub fn refused(&mut self, serial: u64, wait: Option<Duration>, in_flight: usize, now: Instant) {
        self.taken.remove(&serial);
        let period = wait.unwrap_or_default().clamp(SHORTEST_PERIOD, LONGEST_PERIOD);
        let taken = self.taken.values().rev().take_while(|then| now - **then < period).count();
        let calls = u32::try_from(taken.max(in_flight)).ok().filter(|calls| *calls > 0);
        self.allowance = calls.map(|calls| (calls, period));
    }

    pub fn answered(&mut self) {
        let raised = self.allowance.map(|(calls, period)| (calls.saturating_add(1), period));
        self.allowance = raised.filter(|(calls, period)| *period / *calls >= SHORTEST_GAP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_sets_the_rate_that_was_taken_and_answers_lift_it() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        let gap = |pace: &Pace| pace.next_start().map(|next| (next - now).as_millis());
        for serial in 0..32 {
            pace.started(serial, now);
        }
        assert_eq!(gap(&pace), None);
        for serial in 20..32 {
            pace.refused(serial, None, 0, now);
        }
        assert_eq!(gap(&pace), Some(50));
        (0..20).for_each(|_| pace.answered());
        assert_eq!(gap(&pace), Some(25));
        (0..1000).for_each(|_| pace.answered());
        assert_eq!(gap(&pace), None);
    }
}
