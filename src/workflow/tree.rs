//! A JSON value whose strings are templates, and may refer to secrets where that is allowed.

use indexmap::IndexMap;

use super::reader::{At, Secrets};
use super::variables::Part;
use super::yaml::Kind;
use super::{Template, splice};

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

impl At<'_> {
    /// Here a map is a map: `{file: …}` and `{text: …}` have no special meaning.
    pub(super) fn tree(self, extra: &[&str], secrets: Secrets) -> Option<Tree> {
        Some(match &self.node.kind {
            Kind::List(_) => Tree::List(self.list(|at| at.tree(extra, secrets))),
            Kind::Map(_) => Tree::Map(self.all_entries(|_, at| at.tree(extra, secrets))),
            Kind::Scalar(value) => Tree::Leaf(Template::constant(value.clone(), self.place())),
            Kind::Text(_) => match &self.parts(secrets)?[..] {
                parts if parts.iter().any(|part| matches!(part, Part::Secret(_))) => {
                    Tree::Sealed(self.strands(parts, |parts| self.template_of(parts, extra))?)
                }
                parts if self.is_untyped() => Tree::Leaf(self.template_of(parts, extra)?.typed()),
                parts => Tree::Leaf(self.template_of(parts, extra)?),
            },
        })
    }

    /// Splits at each secret, so that no template ever holds one.
    pub(super) fn strands(
        self,
        parts: &[Part],
        compile: impl Fn(&[Part]) -> Option<Template>,
    ) -> Option<Vec<Strand>> {
        let mut strands = Vec::new();
        for run in parts.split_inclusive(|part| matches!(part, Part::Secret(_))) {
            let [before @ .., Part::Secret(name)] = run else {
                strands.push(Strand::Template(compile(run)?));
                continue;
            };
            let written: String = before.iter().filter_map(Part::written).collect();
            if !splice::ends_in_text(&written) {
                return self.refuse(
                    format!("the secret `{name}` is inside a template's tag"),
                    "move it outside `{{ }}`",
                );
            }
            strands.extend([Strand::Template(compile(before)?), Strand::Secret(name.clone())]);
        }
        Some(strands)
    }
}
