//! The person who answers questions: through `--yes`, `--reply`, the terminal or the page.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::sync::Arc;

use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};
use tokio::sync::{Mutex, oneshot};
use tokio::task::spawn_blocking;

use super::{ReplySwitch, Vault};
use crate::host::{
    Effect, EffectId, Event, Output, PersonAnswer, Pulse, Question, Stop, Watcher, approves,
};

const CHAT_HISTORY: &str = ".runner/chat_history";

/// Puts a question to a person who is not at the terminal. Dropping the sender ends a chat.
type Asker = Arc<dyn Fn(&Question) -> oneshot::Receiver<String> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Person {
    approves_all: bool,
    refuses_tools: bool,
    /// Held while a question is open, so that questions come one at a time.
    replies: Mutex<VecDeque<String>>,
    /// What was answered to each question of an earlier run.
    recalled: HashMap<EffectId, PersonAnswer>,
    at_terminal: bool,
    asker: Option<Asker>,
    /// A chat's messages may be piped in, one a line.
    pipes_messages: bool,
    /// Present in a chat at a terminal.
    switch: Option<ReplySwitch>,
}

impl Person {
    pub fn new(approves_all: bool, replies: Vec<String>) -> Self {
        Self { approves_all, replies: Mutex::new(replies.into()), ..Self::default() }
    }

    /// Answers each question as it was answered before. A new plan or call is approved only if
    /// `--yes` gave every approval.
    pub fn recalling(answers: impl Iterator<Item = (EffectId, Question, PersonAnswer)>) -> Self {
        let answers: Vec<_> = answers.collect();
        let mut approvals =
            answers.iter().filter(|(_, question, _)| question.is_for_approval()).peekable();
        let approves_all =
            approvals.peek().is_some() && approvals.all(|(.., answer)| answer.automatic);
        Self {
            approves_all,
            recalled: answers.into_iter().map(|(id, _, answer)| (id, answer)).collect(),
            ..Self::default()
        }
    }

    #[cfg(feature = "a2a")]
    pub fn elsewhere(asker: Asker) -> Self {
        Self { asker: Some(asker), ..Self::default() }
    }

    /// Answers `id` with `text`.
    pub fn answering(mut self, id: EffectId, text: String) -> Self {
        self.recalled.insert(id, PersonAnswer { text, automatic: false });
        self
    }

    /// Lets no tool run that needs approval, whatever anybody answers.
    pub fn refusing_tools(self) -> Self {
        Self { refuses_tools: true, ..self }
    }

    /// Also answers on standard input.
    pub fn at_stdin(self, is_terminal: bool) -> Self {
        Self { at_terminal: is_terminal, pipes_messages: !is_terminal, ..self }
    }

    pub fn with_switch(self, switch: Option<ReplySwitch>) -> Self {
        Self { switch, ..self }
    }

    /// Cancels the reply that a resumed chat is in the middle of.
    pub fn cancelling_reply(mut self) -> Self {
        let switch = self.switch.get_or_insert_default();
        switch.arm();
        switch.press();
        self
    }

    /// Returns once the person cancels the reply that `effect` is for. A question is left to end
    /// by itself, since a read of the terminal cannot be called off.
    pub(super) async fn cancels(&self, effect: &Effect) {
        match &self.switch {
            Some(switch) if !matches!(effect, Effect::Question(_)) => switch.pressed().await,
            _ => std::future::pending().await,
        }
    }

    /// How many `--reply` arguments no question has taken.
    pub fn unused_replies(&self) -> usize {
        self.replies.try_lock().map_or(0, |replies| replies.len())
    }

    /// Asks before a run has begun. What `--yes` allows is still shown.
    pub async fn allows(&self, text: String, watcher: &dyn Watcher) -> Result<bool, Stop> {
        let (id, question) = (EffectId(String::new()), Question::Approval { text });
        let show = || watcher.pulse(&id, Pulse::Asking(&question));
        let answer = self.answer(&id, &question, &Vault::default(), show).await;
        watcher.pulse(&id, Pulse::Ended);
        let Output::Answer(answer) = answer? else { return Ok(false) };
        if answer.automatic {
            let message = format!("--yes has answered this: {}", question.text());
            watcher.event("", &Event::Warning { message });
        }
        Ok(approves(&answer.text))
    }

