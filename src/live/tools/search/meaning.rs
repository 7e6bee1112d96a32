//! A search with an embedder. The passages that lack vectors get them first, in one go, since loading
//! an embedder may unload the chat model.

use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::ranking::Query;
use super::vectors::Vector;
use super::{Current, failed};
use crate::host::{Stop, ToolOutput};
use crate::live::model::{EmbeddingCaller, TextRole};
use crate::live::tools::files::Root;
use crate::text::chunks::chunks;

/// In bytes. That is about a sentence, which says one thing.
const PIECE: usize = 200;
/// Well within any embedder's window.
const LONGEST_QUERY: usize = 800;
const PASSAGES_PER_REQUEST: usize = 8;
const SAMPLE: &str = "A sentence by which to know this model again.";

pub(in crate::live::tools) enum Failure {
    Tool(String),
    Embedder(Stop),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self::Tool(failed(error))
    }
}

/// `progress` is told how many passages are embedded, and how many are to be.
pub(in crate::live::tools) async fn search(
    root: Root,
    (text, top): (&str, usize),
    embedder: &EmbeddingCaller<'_>,
    progress: impl Fn(usize, usize),
) -> Result<ToolOutput, Failure> {
    let mut query = Query::of(text).map_err(Failure::Tool)?;
    let cancel = CancellationToken::new();
    let _on_leaving = cancel.clone().drop_guard();
    let refreshed = spawn_blocking(move || Current::consult(&root, &cancel, Ok)).await;
    let current = refreshed.map_err(|error| error.to_string()).flatten().map_err(Failure::Tool)?;
    let index = &current.index;

    let embed = async |texts: &[&str], role, length| {
        let vectors = embedder.embed(texts, role, length).await.map_err(Failure::Embedder)?;
        Ok::<Vec<_>, Failure>(vectors.iter().map(|numbers| Vector::of(numbers)).collect())
    };
    let asked =
        embed(&[&text[..text.floor_char_boundary(LONGEST_QUERY)], SAMPLE], TextRole::Query, None)
            .await?;
    index.use_embedder(embedder.name(), &asked[1])?;
    let missing = index.unembedded()?;
    for (batch, some) in missing.chunks(PASSAGES_PER_REQUEST).enumerate() {
        progress(batch * PASSAGES_PER_REQUEST, missing.len());
        let passages: Vec<_> =
            some.iter().map(|(_, id)| index.passage(*id)).collect::<Result<_, _>>()?;
        let pieces: Vec<_> = passages.iter().map(|it| chunks(&it.text, PIECE, str::len)).collect();
        let vectors = embed(&pieces.concat(), TextRole::Passage, Some(asked[0].length())).await?;
        let mut rest = &vectors[..];
        let own = |((digest, _), pieces): (&(i64, _), &Vec<_>)| {
            Some((*digest, rest.split_off(..pieces.len())?))
        };
        index.keep_vectors(&some.iter().zip(&pieces).filter_map(own).collect::<Vec<_>>())?;
    }
    query.likeness = index.likeness_to(&asked[0])?;
    Ok(current.best(&query, top)?)
}
