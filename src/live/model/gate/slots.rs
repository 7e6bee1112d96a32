//! How many calls may be in flight. One too many can fail them all, so the number is halved at
//! once, and rises slowly.

const LEAST_PATIENCE: usize = 2;
const MOST_PATIENCE: usize = 32;

#[derive(Default)]
pub(super) struct Slots {
    limit: Option<usize>,
    /// The answers that each slot must give before there is one more slot.
    patience: usize,
    answers: usize,
    /// Calls with a lower serial number started before the limit was last lowered.
    lowered_at: u64,
}

impl Slots {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(usize::MAX)
    }

    /// Calls that fail together lower the limit once.
    pub fn lower(&mut self, crowd: usize, serial: u64, next_serial: u64) {
        if serial >= self.lowered_at {
            *self = Self {
                limit: Some((crowd.min(self.limit()) / 2).max(1)),
                patience: (self.patience * 2).clamp(LEAST_PATIENCE, MOST_PATIENCE),
                answers: 0,
                lowered_at: next_serial,
            };
        }
    }

    /// A call has failed alone as well, so the crowd was not the cause.
    pub fn pardon(&mut self) {
        self.limit = self.limit.map(|limit| limit.saturating_mul(2));
        self.patience /= 2;
    }

    pub fn answered(&mut self) {
        let Some(limit) = &mut self.limit else { return };
        self.answers += 1;
        if self.answers >= limit.saturating_mul(self.patience) {
            *limit = limit.saturating_add(1);
            self.answers = 0;
        }
    }
}
