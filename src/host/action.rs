//! A tool call that touches the outside, or a remote agent's turn.
//! It displays as exactly what will happen.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{BatchItem, Fetch, FileView, LocalAction, Output, Script, Stop, ToolError};
use crate::model::{Picture, Sealed, SealedJson};

#[derive(Debug, Serialize)]
pub(crate) struct Job {
    #[serde(flatten)]
    pub action: Action,
    /// Its tool says that it changes nothing, which its action does not show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// A picture is given as one, and not only named.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_pictures: bool,
    #[serde(skip)]
    pub tool: String,
    #[serde(skip)]
    pub timeout: Duration,
    /// In bytes; longer output keeps its head and tail.
    #[serde(skip)]
    pub max_output: usize,
    /// A failure is a `Stop`, so that a resumed run tries again.
    #[serde(skip)]
    pub stops_run: bool,
    /// The item of a batch that fails if this does.
    #[serde(skip)]
    pub item: Option<Rc<dyn BatchItem>>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Action {
    Command {
        #[serde(flatten)]
        process: Process,
        stdin: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        encoding: Option<String>,
        ok_exit_codes: Vec<i32>,
        /// Its exit code and stderr are wanted too.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        gives_details: bool,
    },
    Http {
        method: String,
        url: Sealed,
        query: Vec<(String, Sealed)>,
        headers: Vec<(String, Sealed)>,
        json: Option<SealedJson>,
    },
    Mcp {
        #[serde(flatten)]
        connection: Connection,
        tool: String,
        arguments: Value,
    },
    A2a(RemoteCall),
    Shell(Script),
    Fetch(Fetch),
    #[serde(untagged)]
    Local(LocalAction),
}

/// A message to a remote agent. As with a model, its address is not recorded.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct RemoteCall {
    pub agent: String,
    pub text: String,
    /// The conversation that it continues.
    pub context_id: Option<String>,
    /// The task whose question it answers.
    pub task_id: Option<String>,
    #[serde(skip)]
    pub url: Url,
    #[serde(skip)]
    pub headers: Vec<(String, Sealed)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RemoteReply {
    /// Text, data, or null. A task that failed may still have one.
    pub answer: Value,
    pub context_id: Option<String>,
    pub ending: RemoteEnding,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RemoteEnding {
    Completed,
    Asks { task_id: String, question: String },
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Process {
    pub argv: Vec<String>,
    pub cwd: Option<String>,
    pub env: Vec<(String, Sealed)>,
}

/// How to reach an MCP server. Like a model's address, that is not recorded.
#[derive(Debug, Serialize)]
pub(crate) struct Connection {
    pub server: String,
    #[serde(skip)]
    pub transport: Transport,
    #[serde(skip)]
    pub start_timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Transport {
    Stdio(Process),
    Http { url: Sealed, headers: Vec<(String, Sealed)> },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ToolOutput {
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_cut: bool,
    /// An HTTP response's status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// A result that is not text, or a command's details.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
    /// Warnings for the person, such as of a file that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why the result is probably not what was meant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<Box<FileView>>,
}

impl Job {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

    /// A reading that runner does for itself.
    pub fn aside(tool: String, action: LocalAction, max_output: usize) -> Self {
        Self {
            action: Action::Local(action),
            read_only: false,
            takes_pictures: false,
            tool,
            timeout: Self::DEFAULT_TIMEOUT,
            max_output,
            stops_run: false,
            item: None,
        }
    }

    /// Whether doing it twice may differ from doing it once.
    pub fn may_act(&self) -> bool {
        !self.read_only && !self.action.is_safe_to_repeat()
    }

    pub fn failure(&self, error: ToolError) -> Result<Output, Stop> {
        if self.stops_run {
            Err(Stop::tool_failed(&self.tool, &error.message).in_doubt_if(error.may_have_acted))
        } else {
            Ok(Output::ToolFailed(error))
        }
    }
}

impl Action {
    /// The texts that may refer to secrets.
    pub fn sealed_texts(&self) -> Vec<Sealed> {
        let values = |pairs: &[(String, Sealed)]| {
            pairs.iter().map(|(_, value)| value.clone()).collect::<Vec<_>>()
        };
        match self {
            Self::Command { process, .. }
            | Self::Mcp {
                connection: Connection { transport: Transport::Stdio(process), .. },
                ..
            } => values(&process.env),
            Self::Mcp {
                connection: Connection { transport: Transport::Http { url, headers }, .. },
                ..
            } => [vec![url.clone()], values(headers)].concat(),
            Self::Http { url, query, headers, json, .. } => [
                vec![url.clone()],
                values(query),
                values(headers),
                json.iter().flat_map(SealedJson::sealed_texts).collect(),
            ]
            .concat(),
            Self::A2a(call) => values(&call.headers),
            Self::Shell(_) | Self::Fetch(_) | Self::Local(_) => Vec::new(),
        }
    }

    pub fn is_safe_to_repeat(&self) -> bool {
        match self {
            Self::Local(action) => action.only_reads(),
            Self::Shell(script) => script.only_reads(),
            Self::Fetch(_)
            | Self::Command { .. }
            | Self::Http { .. }
            | Self::Mcp { .. }
            | Self::A2a(_) => false,
        }
    }
}

impl fmt::Display for Action {
    /// Values are quoted, so that none can pass for two, or for a line of its own.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| Value::from(text);
        let pairs = |f: &mut fmt::Formatter<'_>, what: &str, pairs: &[(String, Sealed)]| {
            pairs.iter().try_for_each(|(name, value)| {
                write!(f, "\n{what} {name}: {}", quoted(&value.to_string()))
            })
        };
        match self {
            Self::Command { process, stdin, .. } => {
                write!(f, "run {}", Value::from(process.argv.clone()))?;
                process.cwd.iter().try_for_each(|cwd| write!(f, "\nin {}", quoted(cwd)))?;
                pairs(f, "env", &process.env)?;
                stdin.iter().try_for_each(|stdin| write!(f, "\nstdin {}", quoted(stdin)))
            }
            Self::Http { method, url, query, headers, json } => {
                write!(f, "{method} {url}")?;
                pairs(f, "query", query)?;
                pairs(f, "header", headers)?;
                json.iter().try_for_each(|json| write!(f, "\njson {}", json.clone().into_shown()))
            }
            Self::Shell(script) => script.fmt(f),
            Self::Fetch(fetch) => write!(f, "fetch {}", quoted(&fetch.url)),
            Self::Local(action) => action.fmt(f),
            Self::Mcp { connection, tool, arguments } => {
                write!(f, "call {tool} on {} with {arguments}", connection.server)
            }
            Self::A2a(call) => write!(f, "send {} to {}", quoted(&call.text), call.agent),
        }
    }
}
