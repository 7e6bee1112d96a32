//! Each effect as the page shows it: what was asked, and what came back.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::host::{Completion, Exchange, Output, ToolOutput};
use crate::text::json::text_of;

#[derive(Serialize)]
pub(super) struct ShownCall {
    pub id: String,
    pub kind: String,
    pub at_ms: u64,
    pub ms: u64,
    pub failed: bool,
    /// How many messages it shares with the same agent's call before it, and that call's id.
    repeats: Option<(usize, String)>,
    asked: Vec<Block>,
    answered: Vec<Block>,
}

/// A label and its text.
type Block = (String, String);

impl ShownCall {
    /// The agent, tool or server in `scope/NAME/chat#1`.
    pub fn asker(&self) -> &str {
        self.id.rsplit('/').nth(1).unwrap_or(&self.kind)
    }

    /// What a tool gave, if this is a tool's call that succeeded.
    pub fn tool_result(&self) -> Option<&str> {
        let (_, text) = self.answered.first()?;
        (self.kind == "tool" && !self.failed).then_some(text)
    }
}

/// A conversation grows at its end, so each request shows only what it adds.
pub(super) fn describe(exchanges: impl Iterator<Item = Exchange>) -> Vec<ShownCall> {
    let mut latest = HashMap::<String, (String, Vec<Value>)>::new();
    let describe = |Exchange { id, request, result, at_ms, ms }| {
        let (id, Value::Object(mut request)) = (id.to_string(), request) else { return None };
        let kind = text_of(&request.shift_remove("kind")?);
        let messages = if let Some(Value::Array(messages)) = request.shift_remove("messages") {
            messages
        } else {
            Vec::new()
        };
        let thread = id.rsplit_once('#').map_or(&*id, |(thread, _)| thread).to_owned();
        let repeats = latest.get(&thread).map(|(id, before)| {
            (before.iter().zip(&messages).take_while(|(a, b)| a == b).count(), id.clone())
        });
        let repeats = repeats.filter(|(count, _)| *count > 0);
        let mut asked: Vec<Block> = messages
            .iter()
            .skip(repeats.as_ref().map_or(0, |(count, _)| *count))
            .map(message)
            .collect();
        asked.push((
            (if messages.is_empty() { "request" } else { "settings" }).into(),
            Value::from(request).to_string(),
        ));
        latest.insert(thread, (id.clone(), messages));

        let failed = result.as_ref().map_or(true, |output| output.failure().is_some());
        let answered =
            result.map_or_else(|stop| vec![("stopped".into(), stop.to_string())], answer);
        Some(ShownCall { id, kind, at_ms, ms, failed, repeats, asked, answered })
    };
    exchanges.filter_map(describe).collect()
}

fn message(message: &Value) -> Block {
    let text = [text_of(&message["content"]), text_of(&message["tool_calls"])].join("\n");
    (text_of(&message["role"]), text.trim().to_owned())
}

fn answer(output: Output) -> Vec<Block> {
    let (label, text) = match output {
        Output::Reply(completion) => return reply(*completion),
        Output::Tool(ToolOutput { text, data, .. }) => {
            let data = data.map(|data| data.to_string());
            (
                "result",
                Vec::from_iter(Some(text).into_iter().chain(data))
                    .join("\n")
                    .trim_start_matches('\n')
                    .into(),
            )
        }
        Output::Answer(answer) => ("answer", answer.text),
        Output::Failed(why) => ("failed", why),
        Output::ToolFailed(error) => ("failed", error.message),
        other => ("result", json!(other).to_string()),
    };
    vec![(label.into(), text)]
}

fn reply(Completion { reply, raw }: Completion) -> Vec<Block> {
    let mut blocks: Vec<Block> =
        reply.reasoning.map(|reasoning| ("reasoning".into(), reasoning.text)).into_iter().collect();
    if reply.text.is_empty() && reply.calls.is_empty() {
        blocks.push(("response".into(), raw.to_string()));
    }
    if !reply.text.is_empty() {
        blocks.push(("reply".into(), reply.text));
    }
    for call in reply.calls {
        blocks.push((
            format!("calls {}", call.name),
            call.arguments.map_or_else(|written| written, |arguments| json!(arguments).to_string()),
        ));
    }
    let about = json!({"model": reply.model, "tokens": reply.tokens, "cut_short": reply.cut_short});
    blocks.push(("about".into(), about.to_string()));
    blocks
}
