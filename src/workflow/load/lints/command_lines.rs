//! Places in a command where a model's text would be more than an argument.

use crate::workflow::load::loader::Loader;
use crate::workflow::{
    ActionTemplate, CommandTemplate, Step, Template, Tool, ToolKind, Tree, Work, Workflow,
};

/// Programs that take code after one of these flags. Short flags may be joined, as in `-lc`.
const INTERPRETERS: [(&[&str], &[&str]); 6] = [
    (&["sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "su", "python", "psql"], &["-c"]),
    (&["node", "bun", "perl", "ruby", "lua", "rscript", "osascript"], &["-e", "--eval"]),
    (&["sed"], &["-e"]),
    (&["php"], &["-r"]),
    (&["pwsh", "powershell"], &["-c", "-command"]),
    (&["cmd"], &["/c", "/k"]),
];
/// Programs whose first operand is code.
const SCRIPTED: [&str; 4] = ["awk", "gawk", "mawk", "sed"];
const ENDS_OF_OPTIONS: [&str; 2] = ["--", "--end-of-options"];
/// Flags that take the next argument as their value, in the programs that commonly have them.
const FLAGS_WITH_VALUES: [&str; 4] = ["-e", "-m", "--message", "--regexp"];
const WITHOUT_OPTIONS: [&str; 2] = ["echo", "printf"];
/// What a model may have written, apart from a tool's arguments.
const MADE_IN_THE_RUN: [&str; 3] = ["steps", "state", "item"];

#[derive(Clone, Copy)]
enum Danger {
    Program,
    Code,
    Option,
}

pub(super) fn warn(loader: &Loader<'_>, workflow: &Workflow) {
    for (name, tool) in &workflow.tools {
        let ToolKind::Action(action) = &tool.kind else { continue };
        let ActionTemplate::Command(command) = &**action else { continue };
        let has_model_args = has_model_args(workflow, name);
        let is_from_model = |path: &&str| match path.split('.').next() {
            Some("args") => has_model_args && is_free_text(tool, path),
            name => name.is_some_and(|name| MADE_IN_THE_RUN.contains(&name)),
        };
        for (template, danger) in dangers(command) {
            if let Some(path) = template.paths().find(is_from_model) {
                let (becomes, help) = danger.words();
                let message = format!("a model's text in `{path}` can become {becomes}");
                loader.warn(template.mistake_at(path, &message, help));
            }
        }
    }
}

/// False for a tool that only steps call, with arguments that no model has written.
fn has_model_args(workflow: &Workflow, tool: &str) -> bool {
    let passes_model_text = |step: &Step| match &step.work {
        Work::Tool { name, args } if name == tool => (args.iter().flat_map(Tree::templates))
            .any(|template| MADE_IN_THE_RUN.iter().any(|name| template.reads(name))),
        _ => false,
    };
    workflow.local_agents().any(|agent| agent.has(tool))
        || workflow.context.values().any(|provider| provider.computes_tools())
        || workflow.flow.steps().iter().flat_map(Step::with_inner).any(passes_model_text)
}

/// False for an argument whose schema holds it to a form that the author chose.
fn is_free_text(tool: &Tool, path: &str) -> bool {
    let keys = path.split('.').skip(1);
    let schema = keys.fold(&tool.spec.parameters, |schema, key| &schema["properties"][key]);
    let schema = schema.get("items").unwrap_or(schema);
    let is_text = !matches!(schema["type"].as_str(), Some("integer" | "number" | "boolean"));
    is_text && ["enum", "const", "pattern"].iter().all(|key| schema.get(key).is_none())
}

/// Each template of the command that is read as more than data.
fn dangers(command: &CommandTemplate) -> Vec<(&Template, Danger)> {
    let words: Vec<_> = command.argv.iter().map(Template::source).collect();
    let danger_at = |at: usize| {
        let (before, template) = (&words[..at], &command.argv[at]);
        if at == 0 {
            Some(Danger::Program).filter(|_| template.starts_with_value())
        } else if is_code_after(before) {
            Some(Danger::Code)
        } else {
            (template.starts_with_value() && may_be_option_after(before)).then_some(Danger::Option)
        }
    };
    let mut found: Vec<_> =
        (0..words.len()).filter_map(|at| Some((&command.argv[at], danger_at(at)?))).collect();
    let runs_stdin = words.split_first().is_some_and(|(first, rest)| {
        !code_flags(first).is_empty() && rest.iter().all(|word| word.starts_with('-'))
    });
    found.extend(command.stdin.iter().filter(|_| runs_stdin).map(|stdin| (stdin, Danger::Code)));
    found
}

/// The program need not be the first word, since `env`, `timeout` and the like may come before it.
fn is_code_after(before: &[String]) -> bool {
    (0..before.len()).any(|at| {
        let (program, rest) = (program_name(&before[at]), &before[at + 1..]);
        program == "ssh"
            || (SCRIPTED.contains(&&*program) && rest.iter().all(|word| word.starts_with('-')))
            || rest.last().is_some_and(|word| announces_code(&before[at], word))
    })
}

fn may_be_option_after(before: &[String]) -> bool {
    let is_for_script = |(at, program): (usize, &String)| {
        before[at + 1..].iter().any(|word| word.ends_with('c') && announces_code(program, word))
    };
    !(WITHOUT_OPTIONS.contains(&&*program_name(&before[0]))
        || before.iter().any(|word| ENDS_OF_OPTIONS.contains(&word.as_str()))
        || before.last().is_some_and(|word| FLAGS_WITH_VALUES.contains(&word.as_str()))
        || before.iter().enumerate().any(is_for_script))
}

fn announces_code(program: &str, word: &str) -> bool {
    let word = word.to_lowercase();
    let is_cluster = word.starts_with('-') && !word.starts_with("--");
    let is_last_of_cluster =
        |flag: &str| is_cluster && flag.len() == 2 && word.ends_with(&flag[1..]);
    code_flags(program).iter().any(|flag| word == *flag || is_last_of_cluster(flag))
}

fn code_flags(program: &str) -> &'static [&'static str] {
    let name = program_name(program);
    INTERPRETERS.iter().find(|(names, _)| names.contains(&&*name)).map_or(&[], |(_, flags)| flags)
}

/// `python`, from `/usr/bin/python3.12`.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').into()
}

impl Danger {
    /// What the text can become, and the cure.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Program => {
                ("the program that is run", "write the program, or give the parameter an `enum`")
            }
            Self::Code => (
                "code that a shell or an interpreter runs",
                "pass it through `env`, or as an argument after the script",
            ),
            Self::Option => (
                "an option, if it starts with `-`",
                "put `--` before it, join it to its flag as in `--name=…`, or give the parameter a `pattern`",
            ),
        }
    }
}
