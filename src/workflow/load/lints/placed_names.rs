//! Names that have a value only in some part of a flow, and are read in another.

use std::fmt;

use indexmap::IndexMap;

use super::uses::{self, FlowPosition};
use crate::workflow::load::loader::Loader;
use crate::workflow::{MAGENTIC_NAMES, Template, Workflow};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PlacedName<'a> {
    Item,
    Index,
    Iteration,
    OfTeam(&'a str),
    Step(&'a str),
}

/// How one template's reading of one name fares, over all the places where it is rendered.
struct NameUse<'a> {
    template: &'a Template,
    has_value_somewhere: bool,
    /// Somewhere it has no value, and nothing tests for that.
    is_missed_somewhere: bool,
}

pub(super) fn warn(loader: &Loader<'_>, workflow: &Workflow) {
    let mut found = IndexMap::new();
    uses::for_each(workflow, &mut |template, around| {
        for path in template.paths() {
            let Some(name) = PlacedName::of(path) else { continue };
            if template.guards(path) || template.guards(&name.to_string()) {
                continue;
            }
            let unseen =
                NameUse { template, has_value_somewhere: false, is_missed_somewhere: false };
            let reading = found.entry((std::ptr::from_ref(template), name)).or_insert(unseen);
            if name.has_value(around) {
                reading.has_value_somewhere = true;
            } else {
                let mut testers = around.conditions.iter().chain([&template]);
                reading.is_missed_somewhere |=
                    !testers.any(|tester| tester.tests(&name.to_string()));
            }
        }
    });
    for ((_, name), reading) in found {
        if reading.is_missed_somewhere || !reading.has_value_somewhere {
            let (place, cure) = name.place_and_cure();
            let (also, help) = if reading.has_value_somewhere {
                ("also ", format!("test for it, as in `{{% if {} %}}`", name.test()))
            } else {
                ("", cure.to_owned())
            };
            let message =
                format!("`{name}` has no value {place}, where this template is {also}used");
            loader.warn(reading.template.mistake_at(&name.to_string(), &message, &help));
        }
    }
}

impl<'a> PlacedName<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let mut members = path.split('.');
        match members.next()? {
            "item" => Some(Self::Item),
            "index" => Some(Self::Index),
            "iteration" => Some(Self::Iteration),
            "steps" => members.next().map(Self::Step),
            name => MAGENTIC_NAMES.contains(&name).then_some(Self::OfTeam(name)),
        }
    }

    fn has_value(self, around: &FlowPosition<'_>) -> bool {
        match self {
            Self::Item => around.has_item,
            Self::Index => around.has_index,
            Self::Iteration => around.in_loop,
            Self::OfTeam(_) => around.in_team,
            Self::Step(id) => around.finished.contains(&id),
        }
    }

    fn place_and_cure(self) -> (&'static str, &'static str) {
        match self {
            Self::Item | Self::Index => {
                ("outside an `each`", "give the step an `each`, or move it under one")
            }
            Self::Iteration => ("outside a `loop`", "move the step into the loop"),
            Self::OfTeam(_) => {
                ("outside a Magentic team", "use it only for the agents of a `magentic` flow")
            }
            Self::Step(_) => (
                "before that step has run, or outside its `each`",
                "read it in a later step; after an `each`, read the answer of the step that has the `each`",
            ),
        }
    }

    /// A condition that holds where the name has a value.
    fn test(self) -> String {
        match self {
            Self::Item | Self::Index | Self::Iteration => format!("{self} is not none"),
            Self::OfTeam(_) => format!("{self} is defined"),
            Self::Step(_) => format!("{self}.answer"),
        }
    }
}

impl fmt::Display for PlacedName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item => f.write_str("item"),
            Self::Index => f.write_str("index"),
            Self::Iteration => f.write_str("iteration"),
            Self::OfTeam(name) => f.write_str(name),
            Self::Step(id) => write!(f, "steps.{id}"),
        }
    }
}
