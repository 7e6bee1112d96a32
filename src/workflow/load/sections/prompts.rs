//! `prompts`, and the built-in ones that they replace.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Fields;
use crate::workflow::load::templates::prose;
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

/// They are compiled once, since a server loads its workflow again for each task.
pub(super) fn built_in() -> BTreeMap<Prompt, Template> {
    static COMPILED: LazyLock<BTreeMap<Prompt, Template>> = LazyLock::new(|| {
        let compiled = BUILT_IN.iter().map(|built_in| {
            let source = SourceFile::built_in(&built_in.file(), built_in.text);
            let template = Template::compile(&source.text, Arc::new(Place::start_of(&source)));
            (
                built_in.prompt,
                template.map_err(|error| error.message).expect("a built-in prompt is valid"),
            )
        });
        compiled.collect()
    });
    COMPILED.clone()
}
