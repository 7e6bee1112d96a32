//! Finding out how large a model's window is, and whether a prompt overran it.

use super::capabilities::Capabilities;
use crate::flow::run::Run;
use crate::host::Stop;
use crate::model::Reply;
use crate::workflow::Model;

/// No server loads a model with less, so a request under it needs no second look at the window.
const SMALLEST_WINDOW: u64 = 1024;
/// A thrifty tokenizer counts about this many tokens for each estimated one.
const THRIFTIEST_SCALE: f64 = 0.7;

/// Reads the window before the first call, and once more when that call has loaded the model.
pub(in crate::flow) async fn probe_window_if_unknown(
    run: &mut Run<'_>,
    model: &Model,
    prompt: u64,
) -> Result<(), Stop> {
    let known = run.servers.of(model);
    let may_be_listed_now =
        known.has_replied && known.window.is_none() && prompt > SMALLEST_WINDOW / 2;
    if model.context_length.is_none()
        && (known.probes == 0 || (known.probes == 1 && may_be_listed_now))
    {
        probe_window(run, model).await?;
    }
    Ok(())
}

pub(in crate::flow) async fn probe_window(run: &mut Run<'_>, model: &Model) -> Result<(), Stop> {
    let served = run.effects.probe(model).await?;
    let name = &model.name;
    if !served.instead.is_empty() {
        run.warn(format!(
            "the server does not list the model `{name}`; it has: {}",
            served.instead.join(", ")
        ));
    }
    if served.unloaded && run.servers.has_another_to_load(&served) {
        run.warn(format!(
            "`{name}` is the second model that the server must load on demand, which by default \
             unloads the first at every switch; load both beforehand"
        ));
    }
    let known = run.servers.of(model);
    known.probes = known.probes.saturating_add(1);
    known.window =
        [served.window, model.context_length].into_iter().flatten().min().or(known.window);
    known.served = served;
    Ok(())
}

/// A request that a server refused for its length.
pub(super) struct Overflow {
    pub estimate: u64,
    pub cap: u64,
    pub stated_window: Option<u64>,
    pub stated_prompt: Option<u64>,
}

/// What the server states beats what it lists. If it states nothing and the window is no news,
/// the estimate was too low.
pub(super) async fn learn_from_overflow(
    run: &mut Run<'_>,
    model: &Model,
    overflow: Overflow,
) -> Result<(), Stop> {
    let Overflow { estimate, cap, stated_window, stated_prompt } = overflow;
    let before = run.servers.of(model).window;
    probe_window(run, model).await?;
    let known = run.servers.of(model);
    known.window = stated_window.or(known.window);
    match (stated_prompt, known.window) {
        (Some(counted), Some(_)) => {
            let scale = counted as f64 / estimate.max(1) as f64 * 1.05;
            known.measured_scale = Some(scale.clamp(known.scale(), 8.0));
        }
        (_, None) => {
            known.window =
                Some(known.scaled(estimate).saturating_add(cap.min(estimate / 3)) * 3 / 4);
        }
        (None, now) if now == before => known.measured_scale = Some((known.scale() * 1.4).min(8.0)),
        (None, _) => {}
    }
    Ok(())
}

/// The window, if a prompt of this size cannot fit it under any tokenizer. Some servers would cut
/// such a prompt and answer.
pub(super) fn certainly_overrun(known: &Capabilities, estimate: u64) -> Option<u64> {
    let least = estimate as f64 * known.measured_scale.unwrap_or(THRIFTIEST_SCALE);
    known.window.filter(|window| least > *window as f64)
}

/// Whether `reply` is empty, and the prompt long enough for that to be the server's way to overflow.
pub(super) fn may_have_silenced(known: &Capabilities, prompt: u64, reply: &Reply) -> bool {
    let is_empty = reply.written_tokens() == 0 && reply.calls.is_empty() && !reply.garbled_call;
    is_empty && prompt > known.window.unwrap_or(4 * SMALLEST_WINDOW) / 2
}

/// Compares the tokens that the server counted with the estimate. Gives whether the server cut the
/// prompt, and otherwise learns the scale.
pub(super) async fn was_cut(
    run: &mut Run<'_>,
    model: &Model,
    estimate: u64,
    counted: u64,
) -> Result<bool, Stop> {
    let is_long = estimate > 1000;
    let is_halved = is_long && counted < estimate / 2;
    if is_long {
        let expected = run.servers.of(model).scaled(estimate);
        if counted < expected * 9 / 10 {
            probe_window_if_unknown(run, model, estimate).await?;
        }
        let was_cut = match run.servers.of(model).window {
            Some(window) => is_cut_to(window, expected, counted),
            None => is_halved,
        };
        if was_cut {
            return Ok(true);
        }
    }
    if is_halved {
        run.warn(format!(
            "the server counted less than half of a prompt for `{}`, so it may be dropping text \
             silently; load the model with a larger window, or set `context_length`",
            model.name
        ));
    } else {
        run.servers.of(model).calibrate(estimate, counted);
    }
    Ok(false)
}

/// Servers cut an overlong prompt to the window, or to half of it.
fn is_cut_to(window: u64, expected: u64, counted: u64) -> bool {
    let is_near = |size: u64| counted.abs_diff(size) <= window / 128 + 8;
    let could_overrun = expected > window / 3 * 2;
    let is_too_few = (counted as f64) < expected as f64 * THRIFTIEST_SCALE;
    let is_full = is_near(window) && expected >= window;
    could_overrun
        && (is_full
            || (is_near(window / 2) && counted < expected * 4 / 5)
            || (is_too_few && expected > window)
            || counted < expected / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_is_told_from_a_thrifty_tokenizer() {
        for (expected, counted, is_cut) in [
            (4950, 2050, true),
            (3000, 2050, true),
            (5000, 4096, true),
            (6000, 3300, true),
            (3000, 2250, false),
            (4300, 3400, false),
            (2400, 2050, false),
            (2000, 900, false),
        ] {
            assert_eq!(is_cut_to(4096, expected, counted), is_cut, "{expected}, {counted}");
        }
    }
}
