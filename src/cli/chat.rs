//! `runner chat FILE`, and `runner chat --continue`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use super::flags::{AnswerFlags, DisplayFlags, OverrideFlags};
use super::terminal::Terminal;
use super::{output, resume, signals};
use crate::host::Stop;
use crate::journal::{Glance, Latest};
use crate::live::ReplySwitch;
use crate::run::{ContinuedChat, Finished, Given, Prepared, history};

/// So many of a database's runs are looked through for the last chat.
const STORED_RUNS: usize = 1000;

#[derive(clap::Args)]
pub(super) struct ChatArgs {
    /// The workflow, a YAML file
    #[arg(required_unless_present = "earlier")]
    file: Option<PathBuf>,
    /// Go on with the last chat, or with the one in this journal
    #[arg(
        long = "continue",
        value_name = "JOURNAL",
        num_args = 0..=1,
        default_missing_value = "last",
        conflicts_with_all = ["input", "attach", "record"]
    )]
    earlier: Option<PathBuf>,
    /// A value for one of the workflow's inputs; NAME=@FILE reads a file
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// A picture to talk about
    #[arg(long, value_name = "FILE")]
    attach: Vec<String>,
    /// Write the journal here, not under .runner/runs
    #[arg(long, value_name = "JOURNAL")]
    record: Option<PathBuf>,
    #[command(flatten)]
    settings: OverrideFlags,
    #[command(flatten)]
    answers: AnswerFlags,
    /// Show only answers, warnings, errors and questions
    #[arg(long, short)]
    quiet: bool,
}

pub(super) async fn run(args: ChatArgs, interrupt: CancellationToken) -> u8 {
    let display = DisplayFlags { quiet: args.quiet, ..DisplayFlags::default() };
    let terminal = Terminal::new(display, &interrupt);
    // Where messages are piped in, Ctrl-C is meant for all of them.
    let switch = io::stdin().is_terminal().then(signals::divert_ctrl_c);
    let chat = ChatSession { args: &args, terminal: &terminal, switch };
    let finished = match (&args.earlier, &args.file) {
        (Some(earlier), _) => terminal.watch(chat.go_on(earlier)).await,
        (None, Some(file)) => terminal.watch(chat.start(file)).await,
        (None, None) => Err(Stop::Invalid("name a workflow, or add --continue".into())),
    };
    drop(terminal);
    output::conclude(finished, display, true)
}

struct ChatSession<'a> {
    args: &'a ChatArgs,
    terminal: &'a Terminal<'a>,
    switch: Option<ReplySwitch>,
}

impl ChatSession<'_> {
    async fn start(&self, file: &Path) -> Result<Finished, Stop> {
        let prepared = Prepared::live(file, &self.given())?;
        self.terminal.follow(&prepared);
        self.greet();
        if let Some(record) = &self.args.record {
            history::remember(record);
        }
        Ok(prepared.record(self.args.record.as_deref(), self.audience()).await?.settle())
    }

    async fn go_on(&self, earlier: &Path) -> Result<Finished, Stop> {
        // In `--continue team.yaml`, the flag has taken the workflow for its value.
        let is_workflow = earlier.extension().is_some_and(|kind| kind == "yaml" || kind == "yml");
        let workflow = self.args.file.as_deref().or(is_workflow.then_some(earlier));
        let journal = if is_workflow || earlier.as_os_str() == "last" {
            last_chat(workflow)?
        } else {
            resume::latest_try(earlier)
        };
        history::remember(&journal);
        if !self.args.quiet {
            output::note(&format!("going on with {}", journal.display()));
        }
        self.greet();
        // The chat may have stopped in the middle of a reply.
        if let Some(switch) = &self.switch {
            switch.arm();
        }
        let chat = ContinuedChat {
            journal: &journal,
            workflow,
            given: &self.given(),
            audience: &|| self.audience(),
            announce: &|prepared| self.terminal.follow(prepared),
        };
        chat.run().await
    }

    fn given(&self) -> Given {
        Given {
            chat: true,
            attached: self.args.attach.clone(),
            inputs: self.args.input.clone(),
            overrides: self.args.settings.set.clone(),
            ..Given::default()
        }
    }

    fn audience(&self) -> crate::run::Audience<'_> {
        self.terminal.audience(self.args.answers.person().with_switch(self.switch.clone()))
    }

    fn greet(&self) {
        if self.switch.is_some() && !self.args.quiet {
            output::note("Type a message. Ctrl-C stops a reply, and Ctrl-D ends the chat.");
        }
    }
}

fn last_chat(workflow: Option<&Path>) -> Result<PathBuf, Stop> {
    let is_wanted = |glance: Glance| {
        glance.header.chat && workflow.is_none_or(|workflow| glance.is_run_of(workflow))
    };
    let mut journals = history::latest(Latest::MadeHere(STORED_RUNS))?.map(|(_, journal)| journal);
    journals.find(|journal| Glance::at(journal).ok().flatten().is_some_and(is_wanted)).ok_or_else(
        || {
            let with = workflow.map(|file| format!(" with {}", file.display())).unwrap_or_default();
            Stop::Invalid(format!(
                "this folder has no chat{with} to go on with; `runner chat FILE` starts one"
            ))
        },
    )
}
