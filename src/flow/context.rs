//! What an agent's next model call is made of: its instructions, its thread and its tools, as its
//! context providers leave them. Nothing that a provider adds is kept in the thread.

use serde::de::DeserializeOwned;
use serde_json::json;

use super::run::Run;
use super::thread::Thread;
use crate::host::Stop;
use crate::model::{Entry, Message, Priority, Role};
use crate::workflow::{Agent, Edit, Listed, Template, TemplateContext};

pub(super) struct Context {
    pub entries: Vec<Entry>,
    /// The tools on offer, by their names in the workflow.
    pub tools: Vec<String>,
}

struct Draft {
    instructions: String,
    /// Up to the turn's input. The turn's own tool calls always follow, or it could never end.
    entries: Vec<Entry>,
    tools: Vec<String>,
}

impl Run<'_> {
    pub async fn context(&mut self, agent: &Agent, thread: &Thread) -> Result<Context, Stop> {
        let none = TemplateContext::default();
        let instructions =
            self.optional_text(agent.instructions.as_ref(), &none).await?.unwrap_or_default();
        let (input, rest) = thread.entries().split_at(thread.input_end);
        let mut draft = Draft {
            instructions: instructions.trim_end().into(),
            entries: input.to_vec(),
            tools: agent.tools.clone(),
        };
        let workflow = self.workflow;
        for provider in agent.context.iter().map(|name| &workflow.context[name]) {
            if self.allows(provider.when.as_ref(), &none).await? {
                for (edit, replaces) in [(&provider.add, false), (&provider.replace, true)] {
                    if let Some(edit) = edit {
                        self.edit(&mut draft, edit, replaces).await?;
                    }
                }
            }
        }
        // Servers continue a last message of the assistant's, so the input is repeated after one.
        if rest.is_empty()
            && draft.entries.last().is_some_and(|last| last.message.role == Role::Assistant)
        {
            draft.entries.extend(input.last().cloned());
        }
        let system =
            Entry::new(Message::new(Role::System, draft.instructions), Priority::Essential);
        Ok(Context { entries: [&[system], &draft.entries[..], rest].concat(), tools: draft.tools })
    }

    async fn edit(&mut self, draft: &mut Draft, edit: &Edit, replaces: bool) -> Result<(), Stop> {
        let messages: Vec<&Message> = draft.entries.iter().map(|entry| &entry.message).collect();
        let names = TemplateContext::of(
            "context",
            json!({"instructions": draft.instructions, "messages": messages, "tools": draft.tools}),
        );
        if let Some(text) = self.optional_text(edit.instructions.as_ref(), &names).await? {
            if replaces {
                draft.instructions.clear();
            }
            draft.instruct(&text);
        }
        if let Some(listed) = &edit.messages {
            let mut messages = Vec::new();
            match listed {
                Listed::Computed(list) => {
                    messages = self
                        .computed(list, &names, "messages, each with `role` and `content`")
                        .await?
                }
                Listed::Written(written) => {
                    for (role, content) in written {
                        messages.push(Message::new(
                            *role,
                            self.text(content, &names).await?.trim_end(),
                        ));
                    }
                }
            }
            let former = if replaces { std::mem::take(&mut draft.entries) } else { Vec::new() };
            draft.extend(messages, &former, &self.task);
        }
        if let Some(listed) = &edit.tools {
            let tools = match listed {
                Listed::Computed(list) => self.computed(list, &names, "tool names").await?,
                Listed::Written(tools) => tools.clone(),
            };
            if replaces {
                draft.tools.clear();
            }
            draft.tools.extend(tools);
        }
        Ok(())
    }

    async fn computed<T: DeserializeOwned>(
        &mut self,
        list: &Template,
        names: &TemplateContext,
        of: &str,
    ) -> Result<Vec<T>, Stop> {
        let wrong = |error| {
            Stop::Invalid(list.mistake(
                &format!("this gave the wrong thing: {error}"),
                &format!("make it a list of {of}"),
            ))
        };
        serde_json::from_value(self.value(list, names).await?).map_err(wrong)
    }
}

impl Draft {
    /// Chat templates take one system message, so instructions are joined.
    fn instruct(&mut self, text: &str) {
        let text = text.trim_end();
        if !self.instructions.is_empty() && !text.is_empty() {
            self.instructions.push('\n');
        }
        self.instructions.push_str(text);
    }

    /// A message that a filter let through from `former` keeps its priority. A filter may part a
    /// tool call from its result, and then both go.
    fn extend(&mut self, mut messages: Vec<Message>, former: &[Entry], task: &str) {
        let answered: Vec<String> =
            messages.iter().filter_map(|message| message.tool_call_id.clone()).collect();
        messages
            .iter_mut()
            .for_each(|message| message.tool_calls.retain(|call| answered.contains(&call.id)));
        let mut called = Vec::new();
        for message in messages {
            called.extend(message.tool_calls.iter().map(|call| Some(call.id.clone())));
            match (message.role, former.iter().rfind(|entry| entry.message == message)) {
                (Role::System, _) => self.instruct(&message.text()),
                (Role::Tool, _) if !called.contains(&message.tool_call_id) => {}
                (_, Some(entry)) => self.entries.push(entry.clone()),
                (_, None) if !task.is_empty() && message.text().contains(task) => {
                    self.entries.push(Entry { message, priority: Priority::Essential, apart: true })
                }
                (_, None) => {
                    self.entries.push(Entry { message, priority: Priority::Context, apart: true })
                }
            }
        }
    }
}
