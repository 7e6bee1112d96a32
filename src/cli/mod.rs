//! The command line: a file for each command.

mod chat;
mod eval;
mod output;
mod report;
mod resume;
mod run;
mod session;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Run a team of LLM agents declared in YAML, record the run, and replay it with no model.
#[derive(Parser)]
#[command(
    name = "runner",
    version,
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true
)]
#[command(
    after_help = "Exit codes: 0 answered, 1 local failure, 2 wrong input, 3 answered in part, \
    4 server failed, 5 replay differs, 6 waiting for a person, 7 fail_when held, 130 interrupted"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: Option<run::Args>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a workflow (the default command)
    Run(run::Args),
    /// Talk to a workflow, one message after another
    Chat(chat::Args),
    /// Go on with a run from where it stopped
    Resume(resume::Args),
    /// Replay journals, and fail where a request, the answer or the exit code differs
    Test(test::Args),
    /// Run a workflow live several times, and give its pass rate and cost
    Eval(eval::Args),
    /// Make one HTML page from a journal
    Report(report::Args),
}

/// The `runner` program: parses this process's arguments, does what they say, and gives the exit
/// code.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return output::usage_error(&error).into(),
    };
    let Some(command) = cli.command.or(cli.run.map(Command::Run)) else { return 2.into() };
    session::block_on(async |interrupt| match command {
        Command::Run(args) => run::run(args, interrupt).await,
        Command::Chat(args) => chat::run(args, interrupt).await,
        Command::Resume(args) => resume::run(args, interrupt).await,
        Command::Test(args) => output::exit_code(test::run(args, interrupt).await),
        Command::Eval(args) => eval::run(args, interrupt).await,
        Command::Report(args) => output::exit_code(report::run(args)),
    })
    .into()
}
