//! A JSON value whose strings are templates, and may refer to secrets where that is allowed.

use indexmap::IndexMap;

use super::Template;

pub(crate) enum Tree {
    Leaf(Template),
    /// Text with secrets in it.
    Sealed(Vec<Strand>),
    List(Vec<Tree>),
    Map(IndexMap<String, Tree>),
}

pub(crate) enum Strand {
    Template(Template),
    Secret(String),
}

impl Tree {
    pub fn templates(&self) -> Vec<&Template> {
        match self {
            Self::Leaf(template) => vec![template],
            Self::Sealed(strands) => strands.iter().filter_map(Strand::template).collect(),
            Self::List(items) => items.iter().flat_map(Self::templates).collect(),
            Self::Map(fields) => fields.values().flat_map(Self::templates).collect(),
        }
    }
}

impl Strand {
    pub fn template(&self) -> Option<&Template> {
        match self {
            Self::Template(template) => Some(template),
            Self::Secret(_) => None,
        }
    }
}
