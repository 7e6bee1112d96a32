//! `prompts`, and the built-in ones that they replace.

use std::collections::BTreeMap;

use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Fields;
use crate::workflow::load::loader::Loader;
use crate::workflow::load::templates::{compile, prose};
use crate::workflow::prompts::{BUILT_IN, names};
use crate::workflow::yaml::{Place, SourceFile};
use crate::workflow::{MAGENTIC_NAMES, Prompt, Prompts, Template};

pub(super) fn read(at: NodeCursor<'_>) -> Option<Prompts> {
    let fields = Fields::read(at, &names())?;
    let replaced = BUILT_IN.iter().filter_map(|built_in| {
        let sees = [built_in.sees, MAGENTIC_NAMES].concat();
        Some((built_in.prompt, prose(fields.field(built_in.name).get()?, &sees)?))
    });
    Some(Prompts { replaced: replaced.collect(), ..Prompts::default() })
}

pub(super) fn built_in(loader: &Loader<'_>) -> BTreeMap<Prompt, Template> {
    let compiled = BUILT_IN.iter().filter_map(|built_in| {
        let source = SourceFile::built_in(&built_in.file(), built_in.text);
        Some((built_in.prompt, compile(loader, &source.text, &Place::start_of(&source))?))
    });
    compiled.collect()
}
