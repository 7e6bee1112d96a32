//! Asking a server how large a model's window really is. Each kind of server has its own route.

use std::time::Duration;

use serde_json::Value;

use super::openai;
use crate::host::{Served, Stop};
use crate::live::Vault;
use crate::live::http::{self, Clients};
use crate::model::Endpoint;
use crate::text::json;

const WAIT: Duration = Duration::from_secs(5);
const MAX_LIST: usize = 16 << 20;
/// LM Studio from 0.4, LM Studio before it, Ollama, vLLM and llama.cpp, and older llama.cpp.
const ROUTES: [&[&str]; 5] = [
    &["api", "v1", "models"],
    &["api", "v0", "models"],
    &["api", "ps"],
    &["v1", "models"],
    &["props"],
];
/// Where a list's entry states the loaded window. The model's maximum is never it.
const WINDOWS: [&str; 5] = [
    "/loaded_context_length",
    "/context_length",
    "/max_model_len",
    "/meta/n_ctx",
    "/config/context_length",
];

/// A server that does not say is no failure: the first call will tell if it is not there.
pub(in crate::live) async fn probe(
    endpoint: &Endpoint,
    model: &str,
    clients: &Clients,
    vault: &Vault,
) -> Result<Served, Stop> {
    if endpoint.is_hosted() {
        return Ok(Served::default());
    }
    let base = openai::base(endpoint);
    let (client, headers) = (clients.for_url(&base)?, openai::headers(endpoint, vault)?);
    for route in ROUTES {
        let url = http::with_path(&base, usize::from(base.path().ends_with("/v1")), route);
        let Ok(response) = client.get(url).headers(headers.clone()).timeout(WAIT).send().await
        else {
            break;
        };
        let body = http::body_within(response, MAX_LIST).await.ok().flatten().unwrap_or_default();
        if let Some(served) = serde_json::from_slice(&body).ok().and_then(|body| read(&body, model))
        {
            return Ok(served);
        }
    }
    Ok(Served::default())
}

fn read(body: &Value, model: &str) -> Option<Served> {
    let entries = ["data", "models"].into_iter().filter_map(|key| body[key].as_array()).flatten();
    let entries: Vec<&Value> =
        entries.filter(|entry| !json::text_of(&entry["type"]).starts_with("embed")).collect();
    let is_model = |name: &String| {
        [name, name.trim_end_matches(":latest")].iter().any(|n| n.eq_ignore_ascii_case(model))
    };
    let named = entries.iter().copied().find(|entry| names(entry).iter().any(is_model));
    let is_lm_studio =
        entries.iter().any(|entry| entry.get("loaded_instances").or(entry.get("state")).is_some());

    // With one model loaded, LM Studio and llama.cpp answer from it whatever the name.
    let loaded: Vec<u64> = entries.iter().filter_map(|entry| window(entry)).collect();
    let serves_any_name = is_lm_studio || entries.iter().any(|entry| entry["meta"].is_object());
    let window = match named {
        Some(entry) => instances(entry)
            .find(|instance| names(instance).iter().any(is_model))
            .and_then(window)
            .or(window(entry)),
        None if serves_any_name && loaded.len() == 1 => Some(loaded[0]),
        None => {
            json::count(&body["default_generation_settings"]["n_ctx"]).filter(|window| *window > 0)
        }
    };
    let others = if is_lm_studio && named.is_none() { entries.as_slice() } else { &[] };
    let listed = others.iter().filter_map(|entry| names(entry).into_iter().next());
    (is_lm_studio || window.is_some()).then(|| Served {
        window,
        aliases: named.map(names).unwrap_or_default(),
        instead: listed.take(20).collect(),
        unloaded: named.is_some() && window.is_none(),
    })
}

fn instances(entry: &Value) -> impl Iterator<Item = &Value> {
    entry["loaded_instances"].as_array().into_iter().flatten()
}

fn names(entry: &Value) -> Vec<String> {
    let own = ["key", "id", "name", "model"].map(|key| &entry[key]);
    let variants = entry["variants"].as_array().into_iter().flatten();
    let all =
        own.into_iter().chain(instances(entry).map(|instance| &instance["id"])).chain(variants);
    let mut names: Vec<String> = all.filter_map(Value::as_str).map(str::to_owned).collect();
    names.dedup();
    names
}

fn window(entry: &Value) -> Option<u64> {
    let own = WINDOWS
        .iter()
        .find_map(|path| json::count(entry.pointer(path)?).filter(|window| *window > 0));
    own.or_else(|| instances(entry).filter_map(window).min())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_loaded_window_is_read_from_every_server() {
        let instance = json!({"id": "m", "config": {"context_length": 4096}});
        for body in [
            json!({"models": [{"key": "M", "max_context_length": 9, "loaded_instances": [instance]}]}),
            json!({"data": [{"id": "m", "state": "loaded", "loaded_context_length": 4096}]}),
            json!({"models": [{"name": "x", "context_length": 9}, {"name": "m:latest", "context_length": 4096}]}),
            json!({"data": [{"id": "a.gguf", "meta": {"n_ctx": 4096, "n_ctx_train": 9}}]}),
            json!({"data": [{"id": "m", "max_model_len": 4096}]}),
            json!({"default_generation_settings": {"n_ctx": 4096}}),
        ] {
            assert_eq!(read(&body, "m").unwrap().window, Some(4096), "{body}");
        }
        assert_eq!(read(&json!({"models": [{"name": "other", "context_length": 9}]}), "m"), None);
        let unloaded =
            json!({"models": [{"key": "m", "max_context_length": 9, "loaded_instances": []}]});
        assert_eq!(
            read(&unloaded, "m").map(|served| (served.window, served.unloaded)),
            Some((None, true))
        );
    }
}
