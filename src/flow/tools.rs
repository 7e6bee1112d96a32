//! Running one tool.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::offer::{Offered, Source};
use super::run::{Run, unexpected};
use crate::host::{Action, Effect, Event, Job, Output, Question, Stop, ToolOutput, approves};
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::workflow::{self, Lookup, Prompt, Template, TemplateContext, ToolKind, Tree};

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
/// How much of an HTTP response a `result` template may read.
const MAX_RESPONSE: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caller<'a> {
    Agent(&'a str),
    /// Takes the result whole or not at all.
    Step,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Failure {
    Unknown,
    Arguments(String),
    /// The person did not approve it.
    Refused(String),
    /// The tool ran, and failed.
    Failed(String),
    /// A lookup has no row for the key.
    NoRow {
        key: String,
        message: String,
    },
}

impl Failure {
    pub fn message(&self) -> &str {
        match self {
            Self::Unknown => "there is no such tool",
            Self::Arguments(message)
            | Self::Refused(message)
            | Self::Failed(message)
            | Self::NoRow { message, .. } => message,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ToolUse {
    pub tool: String,
    pub args: Value,
    pub result: ToolResult,
    /// A lookup found a row, but not one that the task names.
    pub off_task: bool,
}

pub(super) type ToolResult = Result<Value, Failure>;

impl<'a> Run<'a> {
    pub async fn use_tool(
        &mut self,
        caller: Caller<'_>,
        tool: &Offered<'a>,
        args: Map<String, Value>,
    ) -> Result<ToolUse, Stop> {
        let agent = if let Caller::Agent(name) = caller { name } else { "" };
        let mut used = ToolUse {
            tool: tool.key.clone(),
            args: args.clone().into(),
            result: Ok(Value::Null),
            off_task: false,
        };
        self.emit(Event::ToolCalled {
            agent: agent.to_owned(),
            tool: used.tool.clone(),
            args: used.args.clone(),
        });
        used.result = match complete(args, tool) {
            Ok(args) => {
                used.args = args;
                Box::pin(self.execute(caller, tool, &mut used)).await?
            }
            Err(problem) => Err(Failure::Arguments(problem)),
        };
        let limit = self.workflow.limits.max_tool_output;
        if caller == Caller::Step
            && used.result.as_ref().is_ok_and(|result| text_of(result).len() > limit)
        {
            used.result = Err(too_long(limit));
        }
        self.report_result(agent, &used);
        Ok(used)
    }

    pub fn report_result(&self, agent: &str, used: &ToolUse) {
        let result =
            used.result.as_ref().map_or_else(|failure| failure.message().to_owned(), text_of);
        let (agent, tool, ok) = (agent.to_owned(), used.tool.clone(), used.result.is_ok());
        self.emit(Event::ToolReturned { agent, tool, ok, result: cut_middle(&result, 2000) });
    }

    async fn execute(
        &mut self,
        caller: Caller<'_>,
        offered: &Offered<'a>,
        used: &mut ToolUse,
    ) -> Result<ToolResult, Stop> {
        let (key, names) = (&offered.key, &TemplateContext::of("args", &used.args));
        let tool = match &offered.source {
            Source::Declared(tool) => *tool,
            Source::Mcp { name, server, tool } => {
                let connection = self.connection(name, server).await?;
                let action =
                    Action::Mcp { connection, tool: tool.clone(), arguments: used.args.clone() };
                return match self.refusal(key, server.needs_approval, || action.to_string()).await?
                {
                    Some(refusal) => Ok(Err(refusal)),
                    None => self.act(caller, key, action, server.timeout, None).await,
                };
            }
        };
        // An action is approved further down, once it can be shown exactly.
        let asks_now = tool.needs_approval && !matches!(tool.kind, ToolKind::Action(_));
        if let Some(refusal) = self.refusal(key, asks_now, || used.args.to_string()).await? {
            return Ok(Err(refusal));
        }
        match &tool.kind {
            ToolKind::Template(template) => Ok(Ok(self.value(template, names).await?)),
            ToolKind::Lookup(lookup) => self.look_up(lookup, names, used).await,
            ToolKind::Ask { question, each } => {
                self.ask_person(key, question, each.as_ref(), names).await.map(Ok)
            }
            ToolKind::Workflow(nested) => self.run_nested(caller, key, nested, &used.args).await,
            ToolKind::Action(declared) => {
                let action = self.action(declared, names).await?;
                let shape = if let workflow::ActionTemplate::Http(http) = &**declared {
                    http.result.as_ref()
                } else {
                    None
                };
                match self.refusal(key, tool.needs_approval, || action.to_string()).await? {
                    Some(refusal) => Ok(Err(refusal)),
                    None => {
                        self.act(
                            caller,
                            key,
                            action,
                            tool.timeout,
                            shape.map(|shape| (shape, names)),
                        )
                        .await
                    }
                }
            }
        }
    }

    async fn refusal(
        &mut self,
        key: &str,
        needs_approval: bool,
        shown: impl FnOnce() -> String,
    ) -> Result<Option<Failure>, Stop> {
        if !needs_approval {
            return Ok(None);
        }
        let answer =
            self.ask(key, Question::Approval { text: format!("{key}: {}", shown()) }).await?;
        Ok((!approves(&answer)).then(|| {
            Failure::Refused(format!("the user refused it. {answer}").trim_end().to_owned())
        }))
    }

    /// `shape` turns an HTTP response into the result.
    async fn act(
        &mut self,
        caller: Caller<'_>,
        key: &str,
        action: Action,
        timeout: Option<Duration>,
        shape: Option<(&Template, &TemplateContext)>,
    ) -> Result<ToolResult, Stop> {
        let max_output =
            if shape.is_some() { MAX_RESPONSE } else { self.workflow.limits.max_tool_output };
        let timeout = timeout
            .unwrap_or(DEFAULT_TIMEOUT)
            .min(self.budget.time_for_tool(caller == Caller::Step));
        let stops_run = caller == Caller::Step && !self.may_fail;
        let job = Job { action, tool: key.to_owned(), timeout, max_output, stops_run };
        let (text, was_cut, status) = match self
            .perform(&format!("{key}/call"), &Effect::Tool(Box::new(job)))
            .await?
            .output
        {
            Output::Tool(ToolOutput { text, was_cut, status }) => (text, was_cut, status),
            Output::Failed(why) => return Ok(Err(Failure::Failed(why))),
            other => return Err(unexpected(&other)),
        };
        Ok(match shape {
            _ if was_cut && (caller == Caller::Step || shape.is_some()) => {
                Err(too_long(max_output))
            }
            None => Ok(text.into()),
            Some((template, names)) => {
                let json: Value = serde_json::from_str(&text).unwrap_or_default();
                let names = names
                    .clone()
                    .with("response", json!({"status": status, "json": json, "text": text}));
                // What a server sends is not the workflow's mistake.
                template.render(&self.names_for(template, &names).await?).map_err(|_| {
                    Failure::Failed(format!(
                        "the response lacks what the tool's `result` reads: {}",
                        cut_middle(&text, 1000)
                    ))
                })
            }
        })
    }

    async fn look_up(
        &mut self,
        lookup: &Lookup,
        names: &TemplateContext,
        used: &mut ToolUse,
    ) -> Result<ToolResult, Stop> {
        let key = self.text(&lookup.key, names).await?;
        let Some(row) = lookup.rows.iter().find(|row| row.is_in(&key)) else {
            let message = self.optional_text(lookup.otherwise.as_ref(), names).await?;
            let message = message.unwrap_or_else(|| format!("nothing is known about `{key}`"));
            return Ok(Err(Failure::NoRow { key, message }));
        };
        used.off_task = !row.is_in(&self.task);
        Ok(Ok(self.value(&row.result, names).await?))
    }

    async fn ask_person(
        &mut self,
        key: &str,
        question: &Template,
        each: Option<&Tree>,
        names: &TemplateContext,
    ) -> Result<Value, Stop> {
        let Some(each) = each else {
            let text = self.text(question, names).await?;
            return Ok(self.ask(key, Question::Ask { text }).await?.into());
        };
        let items = match self.plain(each, names).await? {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let mut answers = Vec::new();
        for item in items {
            let text = self.text(question, &names.clone().with("item", item)).await?;
            answers.push(self.ask(key, Question::Ask { text }).await?);
        }
        Ok(answers.into())
    }

    /// The result as a model reads it.
    pub async fn result_text(
        &mut self,
        used: &ToolUse,
        offered: &[Offered<'a>],
    ) -> Result<String, Stop> {
        let text = match &used.result {
            Ok(value) => text_of(value),
            Err(failure) => {
                let kind = match failure {
                    Failure::Unknown => "unknown",
                    Failure::Arguments(_) => "arguments",
                    Failure::Refused(_) => "refused",
                    Failure::Failed(_) | Failure::NoRow { .. } => "failed",
                };
                let tools: Vec<&str> = offered.iter().map(|tool| tool.spec.name.as_str()).collect();
                let name = offered
                    .iter()
                    .find(|tool| tool.key == used.tool)
                    .map_or(&used.tool, |tool| &tool.spec.name);
                let names =
                    TemplateContext::of("tool", name).with("kind", kind).with("tools", tools);
                self.prompt(Prompt::ToolError, &names.with("problem", failure.message())).await?
            }
        };
        // Servers refuse an empty message.
        Ok(if text.trim().is_empty() {
            "\"\"".into()
        } else {
            cut_middle(&text, self.workflow.limits.max_tool_output)
        })
    }
}

fn too_long(limit: usize) -> Failure {
    Failure::Failed(format!("its output is longer than max_tool_output, {limit} bytes"))
}

/// Checks the arguments. For a declared tool, each absent one takes its default, or null.
fn complete(mut args: Map<String, Value>, tool: &Offered<'_>) -> Result<Value, String> {
    let Some(schema) = &tool.parameters else { return Ok(args.into()) };
    let is_declared = matches!(tool.source, Source::Declared(_));
    let properties =
        schema.json["properties"].as_object().filter(|_| is_declared).into_iter().flatten();
    if schema.check(&args.clone().into()).is_err() {
        // Models write null for an argument that they mean to leave out.
        args.retain(|_, value| !value.is_null());
    }
    for (name, property) in properties.clone() {
        if let Some(default) = property.get("default").filter(|default| !default.is_null()) {
            args.entry(name).or_insert_with(|| default.clone());
        }
    }
    let mut args = schema.accept(args.into()).map_err(|why| why.in_validator_words())?;
    if let Value::Object(args) = &mut args {
        properties.for_each(|(name, _)| _ = args.entry(name).or_insert(Value::Null));
    }
    Ok(args)
}
