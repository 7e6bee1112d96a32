//! Reading JSON values whose strings are templates, and text with secrets in it.

use serde_json::Value;

use super::cursor::NodeCursor;
use super::numbers;
use super::scalars::is_untyped;
use super::substitute::{Secrets, Segment, segments};
use super::templates::{constant, from_segments};
use crate::template::{Template, splice};
use crate::workflow::yaml::NodeKind;
use crate::workflow::{Strand, Tree};

/// Here a map is a map: `{file: …}` and `{text: …}` have no special meaning.
pub(super) fn tree(at: NodeCursor<'_>, sees: &[&str], secrets: Secrets) -> Option<Tree> {
    Some(match &at.node.kind {
        NodeKind::List(_) => Tree::List(at.list(|at| tree(at, sees, secrets))),
        NodeKind::Map(_) => Tree::Map(at.entries(|_, at| tree(at, sees, secrets))),
        NodeKind::Scalar(_) | NodeKind::Number { .. } => {
            Tree::Leaf(constant(at, at.node.to_json()))
        }
        NodeKind::Text(_) => {
            let segments = segments(at, secrets)?;
            if segments.iter().any(is_secret) {
                Tree::Sealed(strands(at, &segments, |run| from_segments(at, run, sees))?)
            } else {
                let template = from_segments(at, &segments, sees)?;
                Tree::Leaf(if is_untyped(at) { template.typed() } else { template })
            }
        }
    })
}

/// A value that templates will read. `schema` says what is known of its type.
pub(super) fn value_tree(at: NodeCursor<'_>, sees: &[&str], schema: &Value) -> Option<Tree> {
    numbers::check_spelling(at, schema);
    tree(at, sees, Secrets::Refused)
}

/// A value, or a list of them, that is sent as text: a number keeps its digits as written.
pub(super) fn text_tree(at: NodeCursor<'_>, sees: &[&str]) -> Option<Tree> {
    if let Some(written) = at.node.unusual_spelling() {
        Some(Tree::Leaf(constant(at, written.into())))
    } else if matches!(at.node.kind, NodeKind::List(_)) {
        Some(Tree::List(at.list(|at| text_tree(at, sees))))
    } else {
        tree(at, sees, Secrets::Allowed)
    }
}

/// Splits at each secret, so that no template ever holds one.
pub(super) fn strands(
    at: NodeCursor<'_>,
    segments: &[Segment],
    compile: impl Fn(&[Segment]) -> Option<Template>,
) -> Option<Vec<Strand>> {
    let mut strands = Vec::new();
    for run in segments.split_inclusive(is_secret) {
        let [before @ .., Segment::Secret(name)] = run else {
            strands.push(Strand::Template(compile(run)?));
            continue;
        };
        let written: String = before.iter().filter_map(Segment::written).collect();
        if !splice::ends_in_text(&written) {
            return at.refuse(
                format!("the secret `{name}` is inside a template's tag"),
                "move it outside `{{ }}`",
            );
        }
        strands.extend([Strand::Template(compile(before)?), Strand::Secret(name.clone())]);
    }
    Some(strands)
}

fn is_secret(segment: &Segment) -> bool {
    matches!(segment, Segment::Secret(_))
}
