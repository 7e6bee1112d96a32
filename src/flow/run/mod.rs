//! What a run carries along. [`Run`] holds the parts that change as it goes, and a [`Scope`] what
//! is fixed at one place in the workflow.

mod budget;
mod effects;
mod findings;
mod queue;
mod readings;
mod render;
mod scope;
mod sources;
mod store;
mod turn_start;

use super::Halt;
use super::model::Servers;
use super::tools::Listings;
use crate::host::{Host, Stop};
use crate::workflow::Workflow;
pub(super) use budget::{Budget, Limit, Spending};
pub(super) use effects::Effects;
pub(super) use findings::Findings;
pub(super) use queue::{Queue, Ticket};
use readings::Readings;
pub(super) use render::Renderer;
pub(super) use scope::Scope;
pub(super) use sources::{Quotable, ResultForm, Source, Sources};
pub(super) use store::{StateChange, StateStore, StepResult};
pub(super) use turn_start::TurnStart;

/// A whole run, one branch of a fork, or a nested workflow's run.
pub(super) struct Run<'a> {
    pub effects: Effects<'a>,
    pub findings: Findings,
    pub store: StateStore,
    pub sources: Sources,
    pub servers: Servers,
    pub listings: Listings,
    pub readings: Readings,
}

impl<'a> Run<'a> {
    pub fn new(host: &'a dyn Host, workflow: &Workflow) -> Self {
        Self {
            effects: Effects::new(host, Budget::new(&workflow.limits)),
            findings: Findings::default(),
            store: StateStore::new(workflow),
            sources: Sources::new(workflow),
            servers: Servers::default(),
            listings: Listings::default(),
            readings: Readings::default(),
        }
    }

    /// A run that starts from all that this one knows, and shares nothing with it.
    pub fn branch(&self, path: String, budget: Budget) -> Self {
        Self {
            effects: self.effects.branch(path, budget),
            findings: Findings::default(),
            store: self.store.branch(),
            sources: self.sources.branch(),
            servers: self.servers.clone(),
            listings: self.listings.clone(),
            readings: self.readings.clone(),
        }
    }

    /// Takes over what the run of a tool has spent and found, and gives that run's store.
    pub fn take_back(&mut self, inner: Self) -> StateStore {
        self.servers = inner.servers;
        self.effects.budget.spent.add(inner.effects.budget.spent);
        self.findings.merge(inner.findings);
        self.sources.merge(inner.sources);
        inner.store
    }

    pub fn renderer<'r>(&'r mut self, scope: &'r Scope<'a>) -> Renderer<'r, 'a> {
        let Self { effects, findings, store, sources, .. } = self;
        Renderer { effects, findings, store, sources, scope }
    }

    /// A change that fails the state's schema is dropped, and the run falls short.
    pub fn change_state(&mut self, scope: &Scope<'_>, change: StateChange) {
        match self.store.change(scope.workflow, change) {
            Ok(Some(event)) => self.effects.emit(event),
            Ok(None) => {}
            Err(why) => self.fall_short(why),
        }
    }

    /// The same for the changes that branches, or an agent as a tool, made to their own copies.
    pub fn merge_state(&mut self, scope: &Scope<'_>, changes: &[StateChange]) {
        for why in self.store.merge(scope.workflow, changes) {
            self.fall_short(why);
        }
    }

    pub fn warn(&mut self, message: String) {
        self.findings.warn(&self.effects, message);
    }

    pub fn fall_short(&mut self, message: String) {
        self.findings.fall_short(&self.effects, message);
    }

    /// `None`, and a shortfall, if a limit left no room for the work.
    pub fn within_limits<T>(&mut self, result: Result<T, Halt>) -> Result<Option<T>, Stop> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Halt::Stop(stop)) => Err(stop),
            Err(Halt::Limit(limit)) => {
                let reached = match self.effects.budget.used_up_share() {
                    Some(_) => format!("it used up its share of {limit}"),
                    None => format!("the run reached {limit}"),
                };
                self.fall_short(format!("{reached}; raise it under `limits`"));
                Ok(None)
            }
        }
    }
}
