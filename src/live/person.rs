//! The person who answers questions: through `--yes`, `--reply` or the terminal.

use std::collections::VecDeque;
use std::io;

use tokio::sync::Mutex;

use crate::host::{Answer, Question, Stop};

pub(crate) struct Person {
    approves_all: bool,
    /// Held while a question is open, so that questions come one at a time.
    replies: Mutex<VecDeque<String>>,
    at_terminal: bool,
}

impl Person {
    pub fn new(approves_all: bool, replies: Vec<String>, at_terminal: bool) -> Self {
        Self { approves_all, replies: Mutex::new(replies.into()), at_terminal }
    }

    /// `show` puts the question on the terminal.
    pub(super) async fn answer(
        &self,
        question: &Question,
        show: impl FnOnce(),
    ) -> Result<Answer, Stop> {
        if self.approves_all && matches!(question, Question::Plan { .. }) {
            return Ok(Answer { text: "y".into(), automatic: true });
        }
        let mut replies = self.replies.lock().await;
        let text = match replies.pop_front() {
            None if self.at_terminal => {
                show();
                read_line().await
            }
            reply => reply,
        };
        let text = text.ok_or_else(|| Stop::Waiting(question.text().to_owned()))?;
        Ok(Answer { text, automatic: false })
    }
}

/// `None` at the end of input.
async fn read_line() -> Option<String> {
    let read = || {
        let mut line = Vec::new();
        let length = io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).trim_end().to_owned())
    };
    tokio::task::spawn_blocking(read).await.ok().flatten()
}
