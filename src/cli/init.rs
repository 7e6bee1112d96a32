//! `runner init [DIR]`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::output::{self, shell_word};
use crate::host::Stop;

#[derive(clap::Args)]
pub(super) struct InitArgs {
    /// Where the files go
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Which team to write
    #[arg(long, default_value = "starter")]
    example: Example,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Example {
    /// A manager and one agent, in English
    Starter,
    /// A manager and three agents, in Japanese
    Tokyo,
    /// Answers from a folder of documents
    Ask,
    /// Summarises a document of any length
    Summarise,
    /// Answers from a CSV, workbook or SQLite file
    Table,
    /// Edits files until a test command passes
    Fix,
    /// For a chat: a shell, the web, a memory and the current folder
    Assistant,
}

/// Each keeps the path that it has in this project.
macro_rules! files {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("../../", $path)))),*] };
}

/// The workflow comes first, then its recording.
const STARTER: &[(&str, &str)] =
    files!["workflows/starter.yaml", "workflows/recordings/starter.jsonl"];
const TOKYO: &[(&str, &str)] = files![
    "workflows/tokyo.yaml",
    "workflows/recordings/tokyo.jsonl",
    "templates/progress_ledger.j2",
    "schemas/progress_ledger.json"
];
const ASK: &[(&str, &str)] = files![
    "workflows/ask.yaml",
    "workflows/recordings/ask.jsonl",
    "workflows/samples/handbook/on-call.md",
    "workflows/samples/handbook/releases.md",
    "workflows/samples/handbook/storage.md"
];
const SUMMARISE: &[(&str, &str)] = files![
    "workflows/summarise.yaml",
    "workflows/recordings/summarise.jsonl",
    "workflows/samples/handbook/storage.md"
];
const TABLE: &[(&str, &str)] = files![
    "workflows/table.yaml",
    "workflows/recordings/table.jsonl",
    "workflows/samples/invoices.csv"
];
const FIX: &[(&str, &str)] = files!["workflows/fix.yaml", "workflows/recordings/fix.jsonl"];
const ASSISTANT: &[(&str, &str)] =
    files!["workflows/assistant.yaml", "workflows/recordings/assistant.jsonl"];
const IGNORED: &str = ".env\n.runner/\n*.jsonl.partial\n";

pub(super) fn run(args: &InitArgs) -> Result<u8, Stop> {
    let team = match args.example {
        Example::Starter => STARTER,
        Example::Tokyo => TOKYO,
        Example::Ask => ASK,
        Example::Summarise => SUMMARISE,
        Example::Table => TABLE,
        Example::Fix => FIX,
        Example::Assistant => ASSISTANT,
    };
    let is_other = |(name, text): &&(&str, &str)| {
        fs::read(args.dir.join(name)).is_ok_and(|found| found != text.as_bytes())
    };
    if let Some((name, _)) = team.iter().find(is_other) {
        return Err(Stop::Invalid(format!(
            "{} exists, and init overwrites nothing; name another folder",
            args.dir.join(name).display()
        )));
    }
    let schema = super::schema_text();
    for (name, text) in team
        .iter()
        .copied()
        .chain([("schemas/workflow.schema.json", &*schema), (".gitignore", IGNORED)])
    {
        let path = args.dir.join(name);
        if path.symlink_metadata().is_err() {
            create(&path, text).map_err(|error| {
                Stop::Local(format!("cannot write {}: {error}", path.display()))
            })?;
            output::note(&format!("wrote {name}"));
        } else if name == ".gitignore" && is_other(&&(name, text)) {
            output::note("kept .gitignore; see that it lists .env and .runner/");
        }
    }
    let [workflow, recording] =
        [0, 1].map(|position| shell_word(&args.dir.join(team[position].0).to_string_lossy()));
    let [workflow, recording] =
        [&workflow, &recording].map(|word| word.strip_prefix("./").unwrap_or(word));
    output::print(&format!(
        "\nReplay its recording, with no model:\n  runner {workflow} --replay {recording}\n\
         Run it on LM Studio, or on the server in OPENAI_BASE_URL and OPENAI_MODEL:\n  runner {workflow}\n"
    ))?;
    Ok(0)
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create_new(path)?.write_all(text.as_bytes())
}
