//! A workflow's `flow`.

use indexmap::IndexMap;

use super::reader::At;
use super::{Agent, Magentic};

pub(crate) enum Flow {
    Magentic(Box<Magentic>),
}

impl Flow {
    pub(super) fn read(at: At<'_>, agents: &IndexMap<String, Agent>) -> Option<Self> {
        let (_, at) = at.fields(&["magentic"])?.one_of(&["magentic"])?;
        Some(Self::Magentic(Box::new(Magentic::read(at, agents)?)))
    }
}
