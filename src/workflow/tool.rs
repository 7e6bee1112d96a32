//! A workflow's `tools`.

use std::time::Duration;

use indexmap::IndexMap;

use super::fields::Fields;
use super::keys;
use super::reader::{At, Secrets};
use super::{Action, Models, Schema, Template, Tree, Workflow};
use crate::model::ToolSpec;
use crate::text::names;

pub(crate) struct Tool {
    pub spec: ToolSpec,
    pub parameters: Option<Schema>,
    pub timeout: Option<Duration>,
    pub needs_approval: bool,
    pub kind: ToolKind,
}

pub(crate) enum ToolKind {
    Template(Template),
    Lookup(Lookup),
    Ask { question: Template, each: Option<Tree> },
    Workflow(Box<Workflow>),
    Action(Box<Action>),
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
    pub(super) fn read_all(at: At<'_>, models: &Models) -> Option<IndexMap<String, Self>> {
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
        Some(at.all_entries(|name, at| Self::read(name, at, models)))
    }

    fn read(name: &str, at: At<'_>, models: &Models) -> Option<Self> {
        let fields = at.section(&keys::TOOL)?;
        let mut description = fields.read("description", At::text);
        let mut parameters = fields.read("parameters", |at| {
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
        let (timeout, needs_approval) =
            (fields.read("timeout", At::duration), read_approval(&fields));
        let kind = match fields.one_of(keys::TOOL.kinds)? {
            ("template", at) => ToolKind::Template(at.prose(&["args"])?),
            ("lookup", at) => ToolKind::Lookup(Lookup::read(at)?),
            ("ask", at) => {
                let fields = at.section(&keys::ASK)?;
                let each = fields.read("each", |at| at.tree(&["args"], Secrets::Refused));
                let sees: &[&str] =
                    if fields.get("each").is_some() { &["args", "item"] } else { &["args"] };
                ToolKind::Ask { question: fields.need("question")?.prose(sees)?, each }
            }
            ("workflow", at) => {
                let mut workflow = at.workflow(models)?;
                workflow.limits.timeout = workflow.limits.timeout.into_iter().chain(timeout).min();
                description = description.or(workflow.description.clone());
                parameters = parameters.or_else(|| Schema::compile(workflow.parameters()).ok());
                ToolKind::Workflow(Box::new(workflow))
            }
            (kind, at) => ToolKind::Action(Box::new(Action::read(kind, at)?)),
        };
        let spec = ToolSpec::new(
            name,
            description.as_deref().map(str::trim),
            parameters.as_ref().map(|p| &p.json),
        );
        Some(Self { spec, parameters, timeout, needs_approval, kind })
    }
}

pub(super) fn read_approval(fields: &Fields<'_>) -> bool {
    fields.read("approval", |at| at.choice(&[("never", false), ("ask", true)])).unwrap_or(false)
}

impl At<'_> {
    /// A tool, or `server.tool`. What an MCP server offers is only known once it runs.
    pub(super) fn one_tool(self) -> Option<String> {
        let name = self.tools()?;
        if self.file.declared("mcp_servers").contains(&name.as_str()) {
            return self.refuse(
                format!("`{name}` is a whole MCP server"),
                format!("name one of its tools, as `{name}.TOOL`"),
            );
        }
        Some(name)
    }

    /// The same, or a whole MCP server.
    pub(super) fn tools(self) -> Option<String> {
        let (name, servers) = (self.text()?, self.file.declared("mcp_servers"));
        match name.split_once('.') {
            Some((server, _)) if servers.contains(&server) => Some(name),
            _ => self.name_among("tool", &[self.file.declared("tools"), servers].concat()),
        }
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
        let fields = at.section(&keys::LOOKUP)?;
        let key = fields.need("key").and_then(|at| at.prose(&["args"]));
        let otherwise = fields.read("otherwise", |at| at.prose(&["args"]));
        let rows = fields.need("rows")?.list(|at| {
            let row = at.section(&keys::ROW)?;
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
