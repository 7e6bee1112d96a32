//! A run as HTML. The report is one file that fetches nothing, and `runner ui` serves the same
//! templates with more to press.

mod answer;
mod calls;
mod engine;
mod filters;
#[cfg(feature = "a2a")]
pub(crate) mod live;
mod provenance;
mod receipt;
mod timeline;
mod trust;
mod view;

use super::trace::Trace;
use crate::host::Stop;
use engine::render;
use view::RunView;

pub(crate) fn page(trace: &Trace<'_>) -> Result<String, Stop> {
    render("report.html", [("run", RunView::of(trace))])
}
