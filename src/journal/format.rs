//! The lines of a journal. Whatever a release has stored must keep opening: change these types
//! only by adding fields with defaults, or raise `FORMAT` and migrate.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use super::stamps::Stamps;
use crate::host::{Done, Effect, EffectId, Event, Outcome, Output, Stop, ToolError, ToolErrorKind};
use crate::model::EarlierMessage;

pub(super) const FORMAT: u64 = 1;
/// Names the rules by which this release sends and decides. A run goes on only under its own.
const BEHAVIOUR: u32 = 3;

/// The first line: all that a run depends on, apart from the workflow's own files and secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: u64,
    pub runner: String,
    /// The rules that the run followed. The first release wrote none.
    #[serde(default = "first_behaviour")]
    pub behaviour: u32,
    /// Tells this run from every other, wherever its journal is put. `undo` finds its copies by it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub workflow: String,
    /// The folder that the run worked in, from the workflow's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The tasks are the messages of a chat.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub chat: bool,
    /// The requests were rewritten, so no model gave these responses to them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun_of: Option<Origin>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served: Option<ServedTask>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filing: Option<Filing>,
    /// The digest of a served caller's context, which has memories of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_context: Option<String>,
    pub task: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<EarlierMessage>,
    /// What a chat has brought along from its earlier journal.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub state: Map<String, Value>,
    /// The pictures that the command line named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<String>,
    pub inputs: Map<String, Value>,
    /// The file that each of those was read from, if any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub input_files: BTreeMap<String, String>,
    pub overrides: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// Those of them that say which server and model to use.
    pub server_variables: BTreeSet<String>,
    /// The names of the secrets that were set.
    pub secrets: BTreeSet<String>,
    /// The SHA-256 of each file that the workflow named.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub digests: BTreeSet<String>,
}

impl Header {
    pub fn has_earlier_rules(&self) -> bool {
        self.behaviour < BEHAVIOUR
    }

    /// Objects if a later release wrote it.
    pub fn check_rules_are_known(&self) -> Result<(), Stop> {
        if self.behaviour <= BEHAVIOUR {
            return Ok(());
        }
        Err(Stop::Invalid(format!(
            "this journal has behaviour {}, and this runner knows up to {BEHAVIOUR}; upgrade runner",
            self.behaviour
        )))
    }
}

/// The ids by which an A2A caller knows this run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ServedTask {
    pub task_id: String,
    pub context_id: String,
    pub message_id: String,
}

/// What the copies of a server find a run by, in a store that they share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Filing {
    pub team: String,
    /// The digest of an A2A task's context, or of a chat client's request.
    pub topic: String,
}

/// The journal that a rerun takes results from. It is needed only until the rerun has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub journal: String,
    pub sha256: String,
    pub fresh: Fresh,
}

/// What a rerun does again though it has not changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Fresh {
    /// Everything from this step or call on.
    pub from: Option<String>,
    pub tools: bool,
}

/// What the runs before a rerun may have changed outside, and the rerun's own calls do not show.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Unmatched {
    pub acts: Vec<String>,
    /// One of their journals was gone, so there may be more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_gaps: bool,
}

fn first_behaviour() -> u32 {
    1
}

impl Default for Header {
    fn default() -> Self {
        Self {
            format: FORMAT,
            runner: env!("CARGO_PKG_VERSION").to_owned(),
            behaviour: BEHAVIOUR,
            id: String::new(),
            workflow: String::new(),
            folder: None,
            digests: BTreeSet::new(),
            served: None,
            filing: None,
            memory_context: None,
            task: None,
            history: Vec::new(),
            state: Map::new(),
            attached: Vec::new(),
            chat: false,
            accepted: false,
            rerun_of: None,
            server_variables: BTreeSet::new(),
            inputs: Map::new(),
            input_files: BTreeMap::new(),
            overrides: Vec::new(),
            variables: BTreeMap::new(),
            secrets: BTreeSet::new(),
        }
    }
}

