//! YAML text to a tree that remembers where each node came from.
//!
//! `serde_yaml` gives positions only in errors. So nodes are numbered as they are read, and a
//! node is located by reading the text again with a visitor that fails at its number. Nor does
//! it give a number's digits, so a file with numbers is read again, asking for those nodes as text.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, Visitor};
use serde_json::{Number, Value};

use super::brackets::deep_places;
use super::{Diagnostic, Node, NodeKind, Place, SourceFile, Spot};

const MAX_NODES: usize = 1_000_000;
const MAX_TEXT: usize = 32 << 20;
const MAX_DEPTH: usize = 100;
/// After this many, a file's brackets are taken to be prose.
const MAX_FALSE_ALARMS: usize = 16;

pub(crate) fn parse(source: &Arc<SourceFile>) -> Result<Node, Diagnostic> {
    refuse_deep_nesting(source)?;
    let first = Walk::default();
    let root = read_or_explain(source, &first)?;
    let known_numbers = first.numbers_found.take();
    if known_numbers.is_empty() {
        return Ok(root);
    }
    read_or_explain(source, &Walk { known_numbers, ..Walk::default() })
}

/// Parses only up to where the text looks too deep.
fn refuse_deep_nesting(source: &SourceFile) -> Result<(), Diagnostic> {
    for end in deep_places(&source.text, 2 * MAX_DEPTH).take(MAX_FALSE_ALARMS) {
        let (name, text) = (source.name.clone(), source.text[..end].to_owned());
        let walk = Walk::default();
        let read = read_or_explain(&Arc::new(SourceFile { name, text }), &walk);
        if walk.is_too_deep.get() {
            return read.map(drop);
        }
    }
    Ok(())
}

fn read_or_explain(source: &Arc<SourceFile>, walk: &Walk) -> Result<Node, Diagnostic> {
    read(&source.text, walk).map_err(|error| {
        let place = |spot| Place { source: source.clone(), spot };
        match walk.refusal.take() {
            Some((ordinal, message, help)) => {
                Diagnostic::new(place(Spot::Node(ordinal)), message, help)
            }
            None => syntax_error(&error, place(Spot::Byte(offset(&source.text, &error)))),
        }
    })
}

pub(super) fn locate(text: &str, ordinal: usize) -> usize {
    let walk = Walk { fail_at: Some(ordinal), ..Walk::default() };
    read(text, &walk).err().map_or(0, |error| offset(text, &error))
}

/// Empty documents, which a stray `---` leaves, are passed over.
fn read(text: &str, walk: &Walk) -> Result<Node, serde_yaml::Error> {
    let mut root = Node { spot: Spot::Byte(0), kind: NodeKind::Scalar(Value::Null) };
    for document in serde_yaml::Deserializer::from_str(text) {
        let ordinal = walk.nodes.get();
        let node = Seed { walk, depth: 0 }.deserialize(document)?;
        if root.is_null() {
            root = node;
        } else if !node.is_null() {
            return Err(walk.refuse(
                ordinal,
                "a second YAML document",
                "remove the `---` above it",
            ));
        }
    }
    Ok(root)
}

fn offset(text: &str, error: &serde_yaml::Error) -> usize {
    error.location().map_or(0, |at| SourceFile::offset_of(text, at.line(), at.column()))
}

const QUOTE_BRACES: &str = "put the value in quotes: YAML reads a bare `{` as the start of a map";

/// One that stands where YAML needs a space. The parser only trips over it further on.
fn misplaced_wide_space(text: &str) -> Option<usize> {
    let mut spaces = text.rmatch_indices(['\u{3000}', '\u{a0}']).map(|(at, _)| at);
    spaces.find(|at| {
        text[..*at].trim_end_matches(' ').ends_with([':', '-', '\n'])
            && text[*at..].lines().count() <= 10
    })
}

fn syntax_error(error: &serde_yaml::Error, mut place: Place) -> Diagnostic {
    let (source, offset) = (place.source.clone(), place.offset());
    let text = &source.text;
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let message = error.to_string();
    let help = if message.contains("limit exceeded") {
        "the limits are 1,000,000 nodes after aliases and a depth of 100; use fewer"
    } else if let Some(space) = misplaced_wide_space(&text[..start + line.len()]) {
        place.spot = Spot::Byte(space);
        if text[space..].starts_with('\u{a0}') {
            "there is a no-break space (U+00A0) here; type an ordinary one"
        } else {
            "there is a full-width space (U+3000) here; type an ordinary one"
        }
    } else if line.starts_with("```") {
        "remove the Markdown fence around the file"
    } else if line.trim_start_matches(' ').starts_with('\t') {
        "indent with spaces, not tabs"
    } else if line.contains("${") || line.contains("{{") || line.contains("{%") {
        QUOTE_BRACES
    } else {
        "check the indentation, and put text that holds `: ` or ` #` in quotes"
    };
    let what = message.split(" at line ").next().unwrap_or_default();
    Diagnostic::new(place, format!("this is not valid YAML: {what}"), help)
}

