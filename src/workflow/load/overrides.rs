//! `--set path.to.key=value`.

use std::sync::Arc;

use serde_json::Value;

use crate::workflow::yaml::{self, Diagnostic, Node, NodeKind, Place, SourceFile, Spot};

/// Edits the tree as if the file said so. A value in `[]` or `{}` is YAML; any other is text,
/// and takes its key's type.
pub(super) fn apply(
    root: &mut Node,
    setting: &str,
    source: &Arc<SourceFile>,
) -> Result<(), Diagnostic> {
    let (path, value) = setting.split_once('=').unwrap_or((setting, ""));
    let spot = Spot::Override(path.into());
    let refuse = |message: String, help: &str| {
        Diagnostic::new(Place { source: source.clone(), spot: spot.clone() }, message, help)
    };
    let keys: Vec<&str> = path.split('.').collect();
    if !setting.contains('=') || keys.contains(&"") || keys.len() > 100 {
        return Err(refuse("this is not a setting".into(), "write --set path.to.key=value"));
    }
    let mut node = root;
    for key in keys {
        if node.is_null() {
            node.kind = NodeKind::Map(Box::default());
        }
        let absent =
            || (spot.clone(), Node { spot: spot.clone(), kind: NodeKind::Scalar(Value::Null) });
        node = match &mut node.kind {
            NodeKind::Map(map) => Some(&mut map.entry(key.to_owned()).or_insert_with(absent).1),
            NodeKind::List(items) => key.parse().ok().and_then(|index: usize| items.get_mut(index)),
            _ => None,
        }
        .ok_or_else(|| {
            refuse(
                format!("there is no `{key}` there"),
                "name a key of a map, or a list's item from 0",
            )
        })?;
    }
    *node = parse_value(value);
    relocate(node, &spot);
    Ok(())
}

fn parse_value(value: &str) -> Node {
    let source = Arc::new(SourceFile { name: String::new(), text: value.to_owned() });
    let collection = value.starts_with(['[', '{']).then(|| yaml::parse(&source).ok()).flatten();
    let kind =
        if value.is_empty() { NodeKind::Scalar(Value::Null) } else { NodeKind::Text(value.into()) };
    collection.unwrap_or(Node { spot: Spot::Byte(0), kind })
}

fn relocate(node: &mut Node, spot: &Spot) {
    node.spot = spot.clone();
    match &mut node.kind {
        NodeKind::List(items) => {
            for item in items {
                relocate(item, spot);
            }
        }
        NodeKind::Map(map) => {
            for (key, value) in map.values_mut() {
                *key = spot.clone();
                relocate(value, spot);
            }
        }
        NodeKind::Scalar(_) | NodeKind::Number { .. } | NodeKind::Text(_) => {}
    }
}
