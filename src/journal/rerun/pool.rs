//! An earlier run's calls, found by their requests. Each stands for one call of the new run at most.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use serde_json::Value;

use crate::host::{Done, EffectId, Event};
use crate::journal::{Recording, parts};

pub(super) struct Pool<'a> {
    recording: &'a Recording,
    part_numbers: HashMap<&'a str, usize>,
    /// The positions of the unclaimed calls, by their request as it is stored, without its cap.
    by_request: HashMap<String, BTreeSet<usize>>,
    calls: Vec<RecordedCall>,
    /// The replies of the turns that failed their checks.
    refuted: HashSet<&'a EffectId>,
}

struct RecordedCall {
    cap: Option<u64>,
    is_claimed: bool,
}

pub(super) enum Claim {
    /// The same request succeeded, under this `max_tokens`.
    Succeeded {
        done: Done,
        cap: Option<u64>,
    },
    /// The same request failed or never ended, or another was made in its place.
    Tried,
    Unknown,
}

impl<'a> Pool<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let (mut by_request, mut calls) = (HashMap::<_, BTreeSet<_>>::new(), Vec::new());
        for (position, entry) in recording.effects.values().enumerate() {
            let mut request = serde_json::from_str(entry.request.get()).unwrap_or_default();
            calls.push(RecordedCall { cap: take_cap(&mut request), is_claimed: false });
            by_request.entry(request.to_string()).or_default().insert(position);
        }
        let refuted = recording.events.iter().flat_map(|(_, event)| match event {
            Event::TurnFailed { calls } => calls.as_slice(),
            _ => &[],
        });
        let part_numbers = recording.parts.iter().map(|part| part.get()).zip(0..).collect();
        Self { recording, part_numbers, by_request, calls, refuted: refuted.collect() }
    }

    /// Of equal requests, takes the one that stood at `place`, or else the first.
    pub fn claim(&mut self, place: Option<&EffectId>, request: Value) -> Claim {
        let own = place.and_then(|id| self.recording.effects.get_index_of(id));
        let Some(position) = self.take_equal(own, request) else {
            let was_other = own.is_some_and(|own| !self.calls[own].is_claimed);
            let was_begun = place.is_some_and(|id| self.recording.uncertain.contains(id));
            return if was_other || was_begun { Claim::Tried } else { Claim::Unknown };
        };
        self.calls[position].is_claimed = true;
        let entry = &self.recording.effects[position];
        match self.recording.output(entry) {
            Ok(Some(output)) if output.failure().is_none() && !self.refuted.contains(&entry.id) => {
                let done = Done { output, took: Duration::from_millis(entry.ms) };
                Claim::Succeeded { done, cap: self.calls[position].cap }
            }
            _ => Claim::Tried,
        }
    }

    fn take_equal(&mut self, own: Option<usize>, mut request: Value) -> Option<usize> {
        take_cap(&mut request);
        for slot in parts::slots(&mut request) {
            *slot = (*self.part_numbers.get(slot.to_string().as_str())?).into();
        }
        let equal = self.by_request.get_mut(&request.to_string())?;
        own.and_then(|own| equal.take(&own)).or_else(|| equal.pop_first())
    }
}

fn take_cap(request: &mut Value) -> Option<u64> {
    request.as_object_mut()?.shift_remove("max_tokens")?.as_u64()
}
