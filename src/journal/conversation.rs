//! What the journal of a chat holds for going on with it.

use super::Recording;
use crate::host::{Event, Output, Question};
use crate::model::EarlierMessage;

impl Recording {
    /// The chat's own history, then each message that it answered, with that answer.
    pub fn conversation(&self) -> Vec<EarlierMessage> {
        [self.header.history.clone(), self.exchanges_of_chat()].concat()
    }

    /// Has a resumed chat ask for its next message, where the person had ended it. Gives whether
    /// that is how it ended.
    pub fn forget_goodbye(&mut self) -> bool {
        let is_goodbye = |entry| matches!(self.output(entry), Ok(Some(Output::Goodbye)));
        let position = self.effects.values().rposition(is_goodbye);
        position.and_then(|position| self.effects.shift_remove_index(position)).is_some()
    }

    fn exchanges_of_chat(&self) -> Vec<EarlierMessage> {
        let messages = self.answers().filter(|(_, question, _)| *question == Question::Message);
        let answers = self.events.iter().filter_map(|(_, event)| match event {
            Event::Answered { answer } => Some(Some(answer)),
            Event::ReplyCancelled => Some(None),
            _ => None,
        });
        (messages.zip(answers))
            .filter_map(|((.., message), answer)| {
                Some(EarlierMessage::exchange(&message.text, answer?))
            })
            .flatten()
            .collect()
    }
}
