//! Credentials that no secret's name gives away. They are known by where they stand.

use std::sync::Arc;

use super::loader::Loader;
use super::{SecretRules, variables};
use crate::text::credentials::{REDACTED, Slot, slots};
use crate::workflow::yaml::{Diagnostic, Node, NodeKind, Place, SourceFile, Spot};

/// Shorter text in a file is a setting, as in `auth: basic`.
const SHORTEST_WRITTEN: usize = 8;

/// Where an entry of each section may hold credentials, and whether a secret can stand in for
/// one that is written out there.
const PLACES: [(&str, &[&str], bool); 15] = [
    ("tools", &["http", "url"], true),
    ("tools", &["http", "query"], true),
    ("tools", &["http", "headers"], true),
    ("tools", &["http", "json"], true),
    ("tools", &["command", "env"], true),
    ("tools", &["command", "argv"], false),
    ("tools", &["command", "stdin"], false),
    ("mcp_servers", &["url"], true),
    ("mcp_servers", &["headers"], true),
    ("mcp_servers", &["env"], true),
    ("mcp_servers", &["args"], false),
    ("models", &["headers"], false),
    ("models", &["base_url"], false),
    ("agents", &["headers"], false),
    ("agents", &["a2a"], false),
];

/// Notes each variable that stands in a credential's place, and puts a secret in the place of each
/// credential that is written out. This comes before the sections are read.
pub(super) fn seal(loader: &Loader<'_>, source: &Arc<SourceFile>, root: &mut Node) {
    for (section, path, can_seal) in PLACES {
        for (owner, entry) in root.get_mut(section).into_iter().flat_map(Node::entries_mut) {
            if let Some(node) = path.iter().try_fold(entry, |node, key| node.get_mut(key)) {
                let is_recorded = section == "tools";
                Sealer { loader, source, owner, can_seal, is_recorded }.visit("", node);
            }
        }
    }
}

struct Sealer<'a> {
    loader: &'a Loader<'a>,
    source: &'a Arc<SourceFile>,
    /// The name of the tool or the server.
    owner: &'a str,
    can_seal: bool,
    /// A journal holds what stands here, even if it comes from the file.
    is_recorded: bool,
}

impl Sealer<'_> {
    fn visit(&self, key: &str, node: &mut Node) {
        match &mut node.kind {
            NodeKind::Map(map) => map.iter_mut().for_each(|(key, (_, node))| self.visit(key, node)),
            NodeKind::List(items) => {
                // In a command line, an option names the argument after it.
                let mut option: Option<String> = None;
                for item in items {
                    let text = item.as_text().unwrap_or_default();
                    let is_option = text.starts_with('-');
                    let takes_value =
                        is_option && !text.starts_with("--no-") && !text.contains('=');
                    let name = std::mem::replace(&mut option, takes_value.then(|| text.to_owned()));
                    self.visit(name.as_deref().filter(|_| !is_option).unwrap_or(key), item);
                }
            }
            NodeKind::Text(text) => {
                for slot in slots(key, text).into_iter().rev() {
                    if let Some(secret) = self.secret_for(key, text, &slot, &node.spot) {
                        text.replace_range(slot.range, &format!("${{{secret}}}"));
                    }
                }
            }
            NodeKind::Scalar(_) | NodeKind::Number { .. } => {}
        }
    }

    /// The name of the secret that takes the slot, if one does.
    fn secret_for(&self, key: &str, text: &str, slot: &Slot, spot: &Spot) -> Option<String> {
        let written = &text[slot.range.clone()];
        if written.contains("${") {
            let fragments = variables::parse(written).unwrap_or_default();
            let rules = &mut self.loader.used.borrow_mut().rules;
            for name in variables::names_in(&fragments) {
                rules.suspect(name, slot.shortest);
            }
            return None;
        }
        if written.contains('{') {
            if let Some((_, rest)) = written.split_once("inputs.").filter(|_| slot.shortest == 1) {
                let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
                if !self.loader.used.borrow().rules.excludes(name) {
                    let help = "take it from a variable, in `headers` or `env`; if it is no secret, \
                                list the input under `secrets.exclude`";
                    self.refuse(&format!("the input `{name}`"), help, spot);
                }
            }
            return None;
        }
        let is_set = matches!(spot, Spot::Override(_));
        let shortest = if is_set { slot.shortest } else { slot.shortest.max(SHORTEST_WRITTEN) };
        if written != REDACTED && (written.len() < shortest || SecretRules::is_placeholder(written))
        {
            return None;
        }
        if let Spot::Override(path) = spot {
            self.loader.used.borrow_mut().set_credentials.push((path.to_string(), written.into()));
        }
        if !self.can_seal {
            // As in `--token=$TOKEN` in a script, and `--key certs/site.pem`.
            let names_one = written.starts_with(['$', '/', '~', '.'])
                || (written.contains('/') && written.contains('.'));
            if self.is_recorded && !names_one {
                let help = "pass it through `env`; if it is no secret, take it from a variable that \
                            `secrets.exclude` lists";
                self.refuse("this text", help, spot);
            }
            return None;
        }
        self.hold(key, written, spot)
    }

    /// A journal that holds the credential itself goes on as it was recorded.
    fn hold(&self, key: &str, value: &str, spot: &Spot) -> Option<String> {
        let (environment, mut used) =
            (self.loader.sources.environment, self.loader.used.borrow_mut());
        let stem = format!("RUNNER_{}_{}", self.owner, if key.is_empty() { "key" } else { key })
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
            .to_uppercase();
        let name = std::iter::once(stem.clone())
            .chain((2..).map(|number| format!("{stem}_{number}")))
            .find(|name| !used.written_secrets.contains_key(name))?;
        let is_sealed = value == REDACTED
            || matches!(spot, Spot::Override(path) if environment.set_anew.contains(&**path))
            || environment.recorded_secrets.as_ref().is_none_or(|sealed| sealed.contains(&name));
        if !is_sealed || used.rules.excludes(&name) {
            return None;
        }
        used.written_secrets.insert(name.clone(), (value != REDACTED).then(|| value.to_owned()));
        Some(name)
    }

    /// A journal that holds it already has nothing left to lose.
    fn refuse(&self, what: &str, help: &str, spot: &Spot) {
        if self.loader.sources.environment.recorded_secrets.is_none() {
            self.loader.report(
                Diagnostic::new(
                    Place { source: self.source.clone(), spot: spot.clone() },
                    format!("{what} seems to be a credential, and the journal would hold it"),
                    help,
                )
                .hiding_credential(),
            );
        }
    }
}
