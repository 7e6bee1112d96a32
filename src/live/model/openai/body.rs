//! Reading the body of a chat response, streamed or whole.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::timeout;
use tokio_util::bytes::Bytes;

use super::ServerError;
use super::read_reply;
use super::stream::{Assembler, Delta};
use super::surrogates::SurrogateJoiner;
use crate::live::Vault;
use crate::live::http::cause;
use crate::text::{cut_middle, json};

const MAX_REPLY: usize = 16 << 20;
const MAX_CALLS: usize = 128;
const MAX_DEPTH: usize = 100;
pub(in crate::live::model) const FIRST_BYTE: Duration = Duration::from_secs(600);
const SILENCE: Duration = Duration::from_secs(300);

#[derive(Debug, thiserror::Error)]
pub(in crate::live::model) enum AttemptFailure {
    #[error("{0}")]
    NoServer(String),
    #[error("{0}")]
    NoFileHandles(String),
    /// Something answers at the address, and no request can be sent to it.
    #[error("{0}")]
    Misaddressed(String),
    /// The reply did not arrive whole, and may the next time.
    #[error("{0}")]
    Cut(String),
    #[error("{}", .error.message)]
    Refused { error: ServerError, retry_after: Option<Duration> },
    /// Sending it again would not help.
    #[error("{0}")]
    Fatal(String),
}

impl From<ServerError> for AttemptFailure {
    fn from(error: ServerError) -> Self {
        Self::Refused { error, retry_after: None }
    }
}

fn too_large() -> AttemptFailure {
    AttemptFailure::Fatal("the reply is over the limit of 16 MiB; set a lower `max_tokens`".into())
}

fn too_many_calls() -> AttemptFailure {
    AttemptFailure::Fatal("the reply is over the limit of 128 tool calls; try another model".into())
}

pub(in crate::live::model) fn silent(wait: Duration) -> AttemptFailure {
    AttemptFailure::Fatal(format!(
        "the server was silent for {} minutes; check that it still works",
        wait.as_secs() / 60
    ))
}

/// The body decides how it is read: servers answer a streaming request with plain JSON, and the
/// other way round.
pub(in crate::live::model) async fn read_body<E>(
    body: impl Stream<Item = Result<Bytes, E>>,
    vault: &Vault,
    on_delta: impl FnMut(Delta),
) -> Result<Value, AttemptFailure>
where
    E: std::error::Error + 'static,
{
    let body = pin!(body);
    let chunks = stream::try_unfold((body, FIRST_BYTE), async |(mut body, wait)| {
        let chunk = timeout(wait, body.next()).await.map_err(|_| silent(wait))?.transpose();
        let chunk = chunk.map_err(|error| {
            AttemptFailure::Cut(format!("the connection was cut: {}", cause(&error)))
        })?;
        Ok(chunk.map(|chunk| (chunk, (body, SILENCE))))
    });
    let mut chunks = pin!(chunks.fuse());
    let mut head = Vec::new();
    let is_stream = |head: &[u8]| {
        let start = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
        ["data:", "event:", "id:", "retry:", ":"]
            .iter()
            .any(|field| start.starts_with(field.as_bytes()))
    };
    while let Some(chunk) = chunks.try_next().await? {
        head.extend_from_slice(&chunk);
        if is_stream(&head) {
            return read_events(stream::iter([Ok(head.into())]).chain(chunks), vault, on_delta)
                .await;
        } else if head.len() > MAX_REPLY {
            return Err(too_large());
        }
    }
    read_whole(&encoding_rs::UTF_8.decode(&head).0, vault)
}

/// An error's text is shortened, so it is masked first: half a key would no longer be recognised.
fn error_inside(body: &Value, vault: &Vault) -> Option<ServerError> {
    ServerError::inside(body).and_then(|_| ServerError::inside(&vault.mask_json(body.clone())))
}

fn read_whole(text: &str, vault: &Vault) -> Result<Value, AttemptFailure> {
    let not_chat = || {
        let shown = cut_middle(vault.mask(text.to_owned()).trim(), 200);
        AttemptFailure::Fatal(format!(
            "the reply is not a chat completion: {shown}; check `base_url`, which usually ends in /v1"
        ))
    };
    match serde_json::from_str::<Value>(&json::without_half_characters(text)) {
        Ok(response) => match error_inside(&response, vault) {
            Some(error) => Err(error.into()),
            None if response.get("choices").or(response.get("message")).is_none() => {
                Err(not_chat())
            }
            None => checked(response, vault),
        },
        Err(error) if error.is_eof() || text.trim_start().starts_with('{') => {
            Err(AttemptFailure::Cut(format!("the reply is broken JSON: {error}")))
        }
        Err(_) => Err(not_chat()),
    }
}

