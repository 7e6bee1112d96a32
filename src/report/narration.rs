//! A run's story as plain text, in the words that its progress had.

use super::lines::describe;
use super::story::{Storyline, arrange};
use super::summary::closing_line_after;
use super::text::{harmless, one_line};
use super::trace::Trace;
use crate::host::Event;

/// In a longer batch, an item that went well gets one line.
const ITEMS_TOLD_WHOLE: usize = 6;
/// No workflow nests so deep, but a journal may have been written by hand.
const MAX_DEPTH: usize = 100;

struct Narrator<'a> {
    storylines: Vec<Storyline<'a>>,
    verbose: bool,
}

pub(crate) fn narrate(trace: &Trace<'_>, verbose: bool) -> String {
    let narrator = Narrator { storylines: arrange(trace.events, trace.omitted), verbose };
    let mut lines = Vec::new();
    narrator.tell(0, 0, &mut lines);
    lines.push(String::new());
    match trace.outcome {
        Some(outcome) => {
            let answer = trace.shown_answer();
            if !answer.is_empty() {
                lines.push(format!("Answer\n{answer}"));
            }
            lines.extend(outcome.notices.iter().map(|notice| format!("warning: {notice}")));
            lines.extend(outcome.stop.iter().map(|stop| format!("error: {stop}")));
            lines.extend(super::receipt(outcome));
            lines.push(closing_line_after(outcome, outcome.usage.ms.min(trace.length_ms())));
        }
        None if trace.is_running => lines.push("unfinished: the run is still going".into()),
        None => lines.push("unfinished: the run was killed".into()),
    }
    harmless(&(lines.join("\n") + "\n")).into_owned()
}

impl Narrator<'_> {
    fn tell(&self, storyline: usize, depth: usize, lines: &mut Vec<String>) {
        let indent = "  ".repeat(depth);
        for entry in &self.storylines[storyline].entries {
            let text = match entry.event {
                Event::Answered { answer } => Some(super::answer_text(answer)),
                event => describe(event, self.verbose),
            };
            let text = console::strip_ansi_codes(text.as_deref().unwrap_or_default());
            let rows = text.lines().filter(|row| depth == 0 || !row.is_empty());
            lines.extend(rows.map(|row| format!("{indent}{row}")));

            let is_short = self.verbose || entry.storylines.len() <= ITEMS_TOLD_WHOLE;
            for &branch in &entry.storylines {
                let Storyline { scope, end, .. } = &self.storylines[branch];
                let (mark, answer) = match end {
                    Some(Event::BranchEnded { ok: true, answer }) => ('✓', answer.as_str()),
                    Some(_) => ('✗', ""),
                    None => ('…', ""),
                };
                let line = format!("{indent}  {mark} {scope} {}", one_line(answer, 120));
                lines.push(line.trim_end().to_owned());
                if (is_short || mark != '✓') && depth < MAX_DEPTH {
                    self.tell(branch, depth + 1, lines);
                }
            }
            if let Some(omitted) = entry.omitted {
                let (ok, failed) = (omitted.ok, omitted.failed);
                lines.push(format!("{indent}  not shown: {ok} more done well, {failed} failed"));
            }
        }
    }
}
