//! The kinds of tool that touch the world outside: commands, HTTP and files.

use indexmap::IndexMap;

use super::fields::Fields;
use super::keys;
use super::reader::{At, Secrets};
use super::tree::Strand;
use super::variables::Part;
use super::{Template, Tree};

const ARGS: &[&str] = &["args"];

pub(crate) enum Action {
    Command(Command),
    Http(Http),
    ReadFile { root: Option<Template>, path: Template },
    WriteFile { root: Option<Template>, path: Template, content: Template },
}

pub(crate) struct Command {
    pub argv: Vec<Template>,
    pub stdin: Option<Template>,
    pub cwd: Option<Template>,
    pub env: IndexMap<String, Tree>,
    pub ok_exit_codes: Vec<i32>,
}

pub(crate) struct Http {
    pub method: String,
    pub url: Vec<Strand>,
    pub query: IndexMap<String, Tree>,
    pub headers: IndexMap<String, Tree>,
    pub json: Option<Tree>,
    pub result: Option<Template>,
}

impl Action {
    pub(super) fn read(kind: &str, at: At<'_>) -> Option<Self> {
        let needed = |fields: &Fields<'_>, key| fields.need(key)?.prose(ARGS);
        // A root that a model could choose would hold nothing in.
        let root = |fields: &Fields<'_>| fields.read("root", |at| at.prose(&[]));
        match kind {
            "command" => Command::read(at).map(Self::Command),
            "http" => Http::read(at).map(Self::Http),
            "read_file" => {
                let fields = at.section(&keys::READ_FILE)?;
                Some(Self::ReadFile { root: root(&fields), path: needed(&fields, "path")? })
            }
            _ => {
                let fields = at.section(&keys::WRITE_FILE)?;
                let (root, content) = (root(&fields), needed(&fields, "content"));
                Some(Self::WriteFile { root, path: needed(&fields, "path")?, content: content? })
            }
        }
    }
}

impl Command {
    fn read(at: At<'_>) -> Option<Self> {
        let fields = at.section(&keys::COMMAND)?;
        let codes =
            fields.list("ok_exit_codes", |at| at.parsed("an exit code", |text| text.parse().ok()));
        let (stdin, cwd) =
            (fields.read("stdin", |at| at.prose(ARGS)), fields.read("cwd", |at| at.prose(ARGS)));
        let env = fields.read("env", |at| Some(read_env(at, ARGS))).unwrap_or_default();
        let argv = fields.need("argv")?;
        let is_shell_line =
            argv.node.as_text().is_some_and(|text| text.contains(' ') && !text.starts_with("{{"));
        if is_shell_line || argv.list(Some).is_empty() {
            argv.report(
                "`argv` must list the program, then its arguments",
                "there is no shell: write [git, log, --oneline]",
            );
        }
        let argv = argv.list(|at| if at.node.is_null() { None } else { at.prose(ARGS) });
        Some(Self {
            argv,
            stdin,
            cwd,
            env,
            ok_exit_codes: if codes.is_empty() { vec![0] } else { codes },
        })
    }
}

pub(super) fn read_env(at: At<'_>, extra: &[&str]) -> IndexMap<String, Tree> {
    at.check_keys(|name| {
        (name.is_empty() || name.contains(['=', '\0']))
            .then(|| (format!("`{name}` is not a variable's name"), "write NAME: value".into()))
    });
    at.set_entries(|at| at.tree(extra, Secrets::Allowed))
}

impl Http {
    fn read(at: At<'_>) -> Option<Self> {
        let fields = at.section(&keys::HTTP)?;
        let value = |at: At<'_>| at.tree(ARGS, Secrets::Allowed);
        let methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
        let method = fields.read("method", |at| {
            at.parsed(&format!("one of {}", methods.join(", ")), |text| {
                methods.into_iter().find(|m| m.eq_ignore_ascii_case(text))
            })
        });
        let json = fields.read("json", value);
        Some(Self {
            method: method.unwrap_or(if json.is_some() { "POST" } else { "GET" }).to_owned(),
            query: fields.read("query", |at| Some(at.set_entries(value))).unwrap_or_default(),
            headers: fields
                .read("headers", |at| Some(at.headers(value)))
                .unwrap_or_default()
                .into_iter()
                .collect(),
            result: fields.read("result", |at| at.prose(&["args", "response"])),
            json,
            url: read_url(fields.need("url")?, ARGS)?,
        })
    }
}

/// The host must be settled before the first tag, so that no value can change it.
pub(super) fn read_url(at: At<'_>, extra: &[&str]) -> Option<Vec<Strand>> {
    let parts = at.parts(Secrets::Allowed)?;
    let (mut fixed, mut has_tag) = (String::new(), false);
    for part in &parts {
        match part {
            _ if has_tag => break,
            Part::Secret(_) if fixed.is_empty() => fixed.push_str("https://secret"),
            Part::Secret(_) => fixed.push('0'),
            Part::Data(text) => fixed.push_str(text),
            Part::Text(text) => {
                let tag = ["{{", "{%", "{#"].iter().filter_map(|tag| text.find(tag)).min();
                fixed.push_str(&text[..tag.unwrap_or(text.len())]);
                has_tag = tag.is_some();
            }
        }
    }
    let after_scheme = ["http://", "https://"].iter().find_map(|scheme| fixed.strip_prefix(scheme));
    let host_is_settled = after_scheme
        .is_some_and(|rest| !has_tag || rest.trim_start_matches('/').contains(['/', '?']));
    if !host_is_settled || url::Url::parse(&fixed).is_err() {
        return at.refuse(
            "this address must start with http:// or https://, the host, and a `/` before any `{{ }}`",
            "write the host itself, or take it from a variable such as ${API_URL}",
        );
    }
    at.strands(&parts, |parts| at.url_template(parts, extra))
}
