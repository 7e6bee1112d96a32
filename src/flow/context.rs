//! What an agent's next model call is made of.

use super::run::Run;
use super::thread::Thread;
use crate::chat::{Entry, Message, Role, Worth};
use crate::host::Stop;
use crate::workflow::{Agent, Names};

pub(super) struct Context {
    pub entries: Vec<Entry>,
    /// The tools on offer, by their names in the workflow.
    pub tools: Vec<String>,
}

impl Run<'_> {
    pub async fn context(&mut self, agent: &Agent, thread: &Thread) -> Result<Context, Stop> {
        let instructions = match &agent.instructions {
            Some(template) => self.text(template, &Names::default()).await?,
            None => String::new(),
        };
        let system =
            Entry::new(Message::new(Role::System, instructions.trim_end()), Worth::Essential);
        let entries = [&[system], thread.entries()].concat();
        Ok(Context { entries, tools: agent.tools.clone() })
    }
}
