//! Following a lead with no model call, where its tool only reads and there is one value to give it.

use crate::flow::checks::Verdict;
use crate::flow::run::Run;
use crate::flow::tools::ToolUse;
use crate::flow::turn::calls::{CallBy, run_call, show, take_in};
use crate::flow::turn::owed::OwedCall;
use crate::flow::turn::state::Turn;
use crate::host::Stop;
use crate::model::{Call, Reply};

/// The question may not need this lead, so a failure is kept from the model and from the checks.
/// The lead stays on the menu, and if the model picks it, the failure is its own.
pub(super) async fn follow<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    verdict: &Verdict,
) -> Result<(), Stop> {
    let Some(OwedCall { owned, args, why }) = turn.owed_call(verdict) else { return Ok(()) };
    let (offered, key) = ([owned.clone()], owned.tool.key.clone());
    let call = Call::new(&owned.tool.spec.name, args.clone());
    run.effects.overrule(format!("runner calls {key} for {}", turn.agent.name), why);
    turn.left.tool_rounds -= 1;
    let used = run_call(run, turn, &call, &offered, CallBy::Runner).await?;
    let used = ToolUse { is_runners: true, ..used };
    if used.result.is_err() {
        turn.dead_ends.push((key, args));
        return Ok(());
    }
    take_in(run, turn, used.clone());
    show(run, turn, &Reply { calls: vec![call], ..Reply::default() }, &[used], &offered).await
}
