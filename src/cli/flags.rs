//! The flags that several commands share.

use std::io::{self, IsTerminal};

use crate::live::Person;
use crate::report::{Progress, Verbosity};

#[derive(clap::Args)]
pub(super) struct OverrideFlags {
    /// Change a key of the workflow, as in limits.max_rounds=4
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct AnswerFlags {
    /// Approve every plan and every tool
    #[arg(long, short)]
    pub yes: bool,
    /// The answer to the next question; give it once for each
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub reply: Vec<String>,
}

impl AnswerFlags {
    pub fn person(&self) -> Person {
        Person::new(self.yes, self.reply.clone()).at_stdin(io::stdin().is_terminal())
    }
}

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct DisplayFlags {
    /// Print one JSON object in place of the answer, on failure too
    #[arg(long)]
    pub json: bool,
    /// Show only warnings, errors and questions
    #[arg(long, short, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also show each ledger's reasons, whole tool results, and each call's tokens and time
    #[arg(long, short)]
    pub verbose: bool,
}

impl DisplayFlags {
    pub fn progress(self) -> Progress {
        let verbosity = match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        Progress::new(verbosity)
    }
}