/// Requests and results stay unparsed until they are needed, which keeps a long journal small in
/// memory.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    /// A message, a tool list or a schema. Requests refer to it by its number.
    Part {
        number: usize,
        value: Box<RawValue>,
    },
    /// The bytes that go with a digest, before the first result that has it.
    Picture {
        sha256: String,
        base64: String,
    },
    /// A call that may change the outside is about to be made.
    Started {
        id: EffectId,
    },
    Effect(EffectRecord),
    /// The run goes on from here, with these further `--set` arguments.
    Resumed {
        overrides: Vec<String>,
    },
    Event {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        scope: String,
        #[serde(flatten)]
        event: Event,
    },
    /// How a command or a write left the files that it names.
    Files(Stamps),
    Unmatched(Unmatched),
    Outcome(Box<Outcome>),
}

/// `line` as a journal holds it.
pub(super) fn encoded(line: &impl Serialize) -> Result<Vec<u8>, Stop> {
    let mut bytes = serde_json::to_vec(line).map_err(|error| cannot_encode(&error))?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub(super) fn raw(value: &impl Serialize) -> Result<Box<RawValue>, Stop> {
    to_raw_value(value).map_err(|error| cannot_encode(&error))
}

fn cannot_encode(error: &serde_json::Error) -> Stop {
    Stop::Local(format!("cannot encode a journal line: {error}"))
}

impl Line {
    /// Whether `error` only says that `line` is of a kind, or an event, that a later release added.
    pub fn is_unknown(line: &str, error: &serde_json::Error) -> bool {
        let fields: Map<String, Value> = serde_json::from_str(line).unwrap_or_default();
        let error = error.to_string();
        let Some(variant) = error.strip_prefix("unknown variant `") else { return false };
        let is_new = |kind: &String| kind == "event" || variant.starts_with(&format!("{kind}`"));
        fields.len() == 1 && fields.keys().all(is_new)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct EffectRecord {
    pub id: EffectId,
    pub request: Box<RawValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Box<RawValue>>,
    /// A model's response as it was read. The first release did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<Box<RawValue>>,
    /// In place of a result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stop: Option<Stop>,
    /// For a tool's call that failed or was stopped. Releases before 0.3 did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorRecord>,
    /// When it began, from the start of the run, and how long it took.
    pub at_ms: u64,
    pub ms: u64,
}

/// What code needs to know of a call that gave no result. Its words are in the result or the stop.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ErrorRecord {
    #[serde(flatten)]
    pub kind: ToolErrorKind,
    pub may_have_acted: bool,
}

impl ErrorRecord {
    pub fn of(effect: &Effect, result: &Result<Done, Stop>) -> Option<Self> {
        let (kind, may_have_acted) = match (effect, result) {
            (_, Ok(Done { output: Output::ToolFailed(error), .. })) => {
                (error.kind, error.may_have_acted)
            }
            (Effect::Tool(_), Err(stop)) => (ToolErrorKind::Unknown, stop.leaves_doubt()),
            _ => return None,
        };
        Some(Self { kind, may_have_acted })
    }
}

impl EffectRecord {
    /// Whether the call was stopped, and may have taken effect all the same.
    pub fn leaves_doubt(&self) -> bool {
        self.stop.is_some() && self.may_have_acted()
    }

    /// Models and tools store a failure's words alike, so the request tells whose they are.
    pub fn failure(&self, message: String) -> Output {
        let request: Value = serde_json::from_str(self.request.get()).unwrap_or_default();
        if request["kind"] != "tool" {
            return Output::Failed(message);
        }
        let kind = self.error.map(|error| error.kind).unwrap_or_default();
        Output::ToolFailed(ToolError { kind, may_have_acted: self.may_have_acted(), message })
    }

    fn may_have_acted(&self) -> bool {
        self.error.is_none_or(|error| error.may_have_acted)
    }
}
