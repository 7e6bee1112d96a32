//! The kinds of tool that touch the world outside: commands, HTTP and files.

use indexmap::IndexMap;

use super::{BuiltInTool, Strand, Template, Tree};

pub(crate) enum ActionTemplate {
    Command(CommandTemplate),
    Http(HttpTemplate),
    ReadFile { root: Option<Template>, path: Template, drops_markup: bool },
    WriteFile { root: Option<Template>, path: Template, content: Template },
    BuiltIn(BuiltInTool),
}

impl ActionTemplate {
    pub fn reaches_local_files(&self) -> bool {
        match self {
            Self::Http(_) | Self::BuiltIn(BuiltInTool::Fetch { .. }) => false,
            Self::Command(_)
            | Self::ReadFile { .. }
            | Self::WriteFile { .. }
            | Self::BuiltIn(_) => true,
        }
    }

    pub fn changes_files(&self) -> bool {
        matches!(self, Self::WriteFile { .. })
            || self.built_in().is_some_and(|tool| !tool.only_reads())
    }

    pub fn built_in(&self) -> Option<&BuiltInTool> {
        if let Self::BuiltIn(tool) = self { Some(tool) } else { None }
    }

    /// The template that makes the result of what came back.
    pub fn result(&self) -> Option<&Template> {
        match self {
            Self::Command(command) => command.result.as_ref(),
            Self::Http(http) => http.result.as_ref(),
            Self::ReadFile { .. } | Self::WriteFile { .. } | Self::BuiltIn(_) => None,
        }
    }
}

pub(crate) struct CommandTemplate {
    pub argv: Vec<Template>,
    pub stdin: Option<Template>,
    pub cwd: Option<Template>,
    pub env: IndexMap<String, Tree>,
    pub encoding: Option<String>,
    pub ok_exit_codes: Vec<i32>,
    pub result: Option<Template>,
}

pub(crate) struct HttpTemplate {
    pub method: String,
    pub url: Vec<Strand>,
    pub query: IndexMap<String, Tree>,
    pub headers: IndexMap<String, Tree>,
    pub json: Option<Tree>,
    pub result: Option<Template>,
}

impl ActionTemplate {
    pub(super) fn templates(&self) -> Vec<&Template> {
        match self {
            Self::Command(CommandTemplate {
                argv,
                stdin,
                cwd,
                env,
                encoding: _,
                ok_exit_codes: _,
                result,
            }) => {
                let env = env.values().flat_map(Tree::templates);
                argv.iter().chain(stdin).chain(cwd).chain(env).chain(result).collect()
            }
            Self::Http(HttpTemplate { method: _, url, query, headers, json, result }) => {
                let values =
                    query.values().chain(headers.values()).chain(json).flat_map(Tree::templates);
                url.iter().filter_map(Strand::template).chain(values).chain(result).collect()
            }
            Self::BuiltIn(tool) => tool.templates(),
            Self::ReadFile { root, path, .. } => root.iter().chain([path]).collect(),
            Self::WriteFile { root, path, content } => root.iter().chain([path, content]).collect(),
        }
    }
}
