//! The template engine and its settings.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use super::filters::{self, printed, url_encoded};
use super::growth;

/// The name under which a template's values are percent-encoded.
pub(super) const URL_TEMPLATE: &str = "url";

/// Enough for a table of a hundred thousand rows, and gone within a second in an endless loop.
const FUEL: u64 = 20_000_000;

pub(super) static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
    engine.set_syntax(syntax.unwrap_or_default());
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.add_filter(growth::FILTER, growth::measure);
    engine.set_formatter(|output, state, value| {
        growth::measure(value)?;
        let written = if state.name() == URL_TEMPLATE && !value.is_safe() {
            url_encoded(value)?
        } else {
            printed(value)?
        };
        Ok(output.write_str(&written)?)
    });
    filters::register(&mut engine);
    engine
});

/// Reads any part of null as nothing.
pub(super) static LENIENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = ENGINE.clone();
    engine.set_undefined_behavior(UndefinedBehavior::Chainable);
    engine
});

/// Whether the engine itself gives every template this name, as it does `range`.
pub(crate) fn is_global(name: &str) -> bool {
    ENGINE.globals().any(|(global, _)| global == name)
}
