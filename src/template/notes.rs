//! What a filter has to tell the user about a render that succeeds.

use std::sync::{Arc, Mutex, PoisonError};

use minijinja::value::Object;
use minijinja::{State, Value};

use super::TemplateContext;

/// No template can spell this name.
const NAME: &str = "runner notes";

#[derive(Debug, Default)]
pub(super) struct Notes(Mutex<Vec<String>>);

impl Object for Notes {}

impl Notes {
    /// `names`, with these notes in it for filters to find.
    pub fn beside(self: &Arc<Self>, names: &TemplateContext) -> TemplateContext {
        names.clone().with_object(NAME, Value::from_dyn_object(self.clone()))
    }

    /// Adds to the notes of the render in `state`, if it keeps any.
    pub fn add(state: &State<'_, '_>, more: Vec<String>) {
        if let Some(notes) = state.lookup(NAME).and_then(|value| value.downcast_object::<Self>()) {
            notes.0.lock().unwrap_or_else(PoisonError::into_inner).extend(more);
        }
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
