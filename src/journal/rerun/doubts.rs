//! A tool's recorded result may be out of date though its request is not. The user is told of the
//! cases that runner can see.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use super::places::are_side_by_side;
use crate::host::{
    Action, Effect, EffectId, Host, Job, LocalAction, Output, ToolOutput, enclosing_scopes,
};
use crate::model::Piece;
use crate::text::fingerprint;

const MAX_DOUBTS: usize = 10;

#[derive(Default)]
pub(super) struct Doubts {
    /// The latest call of this run that may have changed the outside, and its tool.
    last_act: RefCell<Option<(EffectId, String)>>,
    /// The tool of the latest such call in each item, and under "" outside any.
    acts_by_item: RefCell<HashMap<String, String>>,
    compared: RefCell<HashSet<String>>,
    /// By their root and path, the files whose latest write was reused.
    writes: RefCell<BTreeMap<(String, String), Write>>,
    found: RefCell<Vec<String>>,
}

struct Write {
    id: EffectId,
    tool: String,
    timeout: Duration,
    bytes: usize,
    fingerprint: String,
}

impl Doubts {
    pub fn note_act(&self, id: &EffectId, job: &Job) {
        self.last_act.replace(Some((id.clone(), job.tool.clone())));
        let item = id.0.rfind(']').map_or("", |end| &id.0[..=end]);
        self.acts_by_item.borrow_mut().insert(item.to_owned(), job.tool.clone());
        self.forget_write(job);
    }

    pub fn note_reuse(&self, id: &EffectId, job: &Job) {
        self.note_order(id, job);
        self.note_secrets(job);
        self.forget_write(job);
        if let Action::Local(LocalAction::WriteFile { root, path, content }) = &job.action {
            let write = Write {
                id: id.clone(),
                tool: job.tool.clone(),
                timeout: job.timeout,
                bytes: content.len(),
                fingerprint: fingerprint(&as_read(content)),
            };
            self.writes.borrow_mut().insert((root.clone(), path.clone()), write);
        }
    }

    fn forget_write(&self, job: &Job) {
        if let Action::Local(action) = &job.action
            && let Some((root, path)) = action.changed_file()
        {
            self.writes.borrow_mut().remove(&(root.clone(), path.clone()));
        }
    }

    /// A journal holds nothing of a secret's value, by which a change could be told.
    fn note_secrets(&self, job: &Job) {
        for piece in job.action.sealed_texts().into_iter().flat_map(|text| text.0) {
            if let Piece::Secret(name) = piece {
                self.add(format!(
                    "a tool that uses the secret {name} kept its recorded result; if that secret \
                     has changed, --fresh-tools runs the tool again"
                ));
            }
        }
    }

    fn note_order(&self, id: &EffectId, job: &Job) {
        let (last, by_item) = (self.last_act.borrow(), self.acts_by_item.borrow());
        let last = last.as_ref().filter(|(act, _)| !are_side_by_side(act, id));
        let around = || enclosing_scopes(&id.0).chain([""]).find_map(|item| by_item.get(item));
        if let Some(tool) = last.map(|(_, tool)| tool).or_else(around) {
            self.add(format!(
                "`{}` kept its recorded result, though `{tool}` has run before it and may have \
                 changed that; --fresh-tools runs it again",
                job.tool
            ));
        }
    }

    /// For a call that only reads this machine's files, and so can be made again to compare.
    pub async fn compare_file(&self, host: &dyn Host, id: &EffectId, job: &Job, then: &ToolOutput) {
        let Action::Local(action) = &job.action else { return };
        let subject = match action {
            LocalAction::Attach { path }
            | LocalAction::ReadFile { path, .. }
            | LocalAction::ReadLines { path, .. } => path.clone(),
            LocalAction::ListFiles { root, .. }
            | LocalAction::GrepFiles { root, .. }
            | LocalAction::Search { root, .. } => root.clone(),
            LocalAction::DescribeTables { tables, .. } | LocalAction::Query { tables, .. } => {
                tables.files.join(" or ")
            }
            LocalAction::WriteFile { .. } | LocalAction::EditFile { .. } => return,
        };
        if !self.compared.borrow_mut().insert(format!("{action:?}")) {
            return;
        }
        let read = Job {
            action: Action::Local(action.clone()),
            tool: job.tool.clone(),
            stops_run: false,
            item: None,
            ..*job
        };
        let Ok(now) = host.perform(id, &Effect::Tool(Box::new(read))).await else { return };
        let is_same = |now: &ToolOutput| {
            (&now.text, &now.data, &now.pictures) == (&then.text, &then.data, &then.pictures)
        };
        if !matches!(&now.output, Output::Tool(now) if is_same(now)) {
            self.add(format!(
                "{subject} has changed, and `{}` kept its recorded text; --fresh-tools reads it again",
                job.tool
            ));
        }
    }

    /// For the end of a run, since a file may be written more than once.
    pub async fn compare_writes(&self, host: &dyn Host) {
        for ((root, path), write) in self.writes.take() {
            let read = Job {
                action: Action::Local(LocalAction::ReadFile {
                    root,
                    path: path.clone(),
                    drops_markup: false,
                }),
                takes_pictures: false,
                tool: write.tool.clone(),
                timeout: write.timeout,
                max_output: write.bytes,
                stops_run: false,
                item: None,
            };
            let Ok(now) = host.perform(&write.id, &Effect::Tool(Box::new(read))).await else {
                return;
            };
            if !matches!(now.output, Output::Tool(now) if fingerprint(&now.text) == write.fingerprint)
            {
                self.add(format!(
                    "{path} no longer holds what `{}` wrote in the earlier run; --fresh-tools writes it again",
                    write.tool
                ));
            }
        }
    }

    pub fn take(&self) -> Vec<String> {
        self.found.take()
    }

    fn add(&self, doubt: String) {
        let mut found = self.found.borrow_mut();
        if found.len() < MAX_DOUBTS && !found.contains(&doubt) {
            found.push(doubt);
        }
    }
}

/// What `read_file` gives for a file that holds `content`.
fn as_read(content: &str) -> String {
    content.strip_prefix('\u{feff}').unwrap_or(content).replace("\r\n", "\n")
}
