//! One quick pass over a journal, which tells the item that each line belongs to. It copies
//! nothing, and decodes no text that may never be shown.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::host::Usage;

#[derive(Default)]
pub(super) struct Skim<'t> {
    /// Each with its line end, and the position of the innermost item that holds it.
    pub lines: Vec<(&'t str, Option<usize>)>,
    /// In the order in which they started.
    pub items: Vec<SkimmedItem<'t>>,
    /// Each model call inside an item: the item's position, the agent, and what it spent.
    pub spending: Vec<(usize, Cow<'t, str>, Usage)>,
    under_way: HashMap<Cow<'t, str>, usize>,
}

#[derive(Default)]
pub(super) struct SkimmedItem<'t> {
    pub scope: Cow<'t, str>,
    /// The position of the item that it lies in.
    pub parent: Option<usize>,
    pub ok: Option<bool>,
    pub task: Option<&'t RawValue>,
    pub answer: Option<&'t RawValue>,
    pub warning: Option<&'t RawValue>,
    /// From the start of its first call to the end of its last.
    pub span_ms: Option<Range<u64>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum SkimmedLine<'t> {
    Event(#[serde(borrow)] SkimmedEvent<'t>),
    Effect {
        #[serde(borrow)]
        id: Cow<'t, str>,
        at_ms: u64,
        ms: u64,
    },
}

/// The fields of several kinds of event, side by side.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SkimmedEvent<'t> {
    #[serde(borrow)]
    scope: Cow<'t, str>,
    event: &'t str,
    #[serde(borrow)]
    agent: Cow<'t, str>,
    item: Option<IgnoredAny>,
    ok: bool,
    prompt_tokens: u64,
    completion_tokens: u64,
    ms: u64,
    #[serde(alias = "args")]
    instruction: Option<&'t RawValue>,
    answer: Option<&'t RawValue>,
    message: Option<&'t RawValue>,
}

impl<'t> Skim<'t> {
    /// A line that cannot be read belongs to no item, so the reader gets to report it.
    pub fn of(text: &'t str) -> Self {
        let mut skim = Self::default();
        for line in text.split_inclusive('\n') {
            let is_event_or_effect = line.starts_with("{\"e");
            let item = match is_event_or_effect.then(|| serde_json::from_str(line)) {
                Some(Ok(SkimmedLine::Event(event))) => skim.event(event),
                Some(Ok(SkimmedLine::Effect { id, at_ms, ms })) => {
                    skim.effect(&id, at_ms..at_ms.saturating_add(ms))
                }
                Some(Err(_)) | None => None,
            };
            skim.lines.push((line, item));
        }
        skim
    }

    fn event(&mut self, event: SkimmedEvent<'t>) -> Option<usize> {
        let around = self.item_around(&event.scope);
        if event.event == "branch_started" && event.is_of_an_item() {
            self.under_way.insert(event.scope.clone(), self.items.len());
            let item = SkimmedItem { scope: event.scope, parent: around, ..Default::default() };
            self.items.push(item);
            return Some(self.items.len() - 1);
        }
        let (position, item) = (around?, &mut self.items[around?]);
        match event.event {
            "turn" | "tool_called" => item.task = item.task.or(event.instruction),
            "warning" => item.warning = event.message,
            "branch_ended" if event.scope == item.scope => {
                (item.ok, item.answer) = (Some(event.ok), event.answer);
                self.under_way.remove(&event.scope);
            }
            "model_call" => {
                let SkimmedEvent { agent, prompt_tokens, completion_tokens, ms, .. } = event;
                let usage = Usage { model_calls: 1, prompt_tokens, completion_tokens, ms };
                self.spending.push((position, agent, usage));
            }
            _ => {}
        }
        around
    }

    fn effect(&mut self, id: &str, call: Range<u64>) -> Option<usize> {
        let innermost = self.item_around(id);
        let mut around = innermost;
        while let Some(item) = around.map(|position| &mut self.items[position]) {
            let span = item.span_ms.take().unwrap_or(call.clone());
            item.span_ms = Some(span.start.min(call.start)..span.end.max(call.end));
            around = item.parent;
        }
        innermost
    }

    fn item_around(&self, path: &str) -> Option<usize> {
        path.rmatch_indices(']').find_map(|(end, _)| self.under_way.get(&path[..=end]).copied())
    }
}

impl SkimmedEvent<'_> {
    /// Old journals do not say so, and a step of a `parallel` that has no id is numbered too.
    fn is_of_an_item(&self) -> bool {
        let is_batch = |(batch, _): (&str, _)| batch.rsplit('/').next() != Some("parallel");
        self.item.is_some() || batch_and_index(&self.scope).is_some_and(is_batch)
    }
}

pub(super) fn batch_and_index(scope: &str) -> Option<(&str, usize)> {
    let (batch, index) = scope.strip_suffix(']')?.rsplit_once('[')?;
    Some((batch, index.parse().ok()?))
}
