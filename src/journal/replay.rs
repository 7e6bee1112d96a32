//! Serving effects from a recording, and knowing which have not been asked for.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;

use super::format::EffectRecord;
use super::{Recording, diff};
use crate::host::{Done, Effect, EffectId, Stop};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    Strict,
    /// Serves each response without comparing its request.
    Loose,
}

pub(super) struct Replay<'a> {
    pub recording: &'a Recording,
    matching: Matching,
    served: RefCell<HashSet<&'a EffectId>>,
}

impl<'a> Replay<'a> {
    pub fn new(recording: &'a Recording, matching: Matching) -> Self {
        Self { recording, matching, served: RefCell::default() }
    }

    pub fn serve(&self, entry: &'a EffectRecord, effect: &Effect) -> Result<Done, Stop> {
        self.served.borrow_mut().insert(&entry.id);
        if self.matching == Matching::Strict {
            let (recorded, now) = (self.recording.request(entry), json!(effect));
            if recorded != now {
                let diff = diff::between(&diff::readable(&recorded), &diff::readable(&now));
                return Err(
                    self.diverged(format!("{} differs from the recording:\n{diff}", entry.id))
                );
            }
        }
        match self.recording.output(entry).map_err(Stop::Invalid)? {
            Some(output) => Ok(Done { output, took: Duration::from_millis(entry.ms) }),
            None => Err(entry
                .stop
                .clone()
                .unwrap_or(Stop::Interrupted)
                .in_doubt_if(entry.leaves_doubt())),
        }
    }

    fn diverged(&self, difference: String) -> Stop {
        Stop::Diverged(self.recording.explain(difference))
    }

    /// Whether the run stopped at the question whether to repeat this call.
    pub fn waits_to_repeat(&self, id: &EffectId) -> bool {
        let stop = self.recording.outcome.as_ref().and_then(|outcome| outcome.stop.as_ref());
        matches!(stop, Some(Stop::Waiting(question)) if question.starts_with(&id.0))
            && self.recording.uncertain.contains(id)
    }

    pub fn missing(&self, id: &EffectId) -> Stop {
        match &self.recording.outcome {
            // The run stopped at the question whether to repeat this call, which is no effect.
            Some(crate::host::Outcome { stop: Some(stop), .. })
                if self.recording.uncertain.contains(id) =>
            {
                stop.clone()
            }
            Some(_) => {
                self.diverged(format!("the run asks for {id}, which the recording does not have"))
            }
            None => Stop::Diverged(format!(
                "the recording breaks off before {id}; `runner resume` finishes it"
            )),
        }
    }

    /// Objects if a result that `matters` was never asked for.
    pub fn check_all_used(&self, matters: impl Fn(&EffectId) -> bool) -> Result<(), Stop> {
        let served = self.served.borrow();
        let results = self.recording.effects.values().filter(|entry| entry.result.is_some());
        let mut unused =
            results.map(|entry| &entry.id).filter(|id| !served.contains(id) && matters(id));
        let Some(first) = unused.next() else { return Ok(()) };
        let more = match unused.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Err(self.diverged(format!("the run left recorded effects unused: {first}{more}")))
    }
}