#[derive(Default)]
struct Walk {
    nodes: Cell<usize>,
    text: Cell<usize>,
    fail_at: Option<usize>,
    is_too_deep: Cell<bool>,
    /// Each number by its node's ordinal; `None` for one that JSON cannot hold.
    numbers_found: RefCell<BTreeMap<usize, Option<Number>>>,
    /// Those that an earlier reading found.
    known_numbers: BTreeMap<usize, Option<Number>>,
    refusal: RefCell<Option<(usize, String, &'static str)>>,
}

impl Walk {
    fn refuse<E: de::Error>(&self, ordinal: usize, message: &str, help: &'static str) -> E {
        self.refusal.replace(Some((ordinal, message.to_owned(), help)));
        E::custom(message)
    }
}

#[derive(Clone, Copy)]
struct Seed<'w> {
    walk: &'w Walk,
    depth: usize,
}

impl Seed<'_> {
    fn enter<E: de::Error>(self, bytes: usize) -> Result<usize, E> {
        let walk = self.walk;
        let ordinal = walk.nodes.replace(walk.nodes.get() + 1);
        walk.text.set(walk.text.get() + bytes);
        let excess = if walk.fail_at == Some(ordinal) {
            "found"
        } else if ordinal >= MAX_NODES {
            "over the limit of 1,000,000 YAML nodes after aliases"
        } else if walk.text.get() > MAX_TEXT {
            "over the limit of 32 MiB of text after aliases"
        } else if self.depth > MAX_DEPTH {
            walk.is_too_deep.set(true);
            "nested deeper than the limit of 100"
        } else {
            return Ok(ordinal);
        };
        Err(walk.refuse(ordinal, excess, "make the file smaller, or use fewer aliases"))
    }

    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<Node, E> {
        Ok(Node { spot: Spot::Node(self.enter(0)?), kind: NodeKind::Scalar(value.into()) })
    }

    /// Notes a number for the next reading. Until then its node is a placeholder, unlike any other
    /// so that it is no duplicate as a key.
    fn number<E: de::Error>(self, value: Option<Number>) -> Result<Node, E> {
        let ordinal = self.enter(0)?;
        self.walk.numbers_found.borrow_mut().insert(ordinal, value);
        Ok(Node { spot: Spot::Node(ordinal), kind: NodeKind::Text(format!("\0{ordinal}")) })
    }

    fn child(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.walk.known_numbers.contains_key(&self.walk.nodes.get()) {
            deserializer.deserialize_str(self)
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number, a list or a map; quote text that starts with `!`")
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.number(Some(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.number(Some(value.into()))
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Node, E> {
        self.number(Number::from_i128(value))
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node, E> {
        self.number(Number::from_u128(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.number(Number::from_f64(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        let (ordinal, written) = (self.enter(text.len())?, text.to_owned());
        // A whole number too long for 64 bits would lose digits, so it stays text.
        let is_whole = || !text.contains(['.', 'e', 'E']);
        let kind = match self.walk.known_numbers.get(&ordinal) {
            Some(Some(value)) if !(value.is_f64() && is_whole()) => {
                NodeKind::Number { value: value.clone(), written }
            }
            _ => NodeKind::Text(written),
        };
        Ok(Node { spot: Spot::Node(ordinal), kind })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let spot = Spot::Node(self.enter(0)?);
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.child())? {
            items.push(item);
        }
        Ok(Node { spot, kind: NodeKind::List(items) })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (walk, own) = (self.walk, self.enter(0)?);
        let (mut map, mut merged) = (IndexMap::new(), Vec::new());
        loop {
            let ordinal = walk.nodes.get();
            let Some(key) = access.next_key_seed(self.child())? else { break };
            let name = match key.kind {
                NodeKind::Text(text) | NodeKind::Number { written: text, .. } => text,
                NodeKind::Scalar(value) => value.to_string(),
                _ => {
                    return Err(walk.refuse(own, "this reads as a map, not as text", QUOTE_BRACES));
                }
            };
            let value = access.next_value_seed(self.child())?;
            if name == "<<" {
                let maps = if let NodeKind::List(maps) = value.kind { maps } else { vec![value] };
                for node in maps {
                    let NodeKind::Map(entries) = node.kind else {
                        return Err(walk.refuse(
                            ordinal,
                            "only maps can be merged",
                            "write `<<: *name`",
                        ));
                    };
                    merged.extend(*entries);
                }
            } else if map.insert(name.clone(), (key.spot, value)).is_some() {
                return Err(walk.refuse(
                    ordinal,
                    &format!("duplicate key `{name}`"),
                    "keep one of the two",
                ));
            }
        }
        for (name, entry) in merged {
            map.entry(name).or_insert(entry);
        }
        Ok(Node { spot: Spot::Node(own), kind: NodeKind::Map(Box::new(map)) })
    }
}
