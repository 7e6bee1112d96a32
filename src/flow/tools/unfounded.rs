//! The arguments that must rest on a source whatever the turn's `grounding`: a URL, which could
//! carry data away, and a memory, which is a source from then on.

use serde_json::Value;

use super::{Cause, Offered, ToolFailure};
use crate::flow::run::{Renderer, Sources};
use crate::host::{ClaimStatus, Stop};
use crate::text::cut_middle;
use crate::text::hosts::{bare, urls_in};
use crate::text::json::text_of;
use crate::text::terms::stems;
use crate::text::values::{self, Mention};
use crate::text::words::OF_A_NOTE;
use crate::workflow::{BuiltInTool, MemoryOperation};

pub(super) async fn refusal(
    renderer: &mut Renderer<'_, '_>,
    tool: &Offered<'_>,
    args: &Value,
) -> Result<Option<ToolFailure>, Stop> {
    let value;
    let cause = match tool.built_in() {
        Some(BuiltInTool::Fetch { hosts }) if tool.given().is_none() => {
            let url = text_of(&args["url"]);
            let bare = bare(&url);
            let is_listed = hosts.iter().any(|host| bare == host.source());
            if renderer.sources.have_address(&url)
                || (is_listed && renderer.sources.have_whole(bare))
            {
                return Ok(None);
            }
            value = cut_middle(&url, 200);
            Cause::UnknownAddress { value: &value }
        }
        Some(BuiltInTool::Memory { operation: MemoryOperation::Remember, .. }) => {
            let text = text_of(&args["text"]);
            let url = urls_in(&text).find(|url| !renderer.sources.have_address(url));
            let claims = values::unsupported(&text, |mention| is_founded(renderer, mention));
            let first = url.map(str::to_owned).or(claims.into_iter().next().map(|it| it.text));
            let first = first.or_else(|| is_a_guess(renderer.sources, &text).then_some(text));
            let Some(first) = first else { return Ok(None) };
            value = first;
            Cause::Unfounded { value: &value }
        }
        _ => return Ok(None),
    };
    ToolFailure::of(renderer, cause).await.map(Some)
}

/// Whether most of its words are the model's own. Asked a question, it may save a guess at the answer.
fn is_a_guess(sources: &Sources, text: &str) -> bool {
    let words = &stems(text) - &stems(OF_A_NOTE);
    sources.lacking(words.clone()).len() * 2 > words.len()
}

fn is_founded(Renderer { sources, findings, .. }: &Renderer<'_, '_>, mention: &Mention) -> bool {
    let mut computed = findings.claims.iter().filter(|it| it.status == ClaimStatus::Computed);
    sources.support(mention) || computed.any(|claim| claim.text == mention.text)
}
