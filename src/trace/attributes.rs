//! Each kind of span, with the attributes that hold no message text.

use opentelemetry::trace::SpanKind;
use opentelemetry::{KeyValue, StringValue};
use serde_json::json;
use url::Url;

use super::spans::Draft;
use crate::host::{Chat, Done, RemoteCall, Stop};
use crate::model::{Api, Reply};
use crate::text::json::text_of;

fn draft(operation: &'static str, key: &'static str, subject: &str) -> Draft {
    let attributes = vec![KeyValue::new(key, subject.to_owned())];
    Draft { operation, subject: subject.to_owned(), kind: SpanKind::Internal, attributes }
}

impl Draft {
    fn with(mut self, key: &'static str, value: Option<impl Into<opentelemetry::Value>>) -> Self {
        self.attributes.extend(value.map(|value| KeyValue::new(key, value)));
        self
    }

    fn client_of(self, url: &Url) -> Self {
        Self { kind: SpanKind::Client, ..self }
            .with("server.address", url.host_str().map(str::to_owned))
            .with("server.port", url.port_or_known_default().map(i64::from))
    }

    /// The conventions name a provider by its API, so a local server counts as `openai`.
    fn on(self, chat: &Chat) -> Self {
        let provider = if chat.endpoint.api == Api::Azure { "azure.ai.openai" } else { "openai" };
        self.with("gen_ai.provider.name", Some(provider))
    }
}

pub(super) fn workflow(name: &str) -> Draft {
    draft("invoke_workflow", "gen_ai.workflow.name", name)
}

pub(super) fn tool(name: &str) -> Draft {
    draft("execute_tool", "gen_ai.tool.name", name).with("gen_ai.tool.type", Some("function"))
}

pub(super) fn agent(name: &str) -> Draft {
    draft("invoke_agent", "gen_ai.agent.name", name)
}

pub(super) fn turn(chat: &Chat) -> Draft {
    agent(&chat.agent).on(chat).with("gen_ai.request.model", Some(chat.request.model.clone()))
}

pub(super) fn remote_turn(call: &RemoteCall) -> Draft {
    agent(&call.agent).client_of(&call.url).with("gen_ai.provider.name", Some("a2a"))
}

pub(super) fn chat(chat: &Chat) -> Draft {
    let sampling = &chat.request.sampling;
    draft("chat", "gen_ai.request.model", &chat.request.model)
        .client_of(&chat.endpoint.base_url)
        .on(chat)
        .with("gen_ai.request.max_tokens", whole(sampling.max_tokens))
        .with("gen_ai.request.temperature", sampling.temperature)
        .with("gen_ai.request.seed", sampling.seed)
        .with("gen_ai.request.stream", chat.endpoint.stream.then_some(true))
        .with("gen_ai.output.type", chat.request.schema.as_ref().map(|_| "json"))
        .with("runner.purpose", Some(chat.purpose.words()))
}

pub(super) fn response(reply: &Reply) -> impl Iterator<Item = KeyValue> {
    let reasons = vec![StringValue::from(finish_reason(reply))];
    [
        reply.id.clone().map(|id| KeyValue::new("gen_ai.response.id", id)),
        reply.model.clone().map(|model| KeyValue::new("gen_ai.response.model", model)),
        whole(reply.tokens.prompt).map(|count| KeyValue::new("gen_ai.usage.input_tokens", count)),
        whole(reply.tokens.completion)
            .map(|count| KeyValue::new("gen_ai.usage.output_tokens", count)),
        Some(KeyValue::new(
            "gen_ai.response.finish_reasons",
            opentelemetry::Value::Array(reasons.into()),
        )),
    ]
    .into_iter()
    .flatten()
}

/// As the reply was read, since servers misreport it.
pub(super) fn finish_reason(reply: &Reply) -> &'static str {
    match reply {
        Reply { cut_short: true, .. } => "length",
        Reply { calls, .. } if !calls.is_empty() => "tool_call",
        _ => "stop",
    }
}

/// The `error.type` of an effect that failed, and the error's words.
pub(super) fn failure(result: &Result<Done, Stop>) -> Option<(String, String)> {
    match result {
        Err(stop) => Some((text_of(&json!(stop.status())), stop.to_string())),
        Ok(done) => done.output.failure().map(|(kind, why)| (kind.into(), why.into())),
    }
}

fn whole(count: Option<u64>) -> Option<i64> {
    count?.try_into().ok()
}
