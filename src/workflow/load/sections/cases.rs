//! The file that `eval --cases` reads. A case's task, inputs and replies are data.

use crate::text::json::text_of;
use crate::workflow::Case;
use crate::workflow::cases::SUMMARY;
use crate::workflow::load::cursor::NodeCursor;
use crate::workflow::load::keys::{CaseKeys, Keys};
use crate::workflow::load::templates::condition;

pub(in crate::workflow::load) fn read(root: NodeCursor<'_>) -> Option<Vec<Case>> {
    if root.node.items().is_empty() {
        let help = "write one such as `- {name: first, task: Say hello.}`";
        return root.refuse("expected a list of cases", help);
    }
    let sees = [&SUMMARY[..], &["inputs", "steps"]].concat();
    let mut names = Vec::new();
    Some(root.list(|at| {
        let keys = CaseKeys::read(at)?;
        let name = keys.name.read(verbatim).unwrap_or_else(|| format!("case {}", names.len() + 1));
        if names.contains(&name) {
            at.report(format!("another case is already named `{name}`"), "rename one of them");
        }
        names.push(name.clone());
        Some(Case {
            name,
            task: keys.task.read(verbatim),
            inputs: keys.inputs.entries(|_, at| Some(at.node.to_json())).into_iter().collect(),
            texts: Vec::new(),
            replies: keys.replies.list(verbatim),
            expect: keys.expect.list(|at| condition(at, &sees)),
        })
    }))
}

fn verbatim(at: NodeCursor<'_>) -> Option<String> {
    Some(at.node.unusual_spelling().map_or_else(|| text_of(&at.node.to_json()), str::to_owned))
}
