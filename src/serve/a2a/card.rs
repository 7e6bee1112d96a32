//! What the team tells other agents about itself.

use a2a::{
    AgentCapabilities, AgentCard, AgentInterface, AgentSkill, HttpAuthSecurityScheme,
    SecurityScheme,
};
use url::Url;

use crate::serve::Team;

const SCHEME: &str = "bearer";

fn capabilities() -> AgentCapabilities {
    AgentCapabilities {
        streaming: Some(true),
        push_notifications: Some(false),
        extended_agent_card: Some(false),
        extensions: None,
    }
}

pub(super) fn of(team: &Team, url: &Url, needs_token: bool) -> AgentCard {
    let name = &team.workflow.name;
    let modes = vec!["text/plain".to_owned(), "application/json".to_owned()];
    let bearer = SecurityScheme::HttpAuth(HttpAuthSecurityScheme {
        scheme: "Bearer".into(),
        description: None,
        bearer_format: None,
    });
    let skill = AgentSkill {
        id: name.clone(),
        name: name.clone(),
        description: team.description() + &inputs(team).unwrap_or_default(),
        tags: vec![name.clone()],
        examples: None,
        input_modes: None,
        output_modes: None,
        security_requirements: None,
    };
    AgentCard {
        name: name.clone(),
        description: team.description(),
        version: env!("CARGO_PKG_VERSION").into(),
        supported_interfaces: vec![AgentInterface::new(
            url.as_str(),
            a2a::TRANSPORT_PROTOCOL_JSONRPC,
        )],
        capabilities: capabilities(),
        default_input_modes: modes.clone(),
        default_output_modes: modes,
        skills: vec![skill],
        security_schemes: needs_token.then(|| [(SCHEME.into(), bearer)].into()),
        security_requirements: needs_token.then(|| vec![[(SCHEME.into(), Vec::new())].into()]),
        provider: None,
        documentation_url: None,
        icon_url: None,
        signatures: None,
    }
}

/// A card has no field for a schema.
fn inputs(team: &Team) -> Option<String> {
    let schemas = team.workflow.inputs.schemas();
    let schemas: serde_json::Map<_, _> =
        schemas.iter().map(|(name, schema)| (name.clone(), schema.json.clone())).collect();
    (!schemas.is_empty()).then(|| {
        format!(
            "\nInputs go in a data part, and are required unless they have a default: {}",
            serde_json::Value::from(schemas)
        )
    })
}