    /// `show` puts the question on the terminal.
    pub(super) async fn answer(
        &self,
        id: &EffectId,
        question: &Question,
        vault: &Vault,
        show: impl FnOnce(),
    ) -> Result<Output, Stop> {
        if self.refuses_tools && matches!(question, Question::Approval { .. }) {
            let text = "This server's operator has not allowed tools that need approval.".into();
            return Ok(Output::Answer(PersonAnswer { text, automatic: false }));
        }
        if let Some(answer) = self.recalled.get(id) {
            return Ok(Output::Answer(answer.clone()));
        }
        if self.approves_all && question.is_for_approval() {
            return Ok(Output::Answer(PersonAnswer { text: "y".into(), automatic: true }));
        }
        let is_message = *question == Question::Message;
        let mut replies = self.replies.lock().await;
        match &self.switch {
            Some(switch) if is_message => switch.disarm(),
            Some(switch) if switch.is_pressed() => return Err(Stop::Cancelled),
            _ => {}
        }
        let reply = match &self.asker {
            Some(ask) => ask(question).await.ok(),
            None => replies.pop_front(),
        };
        let text = match reply {
            None if self.at_terminal => {
                show();
                let (vault, switch) = (vault.clone(), self.switch.clone());
                let read = move || match switch {
                    _ if is_message => edit_message(&vault),
                    Some(switch) => edit_answer(&switch),
                    None => lines().next().transpose(),
                };
                spawn_blocking(read).await.map_err(|_| Stop::Interrupted)??
            }
            None if self.pipes_messages && is_message => {
                let read = || lines().find(|line| !line.as_ref().is_ok_and(String::is_empty));
                spawn_blocking(read).await.map_err(|_| Stop::Interrupted)?.transpose()?
            }
            reply => reply,
        };
        if let (Some(switch), true) = (&self.switch, is_message) {
            switch.arm();
        }
        match text {
            Some(text) => Ok(Output::Answer(PersonAnswer { text, automatic: false })),
            None if is_message => Ok(Output::Goodbye),
            None => Err(Stop::Waiting(question.text().to_owned())),
        }
    }
}

fn lines() -> impl Iterator<Item = Result<String, Stop>> {
    io::stdin().lock().split(b'\n').map_while(Result::ok).map(|line| {
        match String::from_utf8(line) {
            // Latin letters in UTF-16 are valid UTF-8, with a zero byte after each.
            Ok(line) if !line.contains('\0') => {
                Ok(line.trim_start_matches('\u{feff}').trim_end().to_owned())
            }
            _ => Err(Stop::Invalid("standard input is not UTF-8 text; convert it to UTF-8".into())),
        }
    })
}

/// `None` at Ctrl-D, or a command to leave. A history that cannot be kept is no reason to end a chat.
fn edit_message(vault: &Vault) -> Result<Option<String>, Stop> {
    let mut editor = editor()?;
    let _ = editor.load_history(CHAT_HISTORY);
    loop {
        match editor.readline("> ") {
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) if ["/exit", "/quit", "/bye"].contains(&line.trim()) => return Ok(None),
            Ok(line) => {
                let _ = editor.add_history_entry(vault.mask(line.clone()));
                let _ = Path::new(CHAT_HISTORY).parent().map(std::fs::create_dir_all);
                let _ = editor.append_history(CHAT_HISTORY);
                return Ok(Some(line));
            }
            Err(ReadlineError::Eof) => return Ok(None),
            Err(ReadlineError::Interrupted) => return Err(Stop::Interrupted),
            Err(error) => return Err(unreadable(error)),
        }
    }
}

/// The answer to a question that comes up during a reply. The editor takes Ctrl-C as a key.
fn edit_answer(switch: &ReplySwitch) -> Result<Option<String>, Stop> {
    // The editor would draw over the line that holds the question.
    let _ = writeln!(io::stderr());
    match editor()?.readline("? ") {
        Ok(line) => Ok(Some(line.trim_end().to_owned())),
        Err(ReadlineError::Eof) => Ok(None),
        Err(ReadlineError::Interrupted) => {
            switch.press();
            Err(Stop::Cancelled)
        }
        Err(error) => Err(unreadable(error)),
    }
}

fn editor() -> Result<DefaultEditor, Stop> {
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    DefaultEditor::with_config(config).map_err(unreadable)
}

fn unreadable(error: ReadlineError) -> Stop {
    Stop::Local(format!("cannot read the terminal: {error}"))
}
