//! An agent's context providers: what they do to each request, and which facts they require.
//! Nothing that a provider adds is kept in the thread.

use serde::de::DeserializeOwned;
use serde_json::json;

use super::Thread;
use crate::flow::run::{Renderer, Scope};
use crate::host::Stop;
use crate::model::{Entry, Message, Priority, Role};
use crate::template::TemplateContext;
use crate::workflow::{Agent, Edit, FactRule, Listed, Provider, Template};

/// What an agent's next model call is made of.
pub(in crate::flow) struct Input {
    pub entries: Vec<Entry>,
    /// The tools on offer, by their names in the workflow.
    pub tools: Vec<String>,
}

/// The part of a request that providers can change.
struct Editable {
    instructions: String,
    /// Up to the turn's input. The turn's own tool calls always follow, or it could never end.
    entries: Vec<Entry>,
    tools: Vec<String>,
}

pub(super) fn providers_of<'a>(
    scope: &Scope<'a>,
    agent: &'a Agent,
) -> impl Iterator<Item = &'a Provider> + use<'a> {
    let workflow = scope.workflow;
    agent.context.iter().map(move |name| &workflow.context[name])
}

pub(in crate::flow) async fn assemble_input<'a>(
    renderer: &mut Renderer<'_, 'a>,
    agent: &'a Agent,
    thread: &Thread,
) -> Result<Input, Stop> {
    let none = TemplateContext::default();
    let instructions =
        renderer.optional_text(agent.instructions.as_ref(), &none).await?.unwrap_or_default();
    let (input, rest) = thread.entries().split_at(thread.input_end);
    let mut request = Editable {
        instructions: instructions.trim_end().into(),
        entries: input.to_vec(),
        tools: agent.tools.clone(),
    };
    request.instruct(&thread.memories.shown);
    for provider in providers_of(renderer.scope, agent) {
        if renderer.allows(provider.when.as_ref(), &none).await? {
            for (edit, replaces) in [(&provider.add, false), (&provider.replace, true)] {
                if let Some(edit) = edit {
                    apply(renderer, &mut request, edit, replaces).await?;
                }
            }
        }
    }
    // Servers continue a last message of the assistant's, so the input is repeated after one.
    if rest.is_empty()
        && request.entries.last().is_some_and(|last| last.message.role == Role::Assistant)
    {
        request.entries.extend(input.last().cloned());
    }
    let system = Entry::new(Message::new(Role::System, request.instructions), Priority::Essential);
    let entries = [system].into_iter().chain(request.entries).chain(rest.iter().cloned()).collect();
    Ok(Input { entries, tools: request.tools })
}

/// The agent's own facts, and those of each provider whose `when` holds.
pub(in crate::flow) async fn fact_rules<'a>(
    renderer: &mut Renderer<'_, 'a>,
    agent: &'a Agent,
) -> Result<Vec<&'a FactRule>, Stop> {
    let mut facts: Vec<_> = agent.facts.iter().collect();
    for provider in providers_of(renderer.scope, agent) {
        let own = provider.add.as_ref().map_or(&[][..], |add| &add.facts);
        if !own.is_empty()
            && renderer.allows(provider.when.as_ref(), &TemplateContext::default()).await?
        {
            facts.extend(own);
        }
    }
    Ok(facts)
}

async fn apply(
    renderer: &mut Renderer<'_, '_>,
    request: &mut Editable,
    edit: &Edit,
    replaces: bool,
) -> Result<(), Stop> {
    let messages: Vec<&Message> = request.entries.iter().map(|entry| &entry.message).collect();
    let context =
        json!({"instructions": request.instructions, "messages": messages, "tools": request.tools});
    let names = TemplateContext::of("context", context);
    if let Some(text) = renderer.optional_text(edit.instructions.as_ref(), &names).await? {
        if replaces {
            request.instructions.clear();
        }
        request.instruct(&text);
    }
    if let Some(listed) = &edit.messages {
        let mut messages = Vec::new();
        match listed {
            Listed::Computed(list) => {
                messages =
                    computed(renderer, list, &names, "messages, each with `role` and `content`")
                        .await?;
            }
            Listed::Written(written) => {
                for (role, content) in written {
                    messages.push(Message::new(
                        *role,
                        renderer.text(content, &names).await?.trim_end(),
                    ));
                }
            }
        }
        let former = if replaces { std::mem::take(&mut request.entries) } else { Vec::new() };
        request.extend(renderer.scope, messages, &former);
    }
    if let Some(listed) = &edit.tools {
        let tools = match listed {
            Listed::Computed(list) => computed(renderer, list, &names, "tool names").await?,
            Listed::Written(tools) => tools.clone(),
        };
        if replaces {
            request.tools.clear();
        }
        request.tools.extend(tools);
    }
    Ok(())
}

async fn computed<T: DeserializeOwned>(
    renderer: &mut Renderer<'_, '_>,
    list: &Template,
    names: &TemplateContext,
    of: &str,
) -> Result<Vec<T>, Stop> {
    serde_json::from_value(renderer.value(list, names).await?).map_err(|error| {
        Stop::Invalid(list.mistake(
            &format!("this gave the wrong thing: {error}"),
            &format!("make it a list of {of}"),
        ))
    })
}

impl Editable {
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
    fn extend(&mut self, scope: &Scope<'_>, mut messages: Vec<Message>, former: &[Entry]) {
        let answered: Vec<String> =
            messages.iter().filter_map(|message| message.tool_call_id.clone()).collect();
        for message in &mut messages {
            message.tool_calls.retain(|call| answered.contains(&call.id));
        }
        let mut called = Vec::new();
        for message in messages {
            called.extend(message.tool_calls.iter().map(|call| Some(call.id.clone())));
            let holds_task = !scope.task.is_empty() && message.text().contains(&*scope.task);
            match (message.role, former.iter().rfind(|entry| entry.message == message)) {
                (Role::System, _) => self.instruct(&message.text()),
                (Role::Tool, _) if !called.contains(&message.tool_call_id) => {}
                (_, Some(entry)) => self.entries.push(entry.clone()),
                (_, None) => {
                    let priority = if holds_task { Priority::Essential } else { Priority::Unread };
                    self.entries.push(Entry { apart: true, ..Entry::new(message, priority) });
                }
            }
        }
    }
}
