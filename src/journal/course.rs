//! Holding a chat to its recording by its events, since it has no one answer to compare.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::mem::discriminant;

use super::{Recording, diff};
use crate::host::{Event, Stop};
use crate::text::json::text_of;

pub(super) struct Course<'a> {
    /// For each scope, the events that have not been seen again.
    expected: RefCell<HashMap<&'a str, VecDeque<&'a Event>>>,
    has_every_event: bool,
}

impl<'a> Course<'a> {
    /// A replay has to give the same answers.
    pub fn of_answers(recording: &'a Recording) -> Self {
        Self::new(recording, false)
    }

    /// A resumed chat tells old events from new ones by counting, so it may lack none and add none.
    pub fn of_events(recording: &'a Recording) -> Self {
        Self::new(recording, true)
    }

    fn new(recording: &'a Recording, has_every_event: bool) -> Self {
        let mut expected = HashMap::<_, VecDeque<_>>::new();
        for (scope, event) in &recording.events {
            if has_every_event || is_answer(event) {
                expected.entry(scope.as_str()).or_default().push_back(event);
            }
        }
        Self { expected: expected.into(), has_every_event }
    }

    pub fn follow(&self, scope: &str, event: &Event) -> Result<(), Stop> {
        if !self.has_every_event && !is_answer(event) {
            return Ok(());
        }
        let recorded = self.expected.borrow_mut().get_mut(scope).and_then(VecDeque::pop_front);
        match (recorded, event) {
            (Some(Event::Answered { answer: then }), Event::Answered { answer: now })
                if then != now =>
            {
                let diff = diff::between(&text_of(then), &text_of(now));
                Err(Stop::Diverged(format!("an answer differs from the recording:\n{diff}")))
            }
            (Some(recorded), _) if discriminant(recorded) != discriminant(event) => {
                Err(Stop::Diverged("the chat takes other steps than its recording".into()))
            }
            _ => Ok(()),
        }
    }
}

fn is_answer(event: &Event) -> bool {
    matches!(event, Event::Answered { .. })
}
