//! Reading a long batch without holding it: the first items, the first failures, and the totals of
//! the rest.

use std::path::Path;

use indexmap::IndexMap;

use super::Recording;
use super::format::Line;
use crate::host::{Event, Omitted, Stop, enclosing_scopes};

/// So many items are kept of the whole run, and beyond those the first few of each batch.
const FIRST_OF_RUN: usize = 200;
const FIRST_OF_BATCH: usize = 3;
const FIRST_FAILURES: usize = 100;

#[derive(Default)]
struct Sampler {
    items: usize,
    failures: usize,
    /// The lines of each item that is under way, and that is kept only if it fails.
    undecided: IndexMap<String, Vec<Line>>,
    omitted: Omitted,
}

impl Recording {
    /// For showing a run. What is read cannot be replayed.
    pub fn read_sample(path: &Path) -> Result<(Self, Omitted), Stop> {
        let mut sampler = Sampler::default();
        let (mut recording, _) =
            Self::parse_with(path, &Self::bytes_at(path)?, |recording, line| {
                recording.outcome = None;
                sampler.sift(line).into_iter().try_for_each(|line| recording.take(line))
            })?;
        let outcome = recording.outcome.take();
        let mut unended = sampler.undecided.into_values().flatten();
        unended
            .try_for_each(|line| recording.take(line))
            .map_err(|why| Stop::Invalid(format!("{}: {why}", path.display())))?;
        Ok((Self { outcome, ..recording }, sampler.omitted))
    }
}

impl Sampler {
    /// Gives the lines that are now known to be kept.
    fn sift(&mut self, line: Line) -> Vec<Line> {
        let scope = match &line {
            Line::Event { scope, .. } => scope.clone(),
            Line::Effect(entry) => entry.id.0.clone(),
            _ => return vec![line],
        };
        match &line {
            Line::Event { event: Event::BranchStarted { .. }, .. } => self.start(&scope),
            &Line::Event { event: Event::BranchEnded { ok, .. }, .. } => {
                if let Some(mut lines) = self.undecided.swap_remove(&scope) {
                    lines.push(line);
                    return self.end(&scope, ok, lines);
                }
            }
            _ => {}
        }
        self.pass_on(&scope, vec![line])
    }

    fn start(&mut self, scope: &str) {
        let Some((_, index)) = batch_and_index(scope) else { return };
        self.items += 1;
        if self.items > FIRST_OF_RUN && index >= FIRST_OF_BATCH {
            self.undecided.insert(scope.to_owned(), Vec::new());
        }
    }

    fn end(&mut self, scope: &str, ok: bool, lines: Vec<Line>) -> Vec<Line> {
        self.failures += usize::from(!ok);
        if !ok && self.failures <= FIRST_FAILURES {
            return self.pass_on(scope, lines);
        }
        let batch = batch_and_index(scope).map_or(scope, |(batch, _)| batch);
        let items = self.omitted.items.entry(batch.to_owned()).or_default();
        *(if ok { &mut items.ok } else { &mut items.failed }) += 1;
        for line in lines {
            if let Line::Event { event, .. } = line
                && let Some((agent, usage)) = event.usage()
            {
                self.omitted.usage.entry(agent.to_owned()).or_default().add(usage);
            }
        }
        Vec::new()
    }

    /// Lines inside an undecided item share its fate.
    fn pass_on(&mut self, scope: &str, lines: Vec<Line>) -> Vec<Line> {
        let holders = enclosing_scopes(scope).filter_map(|item| self.undecided.get_index_of(item));
        let Some(innermost) = holders.last() else { return lines };
        self.undecided[innermost].extend(lines);
        Vec::new()
    }
}

fn batch_and_index(scope: &str) -> Option<(&str, usize)> {
    let (batch, index) = scope.strip_suffix(']')?.rsplit_once('[')?;
    Some((batch, index.parse().ok()?))
}
