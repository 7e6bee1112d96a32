//! Rendering the parts that several kinds of action have: a folder, a list of words, named values.

use indexmap::IndexMap;
use serde_json::Value;

use crate::flow::run::Renderer;
use crate::host::Stop;
use crate::model::Sealed;
use crate::template::TemplateContext;
use crate::text::json::text_of;
use crate::workflow::{Template, Tree};

pub(super) async fn folder(
    renderer: &mut Renderer<'_, '_>,
    root: Option<&Template>,
) -> Result<String, Stop> {
    let root = renderer.optional_text(root, &TemplateContext::default()).await?;
    Ok(root.filter(|root| !root.is_empty()).unwrap_or_else(|| ".".into()))
}

/// A list is spliced, and a null is left out.
pub(in crate::flow) async fn argv(
    renderer: &mut Renderer<'_, '_>,
    templates: &[Template],
    names: &TemplateContext,
) -> Result<Vec<String>, Stop> {
    let mut argv = Vec::new();
    for template in templates {
        let values = match renderer.value(template, names).await? {
            Value::Array(items) => items,
            single => vec![single],
        };
        argv.extend(values.iter().filter(|value| !value.is_null()).map(text_of));
    }
    Ok(argv)
}

/// A list repeats its name, and a null is left out.
pub(super) async fn pairs(
    renderer: &mut Renderer<'_, '_>,
    trees: &IndexMap<String, Tree>,
    names: &TemplateContext,
) -> Result<Vec<(String, Sealed)>, Stop> {
    let mut pairs = Vec::new();
    for (name, tree) in trees {
        let values = renderer.tree(tree, names).await?.into_texts();
        pairs.extend(values.into_iter().map(|value| (name.clone(), value)));
    }
    Ok(pairs)
}
