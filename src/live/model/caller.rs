//! A model call, sent again for as long as that may help.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use tokio::time::{sleep, timeout};
use url::Url;

use super::attempt::attempt;
use super::gate::{Gate, Pass};
use super::openai::{self, AttemptFailure, Blame, Dialect, Meaning, ServerError};
use super::retries::Retries;
use super::verdict::{self, Failure, said};
use crate::host::{Chat, Completion, EffectId, Output, Pulse, Stop, Watcher};
use crate::live::Vault;
use crate::live::http::Clients;

const NO_SERVER_CURE: &str = "start one (LM Studio: `lms server start`; Ollama: `ollama serve`) \
    and point `base_url` at it, or replay a recording with `--replay JOURNAL`";
const FILE_HANDLES_CURE: &str =
    "runner has no file handle left for a connection; raise `ulimit -n`, or lower `jobs`";

/// Each model that has been called, by its address and name.
#[derive(Default)]
pub(in crate::live) struct Servers(RefCell<HashMap<(Url, String), Rc<Server>>>);

#[derive(Default)]
struct Server {
    gate: Gate,
    /// The quirks with which a call has been answered.
    dialect: RefCell<Dialect>,
    was_reached: Cell<bool>,
}

pub(in crate::live) struct ModelCaller<'a> {
    pub servers: &'a Servers,
    pub clients: &'a Clients,
    pub vault: &'a Vault,
    pub watcher: &'a dyn Watcher,
}

/// One call, and what its failed attempts have shown.
struct Call<'a> {
    chat: &'a Chat,
    server: &'a Server,
    address: &'a str,
    dialect: Dialect,
    retries: Retries,
    needs_server_alone: bool,
}

/// What follows a failed attempt.
enum Next {
    Resend,
    Wait { why: String, wait: Duration },
    Report(Output),
    Fail(Failure),
    Stop(Stop),
}

impl ModelCaller<'_> {
    /// A failure in an item of a batch, which may be the item's or the server's, is
    /// [`Stop::Rejected`].
    pub async fn chat(&self, id: &EffectId, chat: &Chat) -> Result<Output, Stop> {
        let call = self.call_until_answered(id, chat);
        let result = match chat.deadline {
            Some(deadline) => timeout(deadline, call).await.unwrap_or(Ok(Output::OutOfTime)),
            None => call.await,
        };
        match result {
            Err(Stop::Server(why) | Stop::Rejected(why) | Stop::TooLong(why))
                if chat.has_fallback =>
            {
                Ok(Output::Failed(why))
            }
            other => other,
        }
    }

    async fn call_until_answered(&self, id: &EffectId, chat: &Chat) -> Result<Output, Stop> {
        let url = openai::chat_url(&chat.endpoint, &chat.request.model);
        let (client, headers) =
            (self.clients.for_url(&url)?, openai::headers(&chat.endpoint, self.vault)?);
        let key = (url.clone(), chat.request.model.clone());
        let server = self.servers.0.borrow_mut().entry(key).or_default().clone();
        let mut call = Call {
            chat,
            server: &server,
            address: &url[..url::Position::AfterPath],
            dialect: server.dialect.borrow().clone(),
            retries: Retries::new(),
            needs_server_alone: false,
        };
        let pulse = |pulse: Pulse<'_>| self.watcher.pulse(id, pulse);
        loop {
            pulse(Pulse::Began { label: &chat.label() });
            let pass = server.gate.enter(call.needs_server_alone).await;
            let body = openai::request_body(&chat.request, &chat.endpoint, &call.dialect);
            let request = (client.post(url.clone()))
                .header(CONTENT_TYPE, "application/json")
                .headers(headers.clone())
                .body(body);
            let next = match attempt(request, &chat.endpoint, self.vault, pulse).await {
                Ok(response) => {
                    pass.answered();
                    server.was_reached.set(true);
                    server.dialect.borrow_mut().append(&mut call.dialect);
                    return Ok(self.read(response, chat));
                }
                Err(failure) => call.after(failure, pass),
            };
            match next {
                Next::Resend => {}
                Next::Wait { why, wait } => {
                    pulse(Pulse::Retrying { why: &self.vault.mask(why), wait });
                    sleep(wait).await;
                }
                Next::Report(output) => return Ok(output),
                Next::Fail(failure) => return call.fail(failure),
                Next::Stop(stop) => return Err(stop),
            }
        }
    }

    /// Secrets are masked first, so that the reply as read holds none either.
    fn read(&self, response: Value, chat: &Chat) -> Output {
        let raw = self.vault.mask_json(response);
        let reply = openai::read_reply(&raw, &chat.request.tools, chat.request.schema.is_some());
        Output::Reply(Box::new(Completion { reply, raw }))
    }
}

