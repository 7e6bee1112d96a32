//! A request as it goes over the wire: its address, its headers and its body.

use reqwest::header::HeaderMap;
use serde::Serialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::dialect::{Dialect, Quirk, respell};
use crate::host::Stop;
use crate::live::Vault;
use crate::live::http::{header, with_path};
use crate::model::{Api, ContentPart, Endpoint, Message, MessageContent, Opaque, Request, Role};

const AZURE_API_VERSION: &str = "2024-10-21";

/// The address that `chat/completions` hangs from, even if the user wrote that part too.
pub(in crate::live) fn base(endpoint: &Endpoint) -> Url {
    let is_whole = endpoint.base_url.path().trim_end_matches('/').ends_with("/chat/completions");
    with_path(&endpoint.base_url, if is_whole { 2 } else { 0 }, &[])
}

pub(in crate::live) fn chat_url(endpoint: &Endpoint, model: &str) -> Url {
    let mut base = base(endpoint);
    let path = base.path().to_owned();
    if endpoint.api == Api::Azure && !path.ends_with("/v1") {
        let has_version = base.query_pairs().any(|(name, _)| name == "api-version");
        let version =
            endpoint.api_version.as_deref().filter(|version| !matches!(*version, "v1" | "preview"));
        let is_deployment = path.contains("/deployments/");
        if !is_deployment {
            let by_name = version.is_some() || has_version;
            let route: &[&str] =
                if by_name { &["openai", "deployments", model] } else { &["openai", "v1"] };
            base = with_path(&base, usize::from(path.ends_with("/openai")), route);
        }
        if (is_deployment || version.is_some()) && !has_version {
            base.query_pairs_mut().append_pair("api-version", version.unwrap_or(AZURE_API_VERSION));
        }
    }
    with_path(&base, 0, &["chat", "completions"])
}

pub(in crate::live) fn headers(endpoint: &Endpoint, vault: &Vault) -> Result<HeaderMap, Stop> {
    let mut headers = HeaderMap::new();
    let mut set = |name: &str, value: &str| {
        let (name, value) = header(name, value).map_err(Stop::Invalid)?;
        headers.insert(name, value);
        Ok::<_, Stop>(())
    };
    if let Some(key) = &endpoint.api_key {
        let key = vault.open(key)?;
        let is_entra_token = key.starts_with("eyJ") && key.matches('.').count() == 2;
        match endpoint.api {
            Api::Azure if !is_entra_token => set("api-key", &key)?,
            _ => set("authorization", &format!("Bearer {}", key.trim()))?,
        }
    }
    for (name, value) in &endpoint.headers {
        set(name, &vault.open(value)?)?;
    }
    Ok(headers)
}

/// What is not set is left out: some servers refuse a null.
pub(in crate::live) fn request_body(
    request: &Request,
    endpoint: &Endpoint,
    dialect: &Dialect,
) -> String {
    let sampling = &request.sampling;
    let cap_name = if endpoint.is_hosted() == dialect.contains(&Quirk::OtherCapName) {
        "max_tokens"
    } else {
        "max_completion_tokens"
    };
    let tools = request.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
    let format = request.schema.as_ref().map(|schema| {
        let format =
            json!({"name": schema.name, "strict": schema.is_strict(), "schema": schema.schema});
        json!({"type": "json_schema", "json_schema": format})
    });
    let asks_for_usage = endpoint.stream && !dialect.contains(&Quirk::NoStreamOptions);
    let fields: [(&str, Value); 10] = [
        ("model", request.model.as_str().into()),
        ("tools", (!request.tools.is_empty()).then(|| tools.collect::<Value>()).into()),
        ("tool_choice", json!(request.tool_choice)),
        ("response_format", format.into()),
        (cap_name, sampling.max_tokens.into()),
        ("temperature", sampling.temperature.into()),
        ("seed", sampling.seed.into()),
        ("reasoning_effort", sampling.reasoning_effort.as_deref().into()),
        ("stream", endpoint.stream.into()),
        ("stream_options", asks_for_usage.then(|| json!({"include_usage": true})).into()),
    ];
    let mut settings: Map<String, Value> =
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    settings.extend(sampling.extra_body.clone());
    let messages = respell(&request.messages, dialect);
    let messages =
        (!settings.contains_key("messages")).then(|| messages.iter().map(message).collect());
    settings.retain(|_, value| !value.is_null());
    let model = settings.shift_remove("model");
    serde_json::to_string(&Body { model, messages, settings }).expect("every key is a string")
}

/// It borrows the messages' texts, which in a long conversation are nearly all of it.
#[derive(Serialize)]
struct Body<'m> {
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    messages: Option<Vec<WireMessage<'m>>>,
    #[serde(flatten)]
    settings: Map<String, Value>,
}

#[derive(Serialize)]
struct WireMessage<'m> {
    role: Role,
    content: WireContent<'m>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum WireContent<'m> {
    /// Text alone goes as a string, which is all that some servers take.
    Text(&'m str),
    Parts(Vec<Value>),
}

fn message(message: &Message) -> WireMessage<'_> {
    let mut others = Map::new();
    if !message.tool_calls.is_empty() {
        let calls = message.tool_calls.iter().map(|call| {
            let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
            with_opaque(
                json!({"id": call.id, "type": "function", "function": function}),
                &call.opaque,
            )
        });
        others.insert("tool_calls".into(), calls.collect());
    }
    if let Some(id) = &message.tool_call_id {
        others.insert("tool_call_id".into(), id.as_str().into());
    }
    if let Some(reasoning) = &message.reasoning {
        others.insert(reasoning.field.clone(), reasoning.text.as_str().into());
    }
    others.extend(message.opaque.clone());
    WireMessage { role: message.role, content: content(&message.content), others }
}

fn content(content: &MessageContent) -> WireContent<'_> {
    let part = |part: &ContentPart| match part {
        ContentPart::Text(text) => json!({"type": "text", "text": text}),
        ContentPart::Picture(picture) => {
            let url = format!("data:{};base64,{}", picture.media_type, picture.base64);
            json!({"type": "image_url", "image_url": {"url": url}})
        }
    };
    match content.only_text() {
        Some(text) => WireContent::Text(text),
        None => WireContent::Parts(content.parts().iter().map(part).collect()),
    }
}

fn with_opaque(mut wire: Value, opaque: &Opaque) -> Value {
    for (field, value) in opaque {
        wire[field] = value.clone();
    }
    wire
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_an_address_reaches_the_same_route() {
        let v1 = "/openai/v1/chat/completions";
        let dated = "/openai/deployments/my%2Fmodel/chat/completions?api-version=2024-10-21";
        for (path, version, route) in [
            ("", None, v1),
            ("/openai/", None, v1),
            ("/openai/v1/", None, v1),
            (v1, None, v1),
            ("/", Some("2024-10-21"), dated),
            ("/openai/deployments/my%2Fmodel", None, dated),
            (dated, None, dated),
        ] {
            let base_url: Url = format!("https://x.openai.azure.com{path}").parse().unwrap();
            let (api, api_version) = (Api::by_host(&base_url), version.map(str::to_owned));
            let (headers, timeout) = (Vec::new(), Default::default());
            let endpoint = Endpoint {
                base_url,
                api,
                api_version,
                api_key: None,
                headers,
                stream: true,
                timeout,
            };
            assert_eq!(
                &chat_url(&endpoint, "my/model")[url::Position::BeforePath..],
                route,
                "{path}"
            );
        }
    }
}
