//! Which tool result gave each value of an answer.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::calls::ShownCall;
use crate::host::Event;
use crate::text::values::{Index, MentionKind, mentions};

pub(super) struct Provenance {
    results: Vec<CitableResult>,
    /// What the run found that no source gave.
    unsupported: HashSet<String>,
}

pub(super) struct CitableResult {
    /// The id of the element that shows it.
    pub anchor: String,
    pub tool: String,
    index: Index,
}

#[derive(Clone, Copy)]
pub(super) enum Support<'a> {
    From(&'a CitableResult),
    Missing,
}

impl Provenance {
    /// An event has only the ends of a long result, so the calls come after the events.
    pub fn new(
        events: &[(String, Event)],
        calls: &[ShownCall],
        unsupported: HashSet<String>,
    ) -> Self {
        let citable = |anchor, tool: &str, text: &str| CitableResult {
            anchor,
            tool: tool.to_owned(),
            index: Index::of(text),
        };
        let mut results = Vec::new();
        let mut told = HashSet::new();
        for (position, (_, event)) in events.iter().enumerate() {
            if let Event::ToolReturned { tool, ok: true, result, .. } = event
                && told.insert(result.as_str())
            {
                results.push(citable(format!("result-{position}"), tool, result));
            }
        }
        for (position, call) in calls.iter().enumerate() {
            if let Some(result) = call.tool_result()
                && told.insert(result)
            {
                results.push(citable(format!("call-{position}"), call.asker(), result));
            }
        }
        Self { results, unsupported }
    }

    /// The places in `answer` to link or to mark, in order. A value from the task, or one that was
    /// worked out, gets neither.
    pub fn trace(&self, answer: &str) -> Vec<(Range<usize>, Support<'_>)> {
        let mut known = HashMap::new();
        let mut places = Vec::new();
        for mention in mentions(answer) {
            let support =
                *known.entry(mention.text.clone()).or_insert_with(|| match mention.kind {
                    _ if self.unsupported.contains(&mention.text) => Some(Support::Missing),
                    MentionKind::Value => self
                        .results
                        .iter()
                        .find(|result| result.index.supports(&mention))
                        .map(Support::From),
                    MentionKind::Name => None,
                });
            if let Some(support) = support {
                places.push((mention.range, support));
            }
        }
        places
    }
}
