//! The command line: a file for each command.

mod chat;
mod check;
mod destination;
mod doctor;
mod eval;
mod flags;
mod init;
mod items;
mod output;
mod recordings;
mod report;
mod rerun;
mod resume;
mod run;
mod runs;
#[cfg(any(feature = "a2a", feature = "mcp-server"))]
mod serve;
mod session;
mod signals;
mod terminal;
mod test;
#[cfg(feature = "a2a")]
mod ui;
mod undo;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Run a team of LLM agents declared in YAML, record the run, and replay it with no model.
#[derive(Parser)]
#[command(
    name = "runner",
    version,
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true
)]
#[command(after_help = include_str!("help.txt"))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: Option<run::RunArgs>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a workflow (the default command)
    Run(run::RunArgs),
    /// Talk to a workflow, one message after another
    Chat(chat::ChatArgs),
    /// Go on with a run from where it stopped
    Resume(resume::ResumeArgs),
    /// Run a journal's task again with today's files, and pay only for the calls that changed
    Rerun(rerun::RerunArgs),
    /// Put back the files that a run changed
    Undo(undo::UndoArgs),
    /// List the latest runs
    Runs(runs::RunsArgs),
    /// Replay journals, and fail where a request, the answer or the exit code differs
    Test(test::TestArgs),
    /// Run a workflow live several times, and compare pass rates and costs
    Eval(eval::EvalArgs),
    /// Show a run as one HTML page, or as text
    Report(report::ReportArgs),
    /// Start, watch and answer runs in a browser
    #[cfg(feature = "a2a")]
    Ui(ui::UiArgs),
    /// Offer a workflow to other programs, as a chat model, an A2A agent or an MCP tool
    #[cfg(any(feature = "a2a", feature = "mcp-server"))]
    Serve(serve::ServeArgs),
    /// Show every mistake in a workflow, and call nothing
    Check(check::CheckArgs),
    /// Try whether a workflow's model servers can do what it needs
    Doctor(doctor::DoctorArgs),
    /// Write a small team and a recording of it
    Init(init::InitArgs),
    /// Print the JSON Schema of a workflow file, for editors
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The `runner` program: parses this process's arguments, does what they say, and gives the exit
/// code.
pub fn main() -> ExitCode {
    if let Some(code) = crate::live::act_as_reader() {
        return code;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return output::usage_error(&error).into(),
    };
    let Some(command) = cli.command.or(cli.run.map(Command::Run)) else { return 2.into() };
    crate::run::choose_store(output::note);
    #[cfg(feature = "otel")]
    let _export = crate::run::variables().ok().and_then(|variables| {
        crate::trace::Export::start(&variables, crate::live::blocking_client, output::warn)
    });
    session::block_on(async |interrupt| match command {
        Command::Run(args) => run::run(args, interrupt).await,
        Command::Chat(args) => chat::run(args, interrupt).await,
        Command::Resume(args) => resume::run(args, interrupt).await,
        Command::Rerun(args) => rerun::run(args, interrupt).await,
        Command::Undo(args) => output::exit_code(undo::run(&args)),
        Command::Runs(args) => output::exit_code(runs::run(&args)),
        Command::Test(args) => output::exit_code(test::run(args, interrupt).await),
        Command::Check(args) => output::exit_code(check::run(&args)),
        Command::Doctor(args) => output::exit_code(doctor::run(args, interrupt).await),
        Command::Init(args) => output::exit_code(init::run(&args)),
        Command::Schema => output::exit_code(output::print(&schema_text()).map(|()| 0)),
        Command::Completions { shell } => {
            output::exit_code(output::print(&completions(shell)).map(|()| 0))
        }
        #[cfg(any(feature = "a2a", feature = "mcp-server"))]
        Command::Serve(args) => output::exit_code(serve::run(args, interrupt).await),
        #[cfg(feature = "a2a")]
        Command::Ui(args) => output::exit_code(ui::run(args, interrupt).await),
        Command::Eval(args) => eval::run(args, interrupt).await,
        Command::Report(args) => output::exit_code(report::run(args)),
    })
    .into()
}

fn schema_text() -> String {
    format!("{:#}\n", crate::workflow::json_schema())
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "runner", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
