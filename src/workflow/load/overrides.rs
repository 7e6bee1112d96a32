//! `--set path.to.key=value`.

use std::sync::Arc;

use serde_json::Value;

use super::loader::Loader;
use crate::text::names;
use crate::workflow::yaml::{self, Diagnostic, Node, NodeKind, Place, SourceFile, Spot};

/// The sections whose entries do nothing until something names them.
const NAMED: [&str; 5] = ["agents", "models", "tools", "mcp_servers", "context"];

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

/// Warns of each setting that was applied to `root`, and that no run would notice.
pub(super) fn warn_of_idle(loader: &Loader<'_>, root: &Node, source: &Arc<SourceFile>) {
    for setting in loader.sources.overrides {
        let path = setting.split('=').next().unwrap_or_default();
        if let Some((message, help)) = why_idle(root, path) {
            let place = Place { source: source.clone(), spot: Spot::Override(path.into()) };
            let warning = Diagnostic::new(place, message, help);
            loader.used.borrow_mut().idle_overrides.push((path.into(), warning.to_string()));
            loader.warn(warning);
        }
    }
}

fn why_idle(root: &Node, path: &str) -> Option<(String, String)> {
    let mut keys = path.split('.');
    let section = keys.next()?;
    if section.starts_with("x-") {
        let message = format!("`{section}` is ignored, and its anchors have already been copied");
        return Some((message, "set the key that uses the anchor".into()));
    }
    let (name, entries) = (keys.next()?, root.get(section).filter(|_| NAMED.contains(&section))?);
    if !entries.was_added(name) {
        return None;
    }
    let is_default = section == "models" && (name == "default" || entries.entries().count() == 1);
    let mut texts = root.with_inner().into_iter().filter_map(Node::as_text);
    // A template or a variable may name it too.
    let may_name = |text: &str| {
        text.split('.').next() == Some(name) || (text.contains('{') && has_word(text, name))
    };
    if is_default || texts.any(may_name) {
        return None;
    }
    let others: Vec<_> = entries.entries().map(|(key, _)| key).filter(|key| *key != name).collect();
    let help = names::nearest(name, &others).map_or_else(
        || format!("name it where it is to be used, or set one of: {}", others.join(", ")),
        |nearest| format!("did you mean `{nearest}`?"),
    );
    Some((format!("this adds `{name}` to `{section}`, and nothing uses it"), help))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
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
