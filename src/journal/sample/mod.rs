//! Reading a run to show it. Of a long batch only the first items and the first failures are
//! parsed. The rest are skimmed for their totals, and for a row each in a table.

mod skim;

use std::path::Path;

use serde_json::value::RawValue;

use super::Recording;
use crate::host::{ItemChoice, ItemCount, ItemRow, ItemTable, Omitted, Stop, enclosing_scopes};
use crate::text::json::text_of;
use skim::{Skim, SkimmedItem, batch_and_index};

/// So many items are kept of the whole run, and beyond those the first few of each batch.
const FIRST_OF_RUN: usize = 200;
const FIRST_OF_BATCH: usize = 3;
const FIRST_FAILURES: usize = 100;

pub(crate) struct Sample {
    /// It cannot be replayed.
    pub recording: Recording,
    pub omitted: Omitted,
    pub items: ItemTable,
}

impl Sample {
    pub fn read(path: &Path, choice: &ItemChoice) -> Result<Self, Stop> {
        let bytes = Recording::bytes_at(path)?;
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
        if has_errors {
            // Only the bytes tell damage from a character that a kill has cut short.
            Recording::parse(path, &bytes)?;
        }
        let skim = Skim::of(&text);
        let kept = kept(&skim.items, &choice.whole);
        // A blank line stands for each that is left out, so that damage is named by its true line.
        let lines = skim.lines.iter().map(|(line, item)| match item {
            Some(item) if !kept[*item] => "\n",
            _ => *line,
        });
        let (recording, _) = Recording::parse(path, lines.collect::<String>().as_bytes())?;
        Ok(Self { recording, omitted: omitted(&skim, &kept), items: table(&skim, &kept, choice) })
    }
}

/// For each item, whether its lines are parsed.
fn kept(items: &[SkimmedItem<'_>], wanted: &str) -> Vec<bool> {
    let wanted: Vec<_> = enclosing_scopes(wanted).collect();
    let (mut kept, mut failures) = (Vec::<bool>::with_capacity(items.len()), 0);
    for (position, item) in items.iter().enumerate() {
        let is_early = position < FIRST_OF_RUN
            || batch_and_index(&item.scope).is_none_or(|(_, index)| index < FIRST_OF_BATCH);
        let is_late_failure = !is_early && item.ok == Some(false);
        failures += usize::from(is_late_failure);
        let is_chosen = is_early
            || item.ok.is_none()
            || (is_late_failure && failures <= FIRST_FAILURES)
            || wanted.contains(&&*item.scope);
        kept.push(is_chosen && item.parent.is_none_or(|parent| kept[parent]));
    }
    kept
}

fn omitted(skim: &Skim<'_>, kept: &[bool]) -> Omitted {
    let mut omitted = Omitted::default();
    for (item, _) in skim.items.iter().zip(kept).filter(|(_, is_kept)| !**is_kept) {
        let batch = batch_and_index(&item.scope).map_or(&*item.scope, |(batch, _)| batch);
        count(omitted.items.entry(batch.to_owned()).or_default(), item);
        omitted.until_ms = omitted.until_ms.max(item.span_ms.as_ref().map_or(0, |span| span.end));
    }
    for (_, agent, usage) in skim.spending.iter().filter(|(item, ..)| !kept[*item]) {
        omitted.usage.entry(agent.to_string()).or_default().add(*usage);
    }
    omitted
}

fn table(skim: &Skim<'_>, kept: &[bool], choice: &ItemChoice) -> ItemTable {
    let (mut table, find) = (ItemTable::default(), choice.find.to_lowercase());
    let has_text = |item: &SkimmedItem<'_>| {
        let texts = [item.task, item.answer, item.warning].map(decoded);
        let text = format!("{} {}", item.scope, texts.join(" ")).to_lowercase();
        find.split_whitespace().all(|word| text.contains(word))
    };
    for (item, &is_whole) in skim.items.iter().zip(kept) {
        table.started += 1;
        count(&mut table.ended, item);
        let has_failed = item.ok == Some(false);
        if (choice.only_failed && !has_failed) || !(find.is_empty() || has_text(item)) {
            continue;
        }
        table.matching += 1;
        if table.rows.len() < choice.rows * if has_failed { 2 } else { 1 } {
            table.rows.push(ItemRow {
                scope: item.scope.to_string(),
                ok: item.ok,
                task: decoded(item.task),
                answer: decoded(item.answer),
                warning: decoded(item.warning),
                ms: item.span_ms.as_ref().map_or(0, |span| span.end - span.start),
                is_whole,
            });
        }
    }
    table
}

fn count(count: &mut ItemCount, item: &SkimmedItem<'_>) {
    count.ok += u64::from(item.ok == Some(true));
    count.failed += u64::from(item.ok == Some(false));
}

fn decoded(json: Option<&RawValue>) -> String {
    let value = json.and_then(|json| serde_json::from_str(json.get()).ok());
    value.as_ref().map(text_of).unwrap_or_default()
}
