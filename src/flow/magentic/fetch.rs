//! Getting a required fact out of an agent that would rather make it up.

use serde_json::{Map, Value};

use super::team::Team;
use crate::flow::Halt;
use crate::flow::budget::Spending;
use crate::flow::model::{Ask, Wants};
use crate::flow::offer::Offered;
use crate::flow::turn::Turn;
use crate::host::Purpose;
use crate::model::{Entry, Priority, Reply, ReplySchema, ToolChoice};
use crate::text::json;
use crate::workflow::{Agent, FactRule, Prompt, TemplateContext};

/// Each more forceful than the one before.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Instruct,
    Insist,
    CallIt,
}

impl<'a> Team<'_, 'a> {
    /// Sends the owners of the required facts, in order, before any planning.
    pub async fn gather(&mut self) -> Result<(), Halt> {
        let settings = self.settings;
        for rule in settings.facts.iter().filter(|rule| rule.required) {
            if !self.facts.has(rule) {
                self.send_owner(rule).await?;
            }
        }
        self.history.repeated = None;
        Ok(())
    }

    pub async fn send_for(&mut self, position: usize, why: &str) -> Result<(), Halt> {
        let rule = &self.settings.facts[position];
        let why = format!("{why}, but the fact `{}` is missing", rule.name);
        self.run.overrule(format!("the round goes to {}", rule.owners[0]), why);
        self.send_owner(rule).await
    }

    async fn send_owner(&mut self, rule: &FactRule) -> Result<(), Halt> {
        let tool = self.tool_of(rule).await?;
        let instruction = self.run.prompt(Prompt::Gather, &names_of(rule, tool.as_ref())).await?;
        self.speak(&rule.owners[0], &instruction).await
    }

    /// The turn of an agent that owes facts. Gives its reply only if a result for one of them
    /// stands behind it.
    pub async fn fetch(
        &mut self,
        agent: &'a Agent,
        turn: &mut Turn<'a, '_>,
        owed: &[(usize, &'a FactRule)],
    ) -> Result<Option<Reply>, Halt> {
        let (position, rule) = owed[0];
        let ways: &[Way] = if self.words_failed {
            &[Way::CallIt]
        } else {
            &[Way::Instruct, Way::Insist, Way::CallIt]
        };
        let mut has_stand_in = false;
        for way in ways {
            let absorbed = turn.uses.len();
            let reply = self.try_way(*way, agent, turn, rule).await;
            let uses = &turn.uses[absorbed..];
            has_stand_in |= self.facts.absorb(self.run, uses);
            let reply = reply?;
            if owed.iter().any(|(_, rule)| self.facts.has(rule)) {
                return Ok(reply.filter(|_| !has_stand_in));
            }
            let called = uses.iter().any(|used| used.tool == rule.tool);
            self.words_failed |= *way == Way::Insist && reply.is_some() && !called;
            // The tool was asked about the very thing that the task names: pressing on would only
            // invite a stand-in.
            if called && self.facts.gaps().any(|gap| gap.name == rule.name) {
                break;
            }
        }
        if self.facts.count_failed_round(position) {
            self.run.overrule(
                format!("the fact `{}` is unavailable", rule.name),
                "two rounds gave no result for it",
            );
        }
        Ok(None)
    }

    async fn try_way(
        &mut self,
        way: Way,
        agent: &'a Agent,
        turn: &mut Turn<'a, '_>,
        rule: &FactRule,
    ) -> Result<Option<Reply>, Halt> {
        let Some(tool) = self.tool_of(rule).await? else { return Ok(None) };
        let (name, names) = (&agent.name, names_of(rule, Some(&tool)));
        match way {
            Way::Instruct => turn.converse(self.run, ToolChoice::Auto).await.map(Some),
            Way::Insist if !turn.can_call_tools() => Ok(None),
            Way::Insist => {
                self.run.overrule(
                    format!("{name} is asked again, and must call a tool"),
                    format!("it replied without a result from {}", rule.tool),
                );
                let demand = self.run.prompt(Prompt::UseTool, &names).await?;
                turn.thread.push_fading(Entry::user(demand, Priority::Essential), Priority::Spent);
                turn.converse(self.run, ToolChoice::Required).await.map(Some)
            }
            Way::CallIt => {
                self.run.overrule(
                    format!("runner calls {} for {name}", rule.tool),
                    "asking in words gave no result",
                );
                turn.thread.discard_reply();
                let args = if tool.spec.takes_arguments() {
                    self.arguments(agent, turn, &tool, &names).await?
                } else {
                    Map::new()
                };
                turn.call_for_agent(self.run, tool, args).await?;
                if turn.uses.last().is_some_and(|used| used.result.is_err()) {
                    return Ok(None);
                }
                turn.converse(self.run, ToolChoice::Auto).await.map(Some)
            }
        }
    }

    async fn arguments(
        &mut self,
        agent: &Agent,
        turn: &Turn<'a, '_>,
        tool: &Offered<'a>,
        names: &TemplateContext,
    ) -> Result<Map<String, Value>, Halt> {
        let mut entries = self.run.context(agent, turn.thread).await?.entries;
        entries.push(Entry::user(
            self.run.prompt(Prompt::ToolArguments, names).await?,
            Priority::Essential,
        ));
        let schema =
            ReplySchema { name: tool.spec.name.clone(), schema: tool.spec.parameters.clone() };
        let ask = |entries, wants| Ask {
            agent,
            purpose: Purpose::ToolArguments,
            spending: Spending::Work,
            entries,
            wants,
        };
        let format = self
            .run
            .prompt(Prompt::ReplyFormat, &TemplateContext::of("schema", &schema.schema))
            .await?;
        if !(self.schema_garbles && agent.models[0].number == self.manager.models[0].number) {
            let reply = self
                .run
                .call_model(ask(entries.clone(), Wants::Json { schema, explained: false }))
                .await?;
            if let Some(arguments) = arguments_in(&reply, tool) {
                return Ok(arguments);
            }
        }
        entries.push(Entry::user(format, Priority::Essential));
        Ok(arguments_in(&self.run.call_model(ask(entries, Wants::Words)).await?, tool)
            .unwrap_or_default())
    }

    async fn tool_of(&mut self, rule: &FactRule) -> Result<Option<Offered<'a>>, Halt> {
        Ok(self.run.offer(std::slice::from_ref(&rule.tool)).await?.pop())
    }
}

fn arguments_in(reply: &Reply, tool: &Offered<'_>) -> Option<Map<String, Value>> {
    json::values_in(reply.json_text()).into_iter().rev().find_map(|value| {
        // Without an enforced schema a model may write the whole call.
        let is_call = value["name"] == tool.spec.name.as_str() && value["arguments"].is_object();
        (if is_call { &value["arguments"] } else { &value }).as_object().cloned()
    })
}

fn names_of(rule: &FactRule, tool: Option<&Offered<'_>>) -> TemplateContext {
    TemplateContext::of("fact", &rule.name)
        .with("tool", tool.map_or(&rule.tool, |tool| &tool.spec.name))
        .with("description", tool.map(|tool| &tool.spec.description))
}
