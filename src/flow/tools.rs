//! Running one tool.

use serde_json::{Map, Value};

use super::run::Run;
use crate::chat::json::text_of;
use crate::chat::{ToolSpec, cut_middle};
use crate::host::{Event, Stop};
use crate::workflow::{Lookup, Names, Prompt, Tool, ToolKind};

/// A tool that an agent may call.
#[derive(Clone)]
pub(super) struct Offered<'a> {
    /// Its name in the workflow.
    pub key: String,
    pub spec: ToolSpec,
    tool: &'a Tool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Failure {
    Unknown,
    Arguments(String),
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
            Self::Arguments(message) | Self::Failed(message) | Self::NoRow { message, .. } => {
                message
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ToolUse {
    pub tool: String,
    pub args: Value,
    pub result: Result<Value, Failure>,
    /// A lookup found a row, but not one that the task names.
    pub off_task: bool,
}

impl<'a> Run<'a> {
    pub async fn offer(&mut self, keys: &[String]) -> Result<Vec<Offered<'a>>, Stop> {
        let mut offered: Vec<Offered<'a>> = Vec::new();
        for key in keys {
            if let Some(tool) =
                self.workflow.tools.get(key).filter(|_| offered.iter().all(|o| o.key != *key))
            {
                offered.push(Offered { key: key.clone(), spec: tool.spec.clone(), tool });
            }
        }
        Ok(offered)
    }

    /// `caller` is an agent or a step.
    pub async fn use_tool(
        &mut self,
        caller: &str,
        tool: &Offered<'a>,
        args: Map<String, Value>,
    ) -> Result<ToolUse, Stop> {
        let (agent, name) = (caller.to_owned(), tool.key.clone());
        self.emit(Event::ToolCalled { agent, tool: name.clone(), args: args.clone().into() });
        let mut used = ToolUse {
            tool: name,
            args: args.clone().into(),
            result: Ok(Value::Null),
            off_task: false,
        };
        match complete(args, tool.tool) {
            Ok(args) => {
                used.args = args;
                self.execute(tool.tool, &mut used).await?;
            }
            Err(problem) => used.result = Err(Failure::Arguments(problem)),
        }
        self.report_result(caller, &used);
        Ok(used)
    }

    pub fn report_result(&self, caller: &str, used: &ToolUse) {
        let result =
            used.result.as_ref().map_or_else(|failure| failure.message().to_owned(), text_of);
        let (agent, tool, ok) = (caller.to_owned(), used.tool.clone(), used.result.is_ok());
        self.emit(Event::ToolReturned { agent, tool, ok, result: cut_middle(&result, 2000) });
    }

    async fn execute(&mut self, tool: &'a Tool, used: &mut ToolUse) -> Result<(), Stop> {
        let names = Names::of("args", &used.args);
        match &tool.kind {
            ToolKind::Template(template) => used.result = Ok(self.value(template, &names).await?),
            ToolKind::Lookup(lookup) => self.look_up(lookup, &names, used).await?,
        }
        Ok(())
    }

    async fn look_up(
        &mut self,
        lookup: &Lookup,
        names: &Names,
        used: &mut ToolUse,
    ) -> Result<(), Stop> {
        let key = self.text(&lookup.key, names).await?;
        used.result = match (lookup.rows.iter().find(|row| row.is_in(&key)), &lookup.otherwise) {
            (Some(row), _) => {
                used.off_task = !row.is_in(&self.task);
                Ok(self.value(&row.result, names).await?)
            }
            (None, Some(otherwise)) => {
                Err(Failure::NoRow { message: self.text(otherwise, names).await?, key })
            }
            (None, None) => {
                Err(Failure::NoRow { message: format!("nothing is known about `{key}`"), key })
            }
        };
        Ok(())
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
                    Failure::Failed(_) | Failure::NoRow { .. } => "failed",
                };
                let tools: Vec<&str> = offered.iter().map(|tool| tool.spec.name.as_str()).collect();
                let name = offered
                    .iter()
                    .find(|tool| tool.key == used.tool)
                    .map_or(&used.tool, |tool| &tool.spec.name);
                let names = Names::of("tool", name).with("kind", kind).with("tools", tools);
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

/// Checks the arguments, then gives each absent one its default, or null.
fn complete(mut args: Map<String, Value>, tool: &Tool) -> Result<Value, String> {
    let Some(schema) = &tool.parameters else { return Ok(Map::new().into()) };
    let properties = schema.json["properties"].as_object().into_iter().flatten();
    if schema.check(&args.clone().into()).is_err() {
        // Models write null for an argument that they mean to leave out.
        args.retain(|_, value| !value.is_null());
    }
    for (name, property) in properties.clone() {
        if let Some(default) = property.get("default").filter(|default| !default.is_null()) {
            args.entry(name).or_insert_with(|| default.clone());
        }
    }
    let mut args = schema.accept(args.into())?;
    if let Value::Object(args) = &mut args {
        properties.for_each(|(name, _)| _ = args.entry(name).or_insert(Value::Null));
        args.sort_keys();
    }
    Ok(args)
}
