//! The kinds of tool that touch the world outside: commands, HTTP and files.

use indexmap::IndexMap;

use super::{Strand, Template, Tree};

pub(crate) enum ActionTemplate {
    Command(CommandTemplate),
    Http(HttpTemplate),
    ReadFile { root: Option<Template>, path: Template },
    WriteFile { root: Option<Template>, path: Template, content: Template },
}

impl ActionTemplate {
    pub fn reaches_local_files(&self) -> bool {
        match self {
            Self::Command(_) | Self::ReadFile { .. } | Self::WriteFile { .. } => true,
            Self::Http(_) => false,
        }
    }
}

pub(crate) struct CommandTemplate {
    pub argv: Vec<Template>,
    pub stdin: Option<Template>,
    pub cwd: Option<Template>,
    pub env: IndexMap<String, Tree>,
    pub ok_exit_codes: Vec<i32>,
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
            Self::Command(CommandTemplate { argv, stdin, cwd, env, ok_exit_codes: _ }) => {
                let env = env.values().flat_map(Tree::templates);
                argv.iter().chain(stdin).chain(cwd).chain(env).collect()
            }
            Self::Http(HttpTemplate { method: _, url, query, headers, json, result }) => {
                let values =
                    query.values().chain(headers.values()).chain(json).flat_map(Tree::templates);
                url.iter().filter_map(Strand::template).chain(values).chain(result).collect()
            }
            Self::ReadFile { root, path } => root.iter().chain([path]).collect(),
            Self::WriteFile { root, path, content } => root.iter().chain([path, content]).collect(),
        }
    }
}
