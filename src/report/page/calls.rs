//! Each effect as the page shows it: what was asked, and what came back.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::host::{Completion, Event, Exchange, Output, ToolOutput};
use crate::model::{ContentPart, MessageContent};
use crate::text::json::text_of;
use crate::text::{CUT_MARK, fingerprint};

/// A conversation repeats its start in every request. Past so many bytes of such repeats, a request
/// refers to the one before it, and the page's script fills that in when it is opened.
const MOST_REPEATED: usize = 1 << 20;

#[derive(Serialize)]
pub(super) struct ShownCall {
    pub id: String,
    /// The id of its element.
    pub anchor: String,
    pub kind: String,
    /// The agent, tool or server in `scope/NAME/chat#1`.
    pub asker: String,
    pub at_ms: u64,
    pub ms: u64,
    pub failed: bool,
    /// A person took their time over it.
    pub waited: bool,
    purpose: Option<&'static str>,
    /// How many messages it shares with an earlier call, and that call's anchor.
    repeats: Option<(usize, String)>,
    messages: Vec<Block>,
    request: String,
    answered: Vec<Block>,
    #[serde(skip)]
    working: Option<String>,
}

/// A label and its text.
type Block = (String, String);

impl ShownCall {
    /// Its query, if it ran a model's working.
    pub fn working(&self) -> Option<&str> {
        self.working.as_deref()
    }
}

pub(super) fn describe(exchanges: &[Exchange], events: &[(String, Event)]) -> Vec<ShownCall> {
    let mut purposes = HashMap::<_, VecDeque<_>>::new();
    for (scope, event) in events {
        if let Event::ModelCall { agent, purpose, .. } = event {
            purposes
                .entry((scope.as_str(), agent.as_str()))
                .or_default()
                .push_back(purpose.words());
        }
    }
    let (mut latest, mut repeated) = (HashMap::<&str, (String, &[Value])>::new(), 0);
    let mut calls = Vec::new();
    for Exchange { id, request, result, at_ms, ms } in exchanges {
        let (kind, anchor) = (text_of(&request["kind"]), format!("call-{}", fingerprint(&id.0)));
        let thread = id.0.rsplit_once('/').map_or("", |(thread, _)| thread);
        let (scope, asker) = thread.rsplit_once('/').unwrap_or(("", thread));
        let is_reply = matches!(result, Ok(Output::Reply(_)));
        let purpose = purposes.get_mut(&(scope, asker)).filter(|_| is_reply);

        let sent = request["messages"].as_array().map_or(&[][..], Vec::as_slice);
        let before = (!sent.is_empty()).then(|| latest.insert(thread, (anchor.clone(), sent)));
        let repeats = before.flatten().and_then(|(anchor, before)| {
            let shared = before.iter().zip(sent).take_while(|(a, b)| a == b);
            let sizes = shared.map(|(it, _)| it["content"].as_str().map_or(0, str::len) + 100);
            let (count, bytes) = sizes.fold((0, 0), |(count, sum), size| (count + 1, sum + size));
            repeated += bytes;
            (count > 0 && repeated > MOST_REPEATED).then_some((count, anchor))
        });
        let own = &sent[repeats.as_ref().map_or(0, |(count, _)| *count)..];
        let settings = request.as_object().into_iter().flatten();
        let settings = settings.filter(|(name, _)| !matches!(name.as_str(), "kind" | "messages"));
        calls.push(ShownCall {
            id: id.to_string(),
            asker: if asker.is_empty() { kind.clone() } else { asker.to_owned() },
            anchor,
            kind,
            at_ms: *at_ms,
            ms: *ms,
            failed: result.as_ref().map_or(true, |output| output.failure().is_some()),
            waited: matches!(result, Ok(Output::Answer(answer)) if !answer.automatic),
            purpose: purpose.and_then(VecDeque::pop_front),
            repeats,
            messages: own.iter().map(message).collect(),
            request: json!(settings.collect::<IndexMap<_, _>>()).to_string(),
            answered: match result {
                Ok(output) => answer(output),
                Err(stop) => vec![("stopped".into(), stop.to_string())],
            },
            working: (request["action"] == "query_results").then(|| text_of(&request["query"])),
        });
    }
    calls
}

/// An event holds only the two ends of a long result. Its call has the middle.
pub(super) fn with_whole_results(
    events: &[(String, Event)],
    calls: &[ShownCall],
) -> Vec<(String, Event)> {
    let mut events = events.to_vec();
    for (scope, event) in &mut events {
        let Event::ToolReturned { tool, result, .. } = event else { continue };
        let Some((start, end)) = result.split_once(CUT_MARK) else { continue };
        let own = calls.iter().filter(|call| call.asker == *tool && call.id.starts_with(&**scope));
        let mut texts = own.flat_map(|call| &call.answered).map(|(_, text)| text);
        let whole = texts.find(|text| text.starts_with(start) && text.ends_with(end));
        // Where two results have the same ends, nothing tells which is this one.
        if let Some(whole) = whole
            && texts.all(|text| text == whole || !(text.starts_with(start) && text.ends_with(end)))
        {
            result.clone_from(whole);
        }
    }
    events
}

fn message(message: &Value) -> Block {
    let content = MessageContent::deserialize(&message["content"]).ok();
    let parts = content.iter().flat_map(MessageContent::parts).map(|part| match part {
        ContentPart::Text(text) => text.clone(),
        ContentPart::Picture(picture) => format!("[a picture, {}]", picture.media_type),
    });
    let parts = parts.chain([text_of(&message["tool_calls"])]).filter(|part| !part.is_empty());
    (text_of(&message["role"]), parts.collect::<Vec<_>>().join("\n"))
}

fn answer(output: &Output) -> Vec<Block> {
    let (label, text) = match output {
        Output::Reply(completion) => return reply(completion),
        Output::Tool(ToolOutput { text, data: Some(data), .. }) if text.is_empty() => {
            ("result", data.to_string())
        }
        Output::Tool(ToolOutput { text, data, .. }) => {
            let data = data.iter().map(|data| ("data".into(), data.to_string()));
            return [("result".into(), text.clone())].into_iter().chain(data).collect();
        }
        Output::Answer(answer) if answer.automatic => ("answer by --yes", answer.text.clone()),
        Output::Answer(answer) => ("answer", answer.text.clone()),
        Output::Failed(why) => ("failed", why.clone()),
        Output::ToolFailed(error) => ("failed", error.message.clone()),
        other => ("result", json!(other).to_string()),
    };
    vec![(label.into(), text)]
}

fn reply(Completion { reply, raw }: &Completion) -> Vec<Block> {
    let reasoning = reply.reasoning.iter().map(|it| ("reasoning".into(), it.text.clone()));
    let mut blocks: Vec<Block> = reasoning.collect();
    if reply.text.is_empty() && reply.calls.is_empty() {
        blocks.push(("response".into(), raw.to_string()));
    }
    if !reply.text.is_empty() {
        blocks.push(("reply".into(), reply.text.clone()));
    }
    for call in &reply.calls {
        let arguments = call.arguments.as_ref();
        let arguments = arguments.map_or_else(String::clone, |it| json!(it).to_string());
        blocks.push((format!("calls {}", call.name), arguments));
    }
    let about = json!({"model": reply.model, "tokens": reply.tokens, "cut_short": reply.cut_short});
    blocks.push(("about".into(), about.to_string()));
    blocks
}
