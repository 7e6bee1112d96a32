//! Leads: values that have come up, and that a tool could take. A small model stops a chain of
//! look-ups short, so code finds where it could go on, and the model picks from a menu.

mod naming;
mod slot;
mod values;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use crate::flow::tools::{Offered, OwnedTool, ToolUse};
use crate::text::questions::asks_for_a_count;
use crate::text::terms::stems;
use naming::required;
pub(super) use naming::{gives_argument, is_key};
use slot::Slot;
use values::Candidate;
pub(super) use values::has_id_like;

/// What one parameter of one tool could be given.
#[derive(Clone, Debug, Serialize)]
pub(in crate::flow) struct Lead {
    /// Its name in the workflow.
    pub tool: String,
    pub parameter: String,
    pub values: Vec<LeadValue>,
    #[serde(skip)]
    pub fit: Fit,
    /// The model has chosen another way on from the same result.
    #[serde(skip)]
    is_passed_over: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(in crate::flow) struct LeadValue {
    pub value: Value,
    /// What sets its record apart from the others, such as "latest date".
    pub marks: Vec<String>,
}

/// Why a value is taken to suit a parameter, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::flow) enum Fit {
    /// It is an id or a name, and nothing more is known.
    Possible,
    /// The descriptions or the task suggest it.
    Likely,
    /// Its field is named like the tool or the parameter, or it has the form of the tool's ids.
    Named,
}

impl Lead {
    /// Whether the model must have been offered it before its answer is accepted.
    pub fn is_open(&self) -> bool {
        self.fit >= Fit::Likely && !self.is_passed_over
    }

    /// The arguments with which runner may make the call itself.
    pub fn sure_arguments(&self, tool: &Offered<'_>) -> Option<serde_json::Map<String, Value>> {
        let [LeadValue { value, .. }] = &self.values[..] else { return None };
        let is_url =
            value.as_str().is_some_and(|text| text.contains("://") || text.starts_with("www."));
        let is_sure = self.is_open()
            && self.fit == Fit::Named
            && tool.only_reads()
            && !tool.needs_approval()
            && !is_url
            && required(&tool.spec).all(|name| name == self.parameter);
        is_sure.then(|| [(self.parameter.clone(), value.clone())].into_iter().collect())
    }
}

/// The leads from the task and these calls, the best first.
pub(in crate::flow) fn find(task: &str, tools: &[OwnedTool<'_>], uses: &[ToolUse]) -> Vec<Lead> {
    let takers = tools.iter().map(|owned| &owned.tool).filter(|tool| tool.takes_leads());
    let slots: Vec<_> = takers.flat_map(|tool| Slot::all_of(tool, uses)).collect();
    if slots.is_empty() || uses.is_empty() {
        return Vec::new();
    }
    let candidates = values::candidates(task, uses);
    // A word of the task that a tool has answered to is no reason to try another.
    let answered = uses.iter().filter(|used| used.result.is_ok()).map(|used| used.tool.as_str());
    let asked = &stems(task) - &stems(&answered.collect::<Vec<_>>().join(" "));
    // With only failures so far, the model may have taken the task's id to the wrong tool.
    let is_astray = !uses.iter().any(ToolUse::has_result);
    let mut by_slot = IndexMap::<usize, Vec<(Fit, &Candidate)>>::new();
    for candidate in &candidates {
        let giver = candidate.from.and_then(|position| {
            tools
                .iter()
                .find(|owned| owned.tool.key == uses[position].tool)
                .map(|owned| &owned.tool.spec)
        });
        let fits: Vec<_> =
            slots.iter().map(|slot| slot.fit(candidate, giver, &asked, uses)).collect();
        // A value that is plainly for one tool is not tried on the others.
        let is_spoken_for = fits.contains(&Some(Fit::Named))
            || slots.iter().any(|slot| slot.is_named_by(candidate));
        for (slot, fit) in fits.into_iter().enumerate() {
            let fit = match is_astray {
                true => fit.filter(|_| slots[slot].is_named_by(candidate)).and(Some(Fit::Named)),
                false => fit.filter(|fit| *fit == Fit::Named || !is_spoken_for),
            };
            if let Some(fit) = fit {
                by_slot.entry(slot).or_default().push((fit, candidate));
            }
        }
    }
    let lead = |(slot, found): (usize, Vec<(Fit, &Candidate)>)| {
        slots[slot].lead(&found, &candidates, uses)
    };
    let mut leads: Vec<_> = by_slot.into_iter().filter_map(lead).collect();
    if asks_for_a_count(task) {
        // Records are counted as they are listed. Looking into one of many would only distract.
        leads.retain(|lead| lead.values.len() == 1);
    }
    leads.sort_by_key(|lead| std::cmp::Reverse((lead.is_open(), lead.fit)));
    leads
}

/// Whether the task has an id under a word that one of the tools is named for, as "order A-17" is.
pub(super) fn names_a_thing_to_look_up(task: &str, tools: &[OwnedTool<'_>]) -> bool {
    let slots: Vec<_> = tools.iter().flat_map(|owned| Slot::all_of(&owned.tool, &[])).collect();
    let candidates = values::candidates(task, &[]);
    let mut ids = candidates.iter().filter(|candidate| candidate.is_id);
    ids.any(|id| slots.iter().any(|slot| slot.is_named_by(id)))
}
