//! Asking for JSON: under a schema and, since some servers garble whatever they write under one,
//! else in words.

use super::{Lineup, ModelCall, ReplyForm};
use crate::flow::Halt;
use crate::flow::run::{Renderer, Run, Scope};
use crate::host::Stop;
use crate::model::{Entry, Priority, Reply};
use crate::template::TemplateContext;
use crate::workflow::{Model, Prompt};

/// `None` if `read` makes nothing of the reply in either form.
pub(in crate::flow) async fn ask_json<'a, T>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    lineup: &mut Lineup<'a>,
    call: ModelCall<'_>,
    mut read: impl FnMut(&Reply) -> Option<T>,
) -> Result<Option<T>, Halt> {
    let mut was_garbled = false;
    if !run.servers.of(lineup.model()).garbles_schemas {
        let reply = lineup.call(run, scope, &call).await?;
        match read(&reply) {
            None if reply.under_schema => was_garbled = !reply.cut_short,
            found => return Ok(found),
        }
    }
    let call = in_words(&mut run.renderer(scope), call).await?;
    let found = read(&lineup.call(run, scope, &call).await?);
    if found.is_some() && was_garbled {
        give_up_schemas(run, lineup.model());
    }
    Ok(found)
}

/// The same call, with its schema in the prompt alone.
pub(in crate::flow) async fn in_words<'c>(
    renderer: &mut Renderer<'_, '_>,
    mut call: ModelCall<'c>,
) -> Result<ModelCall<'c>, Stop> {
    if let ReplyForm::Json(schema) = &call.form {
        let names = TemplateContext::of("schema", &schema.schema);
        let format = renderer.prompt(Prompt::ReplyFormat, &names).await?;
        call.entries.push(Entry::user(format, Priority::Essential));
    }
    Ok(ModelCall { form: ReplyForm::Words, ..call })
}

pub(in crate::flow) fn give_up_schemas(run: &mut Run<'_>, model: &Model) {
    run.servers.of(model).garbles_schemas = true;
    run.effects.overrule(
        "JSON is asked for without a schema from now on",
        "only that gave a readable reply",
    );
}
