//! A journal, as a report is given it.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::journal::{Recording, Sample};
use crate::report::Trace;

pub(crate) fn trace_of(sample: &Sample, is_running: bool) -> Trace<'_> {
    let Recording { header, events, outcome, .. } = &sample.recording;
    Trace {
        workflow: &header.workflow,
        began: time_in(&header.id),
        inputs: &header.inputs,
        history: &header.history,
        is_chat: header.chat,
        accepted: header.accepted,
        events,
        exchanges: sample.recording.exchanges().collect(),
        omitted: &sample.omitted,
        items: &sample.items,
        outcome: outcome.as_ref(),
        is_running,
    }
}

/// When [`super::fresh_id`] gave this id.
fn time_in(id: &str) -> Option<Timestamp> {
    let time = DateTime::strptime(super::TIME_IN_ID, id.rsplit_once('-')?.0).ok()?;
    TimeZone::UTC.to_timestamp(time).ok()
}
