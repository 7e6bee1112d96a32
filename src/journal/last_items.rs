//! A batch that ended in failed calls. No later item answered, so nothing showed whether those
//! items were at fault or their server was.

use std::collections::HashMap;

use super::Recording;
use super::rerun::items_around;
use crate::host::{Output, Status};

impl Recording {
    /// A batch of a finished run, whose last item to make a call ended in one that failed.
    pub fn batch_that_ended_in_failure(&self) -> Option<&str> {
        self.outcome.as_ref().filter(|outcome| outcome.status == Status::Incomplete)?;
        let mut last_calls = HashMap::new();
        for entry in self.effects.values() {
            for item in items_around(&entry.id.0) {
                let Ok(index) = item.name.parse::<usize>() else { continue };
                let last = last_calls.entry(item.batch).or_insert((index, entry));
                if index >= last.0 {
                    *last = (index, entry);
                }
            }
        }
        last_calls.retain(|_, (_, entry)| {
            matches!(self.output(entry), Ok(Some(Output::Failed(_) | Output::ToolFailed(_))))
        });
        last_calls.into_keys().min()
    }
}
