//! A completion as server-sent events: progress as reasoning, then the answer. The answer comes
//! whole, since it is not known to be right until it has been checked.

use std::convert::Infallible;

use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::stream::{self, StreamExt};
use serde_json::{Value, json};

use super::completion::{CompletionFrame, Said};
use super::{ApiError, Source};
use crate::serve::caller::keep_alive;
use crate::serve::running::Update;

pub(super) fn respond(completion: CompletionFrame, source: Source, wants_usage: bool) -> Response {
    let opening = completion.chunk(&json!({"role": "assistant", "content": ""}), None);
    let later = stream::unfold(Some((completion, source)), move |open| async move {
        let (completion, source) = open?;
        let said = match source {
            Source::Ready(text) => Ok(Said::plain(text)),
            Source::Run(mut running) => match running.next_or_heartbeat().await {
                Update::Ended(ending) => completion.said_by(*ending),
                Update::Progress(line) => {
                    let chunk = completion.chunk(&json!({"reasoning_content": line + "\n"}), None);
                    return Some((vec![chunk], Some((completion, Source::Run(running)))));
                }
            },
        };
        Some((closing(&completion, said, wants_usage), None))
    });
    let chunks = stream::iter([opening]).chain(later.flat_map(stream::iter));
    let data = chunks.map(|chunk| chunk.to_string()).chain(stream::iter(["[DONE]".into()]));
    Sse::new(data.map(|data| Ok::<_, Infallible>(Event::default().data(data))))
        .keep_alive(keep_alive())
        .into_response()
}

fn closing(
    completion: &CompletionFrame,
    said: Result<Said, ApiError>,
    wants_usage: bool,
) -> Vec<Value> {
    let said = match said {
        Ok(said) => said,
        Err(error) => return vec![error.body()],
    };
    let mut last = completion.chunk(&json!({}), Some("stop"));
    last["runner"] = said.details.clone();
    let mut chunks = vec![completion.chunk(&json!({"content": said.text}), None), last];
    if wants_usage {
        let mut usage = completion.chunk_of(Vec::new());
        usage["usage"] = said.usage();
        chunks.push(usage);
    }
    chunks
}
