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
