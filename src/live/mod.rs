//! The host that does things. An effect holds all that it needs, apart from secrets' values.

mod documents;
mod draft;
mod dry;
mod home;
mod http;
mod model;
mod ordinary;
mod paths;
mod person;
mod pictures;
mod protected;
mod reply_switch;
mod secret_files;
mod tools;
mod undo;
mod vault;

use std::time::{Duration, Instant};

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::host::{Done, Effect, EffectId, Event, Host, Moment, Output, Pulse, Stop, Watcher};
use crate::model::{Embedder, Endpoint};
pub(crate) use documents::{Document, Format, act_as_reader};
pub(crate) use draft::replace_file;
pub(crate) use dry::Dry;
pub(crate) use home::expand_home;
#[cfg(feature = "otel")]
pub(crate) use http::blocking_client;
#[cfg(feature = "postgres")]
pub(crate) use http::cryptography;
pub(crate) use model::openai::read_reply;
pub(crate) use person::Person;
pub(crate) use protected::Protected;
pub(crate) use reply_switch::ReplySwitch;
#[cfg(feature = "a2a")]
pub(crate) use tools::protojson;
pub(crate) use tools::{end_all_programs, skill_files, try_sandbox};
pub(crate) use undo::{FOLDER as UNDO_FOLDER, IfChanged, Undo, Undone};
pub(crate) use vault::Vault;

pub(crate) struct Live<'a> {
    vault: Vault,
    person: Person,
    watcher: &'a dyn Watcher,
    interrupt: CancellationToken,
    clients: http::Clients,
    servers: model::Servers,
    tools: tools::ToolRunner,
}

impl<'a> Live<'a> {
    pub fn new(
        vault: Vault,
        person: Person,
        watcher: &'a dyn Watcher,
        interrupt: CancellationToken,
    ) -> Self {
        Self {
            vault,
            person,
            watcher,
            interrupt,
            clients: Default::default(),
            servers: Default::default(),
            tools: Default::default(),
        }
    }

    pub fn protecting(mut self, protected: Protected, undo: Undo) -> Self {
        self.tools.local.protected = protected;
        self.tools.local.undo = undo;
        self
    }

    /// `context` is a served caller's, which has memories of its own.
    pub fn remembering_for(mut self, context: Option<String>) -> Self {
        self.tools.local.memory_context = context;
        self
    }

    pub fn person(&self) -> &Person {
        &self.person
    }

    /// Ends what the run has left at work.
    pub async fn close(&self) {
        self.tools.close(&self.vault).await;
    }

    /// The models of a server that make vectors, going by their names.
    pub async fn embedders_at(&self, endpoint: &Endpoint) -> Result<Vec<String>, Stop> {
        model::embedders_at(endpoint, &self.clients, &self.vault).await
    }

    pub async fn try_embedder(&self, embedder: &Embedder) -> Result<(), Stop> {
        let caller =
            model::EmbeddingCaller { embedder, clients: &self.clients, vault: &self.vault };
        let embedded = caller.embed(&["Hello."], model::TextRole::Query, None).await;
        embedded.map(drop).map_err(|stop| self.vault.mask_stop(stop))
    }

    async fn carry_out(&self, id: &EffectId, effect: &Effect) -> Result<Output, Stop> {
        if let Some(item) = effect.item() {
            item.admit()?;
        }
        match effect {
            Effect::Chat(chat) => {
                let Self { servers, clients, vault, watcher, .. } = self;
                model::ModelCaller { servers, clients, vault, watcher: *watcher }
                    .chat(id, chat)
                    .await
            }
            Effect::Probe { endpoint, model } => {
                model::probe(endpoint, model, &self.clients, &self.vault).await.map(Output::Served)
            }
            Effect::Question(question) => {
                let show = || self.watcher.pulse(id, Pulse::Asking(question));
                self.person.answer(id, question, &self.vault, show).await
            }
            Effect::Tool(job) => {
                let show = |label: &str| self.watcher.pulse(id, Pulse::Running { label });
                show(&job.tool);
                self.tools.run(job, &self.clients, &self.vault, show).await
            }
            Effect::ToolList(connection) => {
                self.watcher.pulse(id, Pulse::Running { label: &connection.server });
                let listing = self.tools.list(connection, &self.clients, &self.vault).await?;
                for gap in listing.gaps {
                    let message = format!("the MCP server `{}` {gap}", connection.server);
                    self.watcher.event("", &Event::Warning { message: self.vault.mask(message) });
                }
                Ok(Output::Tools(listing.tools))
            }
            Effect::Moment => Ok(moment()),
        }
    }
}

/// In a batch, a failure is a result only once it is known to be the item's own.
async fn judged(effect: &Effect, result: Result<Output, Stop>) -> Result<Output, Stop> {
    let Some(item) = effect.item() else { return result };
    match (effect, result) {
        (Effect::Chat(_), Err(Stop::Rejected(why))) => {
            item.judge(Stop::Server(why.clone())).await.map(|()| Output::Failed(why))
        }
        (Effect::Tool(job), Ok(Output::ToolFailed(error))) => {
            match item.judge(Stop::tool_failed(&job.tool, &error.message)).await {
                Ok(()) => Ok(Output::ToolFailed(error)),
                Err(stop) => Err(stop.in_doubt_if(error.may_have_acted)),
            }
        }
        (_, result) => result,
    }
}

fn moment() -> Output {
    Output::Moment(Moment { time: jiff::ZonedDateTime::now().to_string(), seed: rand::random() })
}

#[async_trait(?Send)]
impl Host for Live<'_> {
    async fn perform(&self, id: &EffectId, effect: &Effect) -> Result<Done, Stop> {
        let start = Instant::now();
        let result = tokio::select! {
            biased;
            () = self.interrupt.cancelled() => Err(Stop::Interrupted),
            () = self.person.cancels(effect) => Err(Stop::Cancelled),
            result = Box::pin(self.carry_out(id, effect)) => result,
        };
        self.watcher.pulse(id, Pulse::Ended);
        // Whole milliseconds, as the journal keeps them, so that a replay adds up the same time.
        let ms =
            if matches!(effect, Effect::Question(_)) { 0 } else { start.elapsed().as_millis() };
        let took = Duration::from_millis(u64::try_from(ms).unwrap_or(u64::MAX));
        match judged(effect, result).await {
            Ok(output) => Ok(Done { output: self.vault.mask_output(output), took }),
            // A result, so that a resumed chat does not take the reply up again.
            Err(Stop::Cancelled) => Ok(Done { output: Output::Cancelled, took }),
            Err(stop) => Err(self.vault.mask_stop(stop)),
        }
    }

    fn emit(&self, scope: &str, event: Event) {
        self.watcher.event(scope, &event);
    }
}
