//! The kinds of tool that touch the world outside: commands, HTTP and files.

use indexmap::IndexMap;

use super::{Strand, Template, Tree};

pub(crate) enum ActionTemplate {
    Command(CommandTemplate),
    Http(HttpTemplate),
    ReadFile { root: Option<Template>, path: Template },
    WriteFile { root: Option<Template>, path: Template, content: Template },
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
