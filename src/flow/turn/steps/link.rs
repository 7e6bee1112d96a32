//! Having the model pick the link to follow, when a page lacks the answer. Offered `fetch` itself, a
//! small model gives up, or fetches the same page again.

use serde_json::{Map, Value, json};

use super::question::{Question, closed_object};
use crate::flow::Halt;
use crate::flow::run::Run;
use crate::flow::turn::state::Turn;
use crate::host::Purpose;
use crate::model::Call;
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::text::links::{Link, links_within_site};
use crate::text::terms::{shared, stems};
use crate::workflow::{BuiltInTool, Prompt};

const MOST_LINKS: usize = 12;
const NO_LINK: &str = "none";

/// `None` unless the last call fetched a page, and the model picks one of the site's other pages.
pub(super) async fn pick<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
) -> Result<Option<Call>, Halt> {
    let Some((tool, links)) = unread_links(turn) else { return Ok(None) };
    let labels: Vec<_> = links.iter().map(|link| link.label.as_str()).collect();
    let choices = [&labels[..], &[NO_LINK]].concat();
    let question = Question {
        purpose: Purpose::Link,
        entries: Vec::new(),
        prompt: Prompt::Link,
        names: TemplateContext::of("links", &labels)
            .with("request", cut_middle(turn.request_text(), 600)),
        schema: closed_object(json!({"page": {"enum": choices}})),
    };
    let read = |reply: &Value| links.iter().find(|link| reply["page"] == *link.label);
    let link = question.ask(run, turn, read).await?;
    Ok(link.map(|link| Call::new(&tool, Map::from_iter([("url".into(), json!(link.url))]))))
}

/// The tool's name for the model, and the links that share the most words with the task.
fn unread_links(turn: &Turn<'_, '_>) -> Option<(String, Vec<Link>)> {
    let last = turn.uses.last()?;
    let tool = &turn.tools.iter().find(|owned| owned.tool.key == last.tool)?.tool;
    if !matches!(tool.built_in(), Some(BuiltInTool::Fetch { .. })) {
        return None;
    }
    let fetches = || turn.uses.iter().filter(|used| used.tool == tool.key);
    let mut links: Vec<Link> = Vec::new();
    for page in fetches().rev().filter(|used| used.has_result()) {
        for link in links_within_site(&page.text(), &text_of(&page.args["url"])) {
            let is_read = fetches().any(|used| link.leads_to(&text_of(&used.args["url"])));
            if !is_read && links.iter().all(|it| it.url != link.url && it.label != link.label) {
                links.push(link);
            }
        }
    }
    let asked = stems(turn.request_text());
    links.sort_by_cached_key(|link| std::cmp::Reverse(shared(&asked, &stems(&link.label))));
    links.truncate(MOST_LINKS);
    (!links.is_empty()).then(|| (tool.spec.name.clone(), links))
}
