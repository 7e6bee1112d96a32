//! Whoever follows a run as it happens.

use std::time::Duration;

use super::{EffectId, Event, Question};

/// A sign of life from an effect under way. Unlike an event it is not recorded.
pub(crate) enum Pulse<'a> {
    Began {
        label: &'a str,
    },
    /// A tool is at work.
    Running {
        label: &'a str,
    },
    Text(&'a str),
    Reasoning,
    Retrying {
        why: &'a str,
        wait: Duration,
    },
    /// The terminal belongs to the person until the effect ends.
    Asking(&'a Question),
    Ended,
}

pub(crate) trait Watcher {
    fn event(&self, scope: &str, event: &Event);
    fn pulse(&self, id: &EffectId, pulse: Pulse<'_>);
}

pub(crate) struct Unwatched;

impl Watcher for Unwatched {
    fn event(&self, _: &str, _: &Event) {}
    fn pulse(&self, _: &EffectId, _: Pulse<'_>) {}
}
