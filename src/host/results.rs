//! The result that belongs to each effect. A journal stores them all as one [`Output`].

use super::{Moment, Output, RemoteReply, Served, ToolError, ToolOutput};
use crate::model::{Feature, Reply, ToolSpec};

pub(crate) trait FromOutput: Sized {
    /// `None` if `output` belongs to another kind of effect.
    fn from_output(output: Output) -> Option<Self>;
}

pub(crate) enum ChatResult {
    Replied(Box<Reply>),
    /// The request is too long. The sizes are those that the server stated.
    Overflow {
        window: Option<u64>,
        prompt: Option<u64>,
    },
    CapTooHigh {
        highest: u64,
        message: String,
    },
    Unsupported {
        feature: Feature,
        message: String,
    },
    OutOfTime,
    Failed(String),
}

/// The error says why the tool, or the remote agent, failed.
pub(crate) type JobResult<T> = Result<T, ToolError>;

macro_rules! from_output {
    ($($result:ty { $($output:pat => $value:expr,)+ })+) => {$(
        impl FromOutput for $result {
            fn from_output(output: Output) -> Option<Self> {
                match output {
                    $($output => Some($value),)+
                    _ => None,
                }
            }
        }
    )+};
}

from_output! {
    ChatResult {
        Output::Reply(completion) => Self::Replied(Box::new(completion.reply)),
        Output::Overflow { cap: Some(highest), message, .. } => Self::CapTooHigh { highest, message },
        Output::Overflow { window, prompt, .. } => Self::Overflow { window, prompt },
        Output::Unsupported { feature, message } => Self::Unsupported { feature, message },
        Output::OutOfTime => Self::OutOfTime,
        Output::Failed(why) => Self::Failed(why),
    }
    JobResult<ToolOutput> {
        Output::Tool(output) => Ok(output),
        Output::ToolFailed(error) => Err(error),
    }
    JobResult<RemoteReply> {
        Output::Remote(reply) => Ok(reply),
        Output::ToolFailed(error) => Err(error),
    }
    String {
        Output::Answer(answer) => answer.text,
    }
    Option<String> {
        Output::Answer(answer) => Some(answer.text),
        Output::Goodbye => None,
    }
    Served {
        Output::Served(served) => served,
    }
    Vec<ToolSpec> {
        Output::Tools(tools) => tools,
    }
    Moment {
        Output::Moment(moment) => moment,
    }
}
