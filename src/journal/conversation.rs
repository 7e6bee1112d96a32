//! What the journal of a chat holds for going on with it.

use serde_json::{Map, Value};

use super::Recording;
use crate::host::{Event, Output, Question};
use crate::model::EarlierMessage;

impl Recording {
    /// The chat's own history, then each message that it answered, with that answer.
    pub fn conversation(&self) -> Vec<EarlierMessage> {
        [self.header.history.clone(), self.exchanges_of_chat()].concat()
    }

    /// The state as the chat left it. A chat that was killed has only its events to tell.
    pub fn last_state(&self) -> Map<String, Value> {
        if let Some(outcome) = &self.outcome {
            return outcome.state.clone();
        }
        let mut state = self.header.state.clone();
        for (_, event) in &self.events {
            match event {
                Event::StateSet { name, to, .. } => _ = state.insert(name.clone(), to.clone()),
                Event::StateAppended { name, items } => {
                    let earlier = state.get(name).and_then(Value::as_array).into_iter().flatten();
                    state.insert(name.clone(), earlier.chain(items).cloned().collect());
                }
                _ => {}
            }
        }
        state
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
