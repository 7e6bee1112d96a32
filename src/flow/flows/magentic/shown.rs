//! Showing a thread the verified facts. They live outside every history, so they survive resets.

use serde_json::{Value, json};

use crate::flow::checks::facts::{Fact, Facts};
use crate::flow::context::Thread;
use crate::flow::run::Renderer;
use crate::host::Stop;
use crate::model::{Entry, Priority};
use crate::template::TemplateContext;
use crate::workflow::Prompt;

/// What one thread has been shown.
#[derive(Default)]
pub(super) struct Shown {
    results: Vec<Fact>,
    /// The facts that were still wanted, and the failures.
    status: Option<(Vec<Value>, Vec<Fact>)>,
    positions: Vec<usize>,
}

impl Shown {
    /// The next showing starts from nothing, and outdates those before it.
    pub fn restart(&mut self, thread: &mut Thread) {
        for position in std::mem::take(self).positions {
            thread.set_priority(position, Priority::Spent);
        }
    }

    /// Adds to `thread` what it has not been shown. If a value that it saw is outdated, it is
    /// shown all the facts afresh. `speaker` is the participant that reads it, if one does.
    pub async fn update(
        &mut self,
        renderer: &mut Renderer<'_, '_>,
        facts: &Facts<'_>,
        thread: &mut Thread,
        speaker: Option<&str>,
    ) -> Result<(), Stop> {
        if !facts.results().starts_with(&self.results) {
            self.restart(thread);
        }
        let results = &facts.results()[self.results.len()..];
        let wanted = facts
            .sought()
            .map(|rule| json!({"name": rule.name, "owner": rule.owners[0]}))
            .collect();
        let status = (wanted, facts.open_failures().cloned().collect());
        if facts.rules().is_empty() || (results.is_empty() && self.status.as_ref() == Some(&status))
        {
            return Ok(());
        }
        let names = TemplateContext::of("results", results)
            .with("wanted", &status.0)
            .with("failures", &status.1)
            .with("speaker", speaker);
        let text = renderer.prompt(Prompt::VerifiedFacts, &names).await?;
        self.positions.push(thread.push(Entry::user(text, Priority::Essential)));
        self.results.extend_from_slice(results);
        self.status = Some(status);
        Ok(())
    }
}
