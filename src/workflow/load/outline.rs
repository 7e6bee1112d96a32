//! What a file's flow makes visible to its templates, known before any of them is read.

use indexmap::{IndexMap, IndexSet};

use crate::workflow::yaml::Node;

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Each step's id, with the node where it first stands.
    pub ids: IndexMap<&'a str, &'a Node>,
    pub names: IndexSet<&'static str>,
}

impl<'a> Outline<'a> {
    pub fn of(root: &'a Node) -> Self {
        let mut outline = Self::default();
        if let Some(flow) = root.get("flow") {
            outline.walk(flow);
        }
        outline
    }

    fn walk(&mut self, node: &'a Node) {
        for (key, value) in node.entries() {
            match (key, value.as_text()) {
                ("id", Some(id)) => {
                    self.ids.entry(id).or_insert(value);
                }
                ("each", _) => self.names.extend(["item", "index"]),
                ("loop", _) => self.names.extend(["iteration"]),
                _ => {}
            }
            if matches!(key, "loop" | "steps" | "parallel") {
                for inner in value.as_list() {
                    self.walk(inner);
                }
            }
        }
    }
}
