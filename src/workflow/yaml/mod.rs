//! YAML as a tree whose nodes know where they came from, and reports that point at them.

mod brackets;
mod diagnostic;
mod node;
mod parse;
mod source;

pub(super) use diagnostic::{Diagnostic, hint};
pub(super) use node::{Node, NodeKind};
pub(super) use parse::parse;
pub(super) use source::{Place, SourceFile, Spot};
