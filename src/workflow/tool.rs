//! A workflow's `tools`.

use indexmap::IndexMap;

use super::reader::At;
use super::{Schema, Template};
use crate::chat::{ToolSpec, names};

const KEYS: &[&str] = &["description", "parameters"];
const KINDS: &[&str] = &["template", "lookup"];

pub(crate) struct Tool {
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    pub kind: ToolKind,
}

pub(crate) enum ToolKind {
    Template(Template),
    Lookup(Lookup),
}

pub(crate) struct Lookup {
    pub key: Template,
    pub rows: Vec<Row>,
    pub otherwise: Option<Template>,
}

pub(crate) struct Row {
    /// Folded, as the key will be.
    matches: Vec<String>,
    pub result: Template,
}

impl Tool {
    pub(super) fn read_all(at: At<'_>) -> Option<IndexMap<String, Self>> {
        let declared = at.file.declared("tools");
        at.check_keys(|name| {
            let mut earlier = declared.iter().take_while(|other| **other != name);
            match earlier.find(|other| names::letters(other) == names::letters(name)) {
                Some(twin) => Some((
                    format!(
                        "`{name}` and `{twin}` are one name to servers that rewrite tool names"
                    ),
                    "rename one of them".into(),
                )),
                None => objection_to_name(name),
            }
        });
        Some(at.all_entries(Self::read))
    }

    fn read(name: &str, at: At<'_>) -> Option<Self> {
        let fields = at.fields(&[KEYS, KINDS].concat())?;
        let description = fields.read("description", At::text);
        let parameters = fields.read("parameters", |at| {
            let schema = at.schema()?;
            let is_object = match schema.json.get("type") {
                Some(kind) => kind == "object",
                None => schema.json.get("properties").is_some() || at.node.entries().count() == 0,
            };
            if !is_object {
                let help = "write `type: object`, and the arguments under `properties`";
                return at.refuse("a tool's parameters must describe an object", help);
            }
            Some(schema)
        });
        let spec = ToolSpec::new(
            name,
            description.as_deref().map(str::trim),
            parameters.as_ref().map(|p| &p.json),
        );
        let kind = match fields.one_of(KINDS)? {
            ("template", at) => ToolKind::Template(at.prose(&["args"])?),
            (_, at) => ToolKind::Lookup(Lookup::read(at)?),
        };
        Some(Self { spec, parameters, kind })
    }
}

pub(super) fn objection_to_name(name: &str) -> Option<(String, String)> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    (name.is_empty() || name.len() > 64 || !name.chars().all(is_allowed)).then(|| {
        (
            format!("servers do not accept the name `{name}`"),
            "use up to 64 of a-z, A-Z, 0-9, `_` and `-`".into(),
        )
    })
}

impl Lookup {
    fn read(at: At<'_>) -> Option<Self> {
        let fields = at.fields(&["key", "rows", "otherwise"])?;
        let key = fields.need("key").and_then(|at| at.prose(&["args"]));
        let otherwise = fields.read("otherwise", |at| at.prose(&["args"]));
        let rows = fields.need("rows")?.list(|at| {
            let row = at.fields(&["match", "result"])?;
            let result = row.need("result").and_then(|at| at.prose(&["args"]));
            let folded = |text: &str| Some(names::fold(text)).filter(|folded| !folded.is_empty());
            let matches =
                row.need("match")?.list(|at| at.parsed("a word to look for in the key", folded));
            Some(Row { matches, result: result? })
        });
        Some(Self { key: key?, rows, otherwise })
    }
}

impl Row {
    /// Whether `text` contains one of the row's matches.
    pub fn is_in(&self, text: &str) -> bool {
        let text = names::fold(text);
        self.matches.iter().any(|word| text.contains(word))
    }
}
