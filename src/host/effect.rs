//! What a flow can ask of the world, and what it gets back.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    BatchItem, Connection, Job, Purpose, RemoteEnding, RemoteReply, ToolError, ToolOutput,
};
use crate::model::{Endpoint, Feature, Reply, Request, ToolSpec};

/// Who asked, for what, and which time: `review/WeatherAgent/chat#2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct EffectId(pub String);

/// `scope` and the scopes that it lies in, outermost first.
pub(crate) fn enclosing_scopes(scope: &str) -> impl Iterator<Item = &str> {
    scope.match_indices(['/', '[']).map(|(at, _)| &scope[..at]).chain([scope])
}

impl fmt::Display for EffectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What is serialized is what a journal stores and a replay compares; the rest is wire detail.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Effect {
    Chat(Box<Chat>),
    /// Asks a server how large a model's window is.
    Probe {
        #[serde(skip)]
        endpoint: Box<Endpoint>,
        model: String,
    },
    Question(Question),
    Tool(Box<Job>),
    /// Asks an MCP server for its tools.
    ToolList(Connection),
    Moment,
}

impl Effect {
    pub fn item(&self) -> Option<&dyn BatchItem> {
        match self {
            Self::Chat(chat) => chat.item.as_deref(),
            Self::Tool(job) => job.item.as_deref(),
            Self::Probe { .. } | Self::Question(_) | Self::ToolList(_) | Self::Moment => None,
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Chat {
    #[serde(flatten)]
    pub request: Request,
    #[serde(skip)]
    pub endpoint: Endpoint,
    #[serde(skip)]
    pub agent: String,
    #[serde(skip)]
    pub purpose: Purpose,
    /// What the run's time budget allows this call.
    #[serde(skip)]
    pub deadline: Option<Duration>,
    /// The refusals that the flow can still react to. Any other is a `Stop`, so that a resumed
    /// run tries the call again instead of replaying the failure.
    #[serde(skip)]
    pub can_drop: Vec<Feature>,
    #[serde(skip)]
    pub can_shrink: bool,
    /// The run goes on without this call if the server objects to what it says.
    #[serde(skip)]
    pub may_fail: bool,
    /// Another model can take over, so any failure of the server is `Output::Failed`.
    #[serde(skip)]
    pub has_fallback: bool,
    #[serde(skip)]
    pub item: Option<Rc<dyn BatchItem>>,
    /// The flow's idea of the prompt's tokens and the window, for an overflow that states neither.
    #[serde(skip)]
    pub sizes: (u64, Option<u64>),
}

impl Chat {
    /// Who speaks and why, for the person watching.
    pub fn label(&self) -> String {
        format!("{} · {}", self.agent, self.purpose.words())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub(crate) enum Question {
    /// An empty answer approves; any other is feedback.
    Plan { text: String },
    /// Whether a tool may run. Only a yes approves.
    Approval { text: String },
    /// From an `ask` tool. `--yes` never answers it.
    Ask { text: String },
    /// The next message of a chat.
    Message,
}

impl Question {
    pub fn is_for_approval(&self) -> bool {
        matches!(self, Self::Plan { .. } | Self::Approval { .. })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Plan { text } | Self::Approval { text } | Self::Ask { text } => text,
            Self::Message => "",
        }
    }
}

pub(crate) fn approves(answer: &str) -> bool {
    matches!(&*crate::text::names::fold(answer), "y" | "yes")
}

#[derive(Clone, Debug)]
pub(crate) struct Done {
    pub output: Output,
    pub took: Duration,
}

impl Done {
    pub fn ms(&self) -> u64 {
        u64::try_from(self.took.as_millis()).unwrap_or(u64::MAX)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Output {
    #[serde(rename = "response")]
    Reply(Box<Completion>),
    Overflow {
        message: String,
        window: Option<u64>,
        prompt: Option<u64>,
        /// The prompt is not at fault, and would pass with this `max_tokens`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cap: Option<u64>,
    },
    Unsupported {
        message: String,
        feature: Feature,
    },
    OutOfTime,
    Served(Served),
    Answer(PersonAnswer),
    /// The person has ended the chat.
    Goodbye,
    /// The person has cancelled the reply that this effect was for.
    Cancelled,
    Tool(ToolOutput),
    Tools(Vec<ToolSpec>),
    Remote(RemoteReply),
    /// A server objected to what one request said.
    Failed(String),
    /// A journal stores this as `Failed`, with the rest of the error beside it.
    #[serde(rename = "failed", serialize_with = "ToolError::words", skip_deserializing)]
    ToolFailed(ToolError),
    Moment(Moment),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Completion {
    /// A journal stores this beside the result, which has always been the raw response alone.
    #[serde(skip)]
    pub reply: Reply,
    /// The server's response with all its fields, assembled if it was streamed.
    pub raw: Value,
}

impl Output {
    /// The kind of failure that this is, if it is one, and its words.
    pub fn failure(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::Overflow { message, .. } => Some(("overflow", message)),
            Self::Unsupported { message, .. } => Some(("unsupported", message)),
            Self::OutOfTime => Some(("timeout", "the run's time was used up")),
            Self::Cancelled => Some(("cancelled", "the reply was cancelled")),
            Self::Failed(why)
            | Self::ToolFailed(ToolError { message: why, .. })
            | Self::Remote(RemoteReply { ending: RemoteEnding::Failed(why), .. }) => {
                Some(("failed", why))
            }
            _ => None,
        }
    }
}

/// What a server says about the model that was named.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Served {
    /// Unknown until the model is loaded, and on servers that do not tell.
    pub window: Option<u64>,
    /// Other names under which this model may answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The models that the server lists, if the named one is not among them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instead: Vec<String>,
    /// The server has this model, and must load it first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unloaded: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PersonAnswer {
    pub text: String,
    /// Given by `--yes`, not by a person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub automatic: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Moment {
    /// RFC 9557: the offset, then the zone's name.
    pub time: String,
    pub seed: u32,
}

/// An effect as a journal holds it.
pub(crate) struct Exchange {
    pub id: EffectId,
    pub request: Value,
    pub result: Result<Output, super::Stop>,
    /// When it began, from the start of the run, and how long it took.
    pub at_ms: u64,
    pub ms: u64,
}