async fn read_events(
    chunks: impl Stream<Item = Result<Bytes, AttemptFailure>>,
    vault: &Vault,
    mut on_delta: impl FnMut(Delta),
) -> Result<Value, AttemptFailure> {
    let since_event = Cell::new(0);
    let bounded = chunks.map(|chunk| {
        since_event.set(since_event.get() + chunk.as_ref().map_or(0, Bytes::len));
        if since_event.get() > MAX_REPLY { Err(too_large()) } else { chunk }
    });
    // A last event counts even if its blank line never comes.
    let mut events =
        pin!(SseByteStream::new(bounded.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]))));
    let (mut assembler, mut joiner) = (Assembler::default(), SurrogateJoiner::default());
    let ending = 'events: loop {
        let event = match events.next().await {
            Some(Ok(event)) => event,
            Some(Err(sse_stream::Error::Body(error))) => {
                break Err(error.downcast().map_or_else(
                    |error| AttemptFailure::Cut(error.to_string()),
                    |failure| *failure,
                ));
            }
            Some(Err(error)) => {
                break Err(AttemptFailure::Cut(format!("the stream is malformed: {error}")));
            }
            None => break Err(AttemptFailure::Cut("the stream ended before the reply did".into())),
        };
        since_event.set(0);
        let data = event.data.unwrap_or_default();
        if event.event.as_deref() == Some("error") {
            return Err(ServerError::new(200, &vault.mask(data)).into());
        }
        let data: String = data.split_inclusive('\n').map(|line| joiner.mend(line)).collect();
        let data = json::without_half_characters(&data);
        // Without blank lines between them, several chunks arrive as one event.
        let (data, is_done) =
            data.trim().strip_suffix("[DONE]").map_or((data.trim(), false), |data| (data, true));
        for chunk in serde_json::Deserializer::from_str(data).into_iter::<Value>() {
            let chunk = match chunk {
                Ok(chunk) => chunk,
                Err(_) if !data.starts_with('{') => break, // a keep-alive
                Err(error) => {
                    break 'events Err(AttemptFailure::Cut(format!(
                        "a chunk is broken JSON: {error}"
                    )));
                }
            };
            if let Some(error) = error_inside(&chunk, vault) {
                return Err(error.into());
            }
            on_delta(assembler.push(&chunk));
            if assembler.size() > MAX_REPLY {
                return Err(too_large());
            } else if assembler.call_count() > MAX_CALLS {
                return Err(too_many_calls());
            }
        }
        if is_done {
            break Ok(());
        }
    };
    match ending {
        Err(failure) if !assembler.has_finished() => Err(failure),
        _ => checked(assembler.into_response(), vault),
    }
}

fn checked(response: Value, vault: &Vault) -> Result<Value, AttemptFailure> {
    if json::depth(&response) > MAX_DEPTH {
        Err(AttemptFailure::Fatal("the reply is nested deeper than the limit of 100".into()))
    } else if ServerError::at_end(&response).is_some()
        && let Some(error) = ServerError::at_end(&vault.mask_json(response.clone()))
    {
        Err(error.into())
    } else if read_reply(&response, &[], false).calls.len() > MAX_CALLS {
        Err(too_many_calls())
    } else {
        Ok(response)
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::seeded())]

        #[test]
        fn a_stream_cut_into_any_chunks_gives_the_same_reply(
            pieces in prop::collection::vec("[a東😀\\\\\"]{1,4}", 1..6),
            sizes in prop::collection::vec(1..40usize, 1..9),
            newline in prop::sample::select(vec!["\n", "\r\n"]),
        ) {
            let event = |piece| {
                let call = json!({"index": 0, "function": {"name": "t", "arguments": piece}});
                format!("data: {}{newline}{newline}", json!({"choices": [{"delta": {"content": piece, "tool_calls": [call]}}]}))
            };
            let mut body = Bytes::from(pieces.iter().map(event).collect::<String>() + "data: [DONE]");
            let chunks = sizes.iter().cycle().map_while(|size| (!body.is_empty()).then(|| body.split_to(body.len().min(*size))));
            let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
            let response = runtime.block_on(read_body(stream::iter(chunks.map(Ok::<_, Infallible>)), &Vault::default(), drop)).unwrap();
            let message = &response["choices"][0]["message"];
            let whole = json!(pieces.concat());
            prop_assert_eq!([&message["content"], &message["tool_calls"][0]["function"]["arguments"]], [&whole; 2]);
        }
    }
}
