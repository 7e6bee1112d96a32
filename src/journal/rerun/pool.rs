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
    /// The `max_tokens` of each call.
    caps: Vec<Option<u64>>,
    /// The replies of the turns that failed their checks, and the results that the flow refused.
    refuted: HashSet<&'a EffectId>,
}

pub(super) enum Claim {
    /// The same request succeeded, under this `max_tokens`.
    Succeeded {
        done: Box<Done>,
        cap: Option<u64>,
    },
    /// The same request gave a result that proved bad, which may be one from a still earlier run.
    Refuted,
    /// The same request failed or never ended.
    Tried,
    Unknown,
}

impl<'a> Pool<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let (mut by_request, mut caps) = (HashMap::<_, BTreeSet<_>>::new(), Vec::new());
        for (position, entry) in recording.effects.values().enumerate() {
            let mut request = serde_json::from_str(entry.request.get()).unwrap_or_default();
            caps.push(take_cap(&mut request));
            by_request.entry(request.to_string()).or_default().insert(position);
        }
        let refuted = recording.events.iter().flat_map(|(_, event)| match event {
            Event::TurnFailed { calls } => calls.as_slice(),
            _ => &[],
        });
        let part_numbers = recording.parts.iter().map(|part| part.get()).zip(0..).collect();
        let refuted = refuted.chain(&recording.tool_calls.failed).collect();
        Self { recording, part_numbers, by_request, caps, refuted }
    }

    /// Of equal requests, takes the one that stood at `place`, or else the first.
    pub fn claim(
        &mut self,
        place: Option<&EffectId>,
        request: Value,
    ) -> Option<(&'a EffectId, Claim)> {
        let own = place.and_then(|id| self.recording.effects.get_index_of(id));
        let position = self.take_equal(own, request)?;
        let entry = &self.recording.effects[position];
        let output = self.recording.output(entry).ok().flatten();
        let claim = match output.filter(|output| output.failure().is_none()) {
            None => Claim::Tried,
            Some(_) if self.refuted.contains(&entry.id) => Claim::Refuted,
            Some(output) => {
                let done = Box::new(Done { output, took: Duration::from_millis(entry.ms) });
                Claim::Succeeded { done, cap: self.caps[position] }
            }
        };
        Some((&entry.id, claim))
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