impl Call<'_> {
    fn after(&mut self, failure: AttemptFailure, pass: Pass<'_>) -> Next {
        let (server, address) = (self.server, self.address);
        if !matches!(failure, AttemptFailure::NoServer(_) | AttemptFailure::NoFileHandles(_)) {
            server.was_reached.set(true);
        }
        match failure {
            AttemptFailure::NoServer(why) if !server.was_reached.get() => Next::Stop(Stop::Server(
                format!("no model server answers at {address}: {why}\n{NO_SERVER_CURE}"),
            )),
            AttemptFailure::NoServer(why) => {
                retry(why, self.retries.after_failure(None), Blame::Server)
            }
            AttemptFailure::NoFileHandles(why) => {
                let was_crowded = pass.crowded_out();
                match self.retries.after_being_turned_away(None, &server.gate) {
                    Ok(wait) if was_crowded || server.gate.has_answered() => {
                        Next::Wait { why, wait }
                    }
                    _ => Next::Stop(Stop::Local(format!("{why}\n{FILE_HANDLES_CURE}"))),
                }
            }
            AttemptFailure::Cut(why) => {
                retry(why, self.retries.after_failure(None), Blame::Unknown)
            }
            AttemptFailure::Misaddressed(why) => Next::Fail(Failure { why, blame: Blame::Server }),
            AttemptFailure::Fatal(why) => Next::Fail(Failure { why, blame: Blame::Unknown }),
            AttemptFailure::Refused { error, retry_after } => {
                let asked = retry_after.max(error.stated_wait());
                self.after_refusal(error, asked, pass)
            }
        }
    }

    /// `asked` is the wait that the server asks for.
    fn after_refusal(
        &mut self,
        error: ServerError,
        asked: Option<Duration>,
        pass: Pass<'_>,
    ) -> Next {
        let chat = self.chat;
        match error.meaning(|meaning| verdict::applies(meaning, &error, chat, &self.dialect)) {
            Meaning::Passing => {
                retry(said(&error), self.retries.after_failure(asked), Blame::Unknown)
            }
            Meaning::Loading => {
                let wait = self.retries.while_loading(asked, chat.endpoint.timeout);
                retry(said(&error), wait, Blame::Server)
            }
            Meaning::RateLimit => {
                pass.rate_limited(asked);
                let wait = self.retries.after_being_turned_away(asked, &self.server.gate);
                retry(said(&error), wait, Blame::Server)
            }
            Meaning::Overflow => {
                if verdict::may_be_shared(&error) && pass.crowded_out() {
                    self.needs_server_alone = true;
                    let why = format!(
                        "the calls in flight share one window, so fewer are sent at once: {}",
                        said(&error)
                    );
                    return Next::Wait { why, wait: Duration::ZERO };
                }
                verdict::overflow(error, chat).map_or_else(Next::Fail, Next::Report)
            }
            Meaning::CapTooHigh => Next::Report(verdict::cap_too_high(error, chat)),
            Meaning::Unsupported(feature) => {
                Next::Report(Output::Unsupported { message: error.message, feature })
            }
            Meaning::Misspelt(quirk) => {
                self.dialect.insert(quirk);
                Next::Resend
            }
            Meaning::BadTool => Next::Fail(verdict::bad_tool(&error, chat)),
            Meaning::Lasting(blame, cure) => Next::Fail(Failure::new(blame, &said(&error), cure)),
        }
    }

    fn fail(&self, Failure { why, blame }: Failure) -> Result<Output, Stop> {
        let chat = self.chat;
        let located = format!("{} failed at {}: {why}", chat.label(), self.address);
        match blame {
            Blame::Request | Blame::Length if chat.may_fail => Ok(Output::Failed(why)),
            Blame::Length => Err(Stop::TooLong(located)),
            Blame::Unknown if chat.item.is_some() => Err(Stop::Rejected(located)),
            Blame::Unknown if chat.may_fail && self.server.gate.has_answered() => {
                Ok(Output::Failed(why))
            }
            _ => Err(Stop::Server(located)),
        }
    }
}

/// `blame` holds if there is no further try.
fn retry(why: String, wait: Result<Duration, String>, blame: Blame) -> Next {
    match wait {
        Ok(wait) => Next::Wait { why, wait },
        Err(ending) => Next::Fail(Failure::new(blame, &why, &ending)),
    }
}
