//! The servers that a run would call only because a journal says so.

use std::collections::BTreeMap;

use crate::host::Stop;
use crate::run::open::environment_of;
use crate::run::{Given, Prepared, files};
use crate::workflow::{self, Sources, Speaker, Workflow};

pub(in crate::run) struct Server {
    pub origin: String,
    pub gets_key: bool,
}

pub(in crate::run) fn foreign_servers(
    prepared: &Prepared,
    given: &Given,
) -> Result<Vec<Server>, Stop> {
    // The journal's other variables are kept, since the workflow may not load without them.
    let mut values = prepared.used.variables.clone();
    values.retain(|name, _| !prepared.used.server_variables.contains(name));
    values.extend(files::variables()?);
    let sources = Sources {
        read: &files::read_at_most,
        environment: &environment_of(&prepared.path, values),
        overrides: &given.overrides,
    };
    let own = workflow::load(&prepared.path, sources);
    let own = own.map(|loaded| servers_of(&loaded.workflow)).unwrap_or_default();
    let is_foreign = |(origin, gets_key): &(String, bool)| {
        own.get(origin).is_none_or(|always_gets_key| *gets_key && !always_gets_key)
    };
    let foreign = servers_of(&prepared.workflow).into_iter().filter(is_foreign);
    Ok(foreign.map(|(origin, gets_key)| Server { origin, gets_key }).collect())
}

/// Each origin, with whether a key or a header goes to it.
fn servers_of(workflow: &Workflow) -> BTreeMap<String, bool> {
    let models = workflow.models().into_iter().map(|model| &model.endpoint);
    let models = models.chain(workflow.embedders().into_iter().flatten().map(|it| &it.endpoint));
    let models = models.map(|at| (&at.base_url, at.api_key.is_some() || !at.headers.is_empty()));
    let agents = workflow.with_included().into_iter().flat_map(|one| one.agents.values());
    let remote = agents.filter_map(|agent| match agent {
        Speaker::Remote(agent) => Some((&agent.url, !agent.headers.is_empty())),
        Speaker::Local(_) => None,
    });
    let mut servers = BTreeMap::new();
    for (url, gets_key) in models.chain(remote) {
        *servers.entry(url.origin().ascii_serialization()).or_default() |= gets_key;
    }
    servers
}
