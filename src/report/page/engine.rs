//! The page's templates. Every value is escaped, and no script runs but the page's own.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, UndefinedBehavior, Value};
use ring::digest::{SHA256, digest};
use serde::Serialize;

use super::filters;
use crate::host::Stop;
use crate::report::text::harmless;

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("templates/", $name)))),+] };
}

const STYLE: &str = include_str!("templates/style.css");
const SCRIPT: &str = include_str!("templates/page.js");
const LIVE_SCRIPT: &str = include_str!("templates/live.js");

static ENGINE: LazyLock<Result<Environment<'static>, Error>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.set_undefined_behavior(UndefinedBehavior::Chainable);
    filters::add_to(&mut engine);
    engine.add_global("style", Value::from_safe_string(STYLE.into()));
    engine.add_global("script", script(SCRIPT));
    engine.add_global("live_script", script(LIVE_SCRIPT));
    for (name, source) in templates!(
        "layout.html",
        "parts.html",
        "report.html",
        "run.html",
        "receipt.html",
        "items.html",
        "timeline.html",
        "story.html",
        "calls.html",
        "watch.html",
        "controls.html",
        "now.html",
        "question.html",
        "home.html",
        "runs.html",
        "start.html"
    ) {
        engine.add_template(name, source)?;
    }
    Ok(engine)
});

/// Its text, and the digest by which the page's policy lets it run.
fn script(text: &str) -> Value {
    let sha256 = BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes()));
    Value::from_pairs([("text", Value::from(text)), ("sha256", Value::from(sha256))])
}

pub(super) fn value_of(value: impl Serialize) -> Value {
    Value::from(Serde(value))
}

pub(super) fn render<const N: usize>(
    template: &str,
    names: [(&str, Value); N],
) -> Result<String, Stop> {
    let cannot = |error: &Error| Stop::Local(format!("cannot make the page: {error}"));
    let template = ENGINE.as_ref().map_err(cannot)?.get_template(template);
    let html = template.and_then(|template| template.render(Value::from_pairs(names)));
    Ok(harmless(&html.map_err(|error| cannot(&error))?).into_owned())
}
