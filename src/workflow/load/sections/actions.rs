//! The kinds of tool that touch the world outside: commands, HTTP and files.

use super::tools::ARGS;
use super::transport::{env, header_templates, url_template};
use crate::text::TextEncoding;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::fields::Field;
use crate::workflow::load::keys::{
    CommandKeys, HTML_FORMS, HttpKeys, Keys, ReadFileKeys, WriteFileKeys,
};
use crate::workflow::load::scalars::{choice, numeric, parsed, text};
use crate::workflow::load::substitute::Secrets;
use crate::workflow::load::templates::{prose, typed_prose};
use crate::workflow::load::trees::{text_tree, tree};
use crate::workflow::{ActionTemplate, CommandTemplate, HttpTemplate, Template};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

pub(super) fn command(at: NodeCursor<'_>) -> Option<ActionTemplate> {
    let keys = CommandKeys::read(at)?;
    let codes = keys.ok_exit_codes.list(|at| numeric(at, "an exit code", |text| text.parse().ok()));
    let result = keys.result.read(|at| typed_prose(at, &["args", "exit_code", "stdout", "stderr"]));
    Some(ActionTemplate::Command(CommandTemplate {
        stdin: keys.stdin.read(|at| prose(at, ARGS)),
        cwd: keys.cwd.read(|at| prose(at, ARGS)),
        env: env(keys.env, ARGS),
        encoding: keys.encoding.read(encoding),
        argv: argv(keys.argv.need()?),
        ok_exit_codes: if codes.is_empty() { vec![0] } else { codes },
        result,
    }))
}

fn encoding(at: NodeCursor<'_>) -> Option<String> {
    let name = text(at)?;
    if TextEncoding::named(&name).is_none() {
        at.report(
            format!("`{name}` is no encoding that runner knows"),
            "write a name such as shift_jis or utf-16le, or a code page such as cp850; `chcp` shows Windows' own",
        );
    }
    Some(name)
}

fn argv(at: NodeCursor<'_>) -> Vec<Template> {
    let is_shell_line =
        at.node.as_text().is_some_and(|text| text.contains(' ') && !text.starts_with("{{"));
    if is_shell_line || at.list(Some).is_empty() {
        at.report(
            "`argv` must list the program, then its arguments",
            "there is no shell: write [git, log, --oneline]",
        );
    }
    at.list(|at| if at.node.is_null() { None } else { prose(at, ARGS) })
}

pub(super) fn http(at: NodeCursor<'_>) -> Option<ActionTemplate> {
    let keys = HttpKeys::read(at)?;
    let method = keys.method.read(method);
    let json = keys.json.read(|at| tree(at, ARGS, Secrets::Allowed));
    Some(ActionTemplate::Http(HttpTemplate {
        method: method.unwrap_or(if json.is_some() { "POST" } else { "GET" }).to_owned(),
        query: keys
            .query
            .get()
            .map(|at| at.set_entries(|at| text_tree(at, ARGS)))
            .unwrap_or_default(),
        headers: header_templates(keys.headers, ARGS),
        result: keys.result.read(|at| typed_prose(at, &["args", "response"])),
        json,
        url: url_template(keys.url.need()?, ARGS)?,
    }))
}

fn method(at: NodeCursor<'_>) -> Option<&'static str> {
    parsed(at, &format!("one of {}", METHODS.join(", ")), |text| {
        METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(text))
    })
}

pub(super) fn read_file(at: NodeCursor<'_>) -> Option<ActionTemplate> {
    let keys = ReadFileKeys::read(at)?;
    let drops_markup = keys.html.read(|at| choice(at, HTML_FORMS)).unwrap_or(false);
    Some(ActionTemplate::ReadFile {
        root: root(keys.root),
        drops_markup,
        path: prose(keys.path.need()?, ARGS)?,
    })
}

pub(super) fn write_file(at: NodeCursor<'_>) -> Option<ActionTemplate> {
    let keys = WriteFileKeys::read(at)?;
    let root = root(keys.root);
    let content = keys.content.need().and_then(|at| prose(at, ARGS));
    Some(ActionTemplate::WriteFile {
        root,
        path: prose(keys.path.need()?, ARGS)?,
        content: content?,
    })
}

/// A root does not see `args`: one that a model could choose would hold nothing in.
pub(super) fn root(field: Field<'_>) -> Option<Template> {
    field.read(|at| prose(at, &[]))
}
