//! A tool's recorded result may be out of date though its request is not. The user is told of the
//! cases that runner can see.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::places::are_side_by_side;
use crate::host::{Action, Effect, EffectId, Host, Job, Output, ToolOutput, enclosing_scopes};

const MAX_DOUBTS: usize = 10;

#[derive(Default)]
pub(super) struct Doubts {
    /// The latest call of this run that may have changed the outside, and its tool.
    last_act: RefCell<Option<(EffectId, String)>>,
    /// The tool of the latest such call in each item, and under "" outside any.
    acts_by_item: RefCell<HashMap<String, String>>,
    files_compared: RefCell<HashSet<(String, String)>>,
    found: RefCell<Vec<String>>,
}

impl Doubts {
    pub fn note_act(&self, id: &EffectId, job: &Job) {
        self.last_act.replace(Some((id.clone(), job.tool.clone())));
        let item = id.0.rfind(']').map_or("", |end| &id.0[..=end]);
        self.acts_by_item.borrow_mut().insert(item.to_owned(), job.tool.clone());
    }

    pub fn note_reuse(&self, id: &EffectId, job: &Job) {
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

    pub async fn compare_file(&self, host: &dyn Host, id: &EffectId, job: &Job, then: &ToolOutput) {
        let Action::ReadFile { root, path } = &job.action else { return };
        if !self.files_compared.borrow_mut().insert((root.clone(), path.clone())) {
            return;
        }
        let read = Job {
            action: Action::ReadFile { root: root.clone(), path: path.clone() },
            tool: job.tool.clone(),
            stops_run: false,
            item: None,
            ..*job
        };
        let Ok(now) = host.perform(id, &Effect::Tool(Box::new(read))).await else { return };
        if !matches!(now.output, Output::Tool(now) if now.text == then.text) {
            self.add(format!(
                "{path} has changed, and `{}` kept its recorded text; --fresh-tools reads it again",
                job.tool
            ));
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
