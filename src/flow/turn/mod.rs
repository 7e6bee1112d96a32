//! An agent's turn. One loop judges where it stands, decides on a step and takes it.

mod calls;
mod decide;
mod finish;
mod owed;
mod remote;
mod state;
mod steps;

use super::Halt;
use super::checks::{Verdict, judge};
use super::context::memories;
use super::run::Run;
pub(super) use decide::TurnEnd;
use decide::{Step, decide};
pub(super) use finish::complaint;
pub(super) use remote::remote_turn;
pub(super) use state::{InTeam, Turn, TurnRole};
pub(super) use steps::{correction, fact_names};

pub(super) async fn take_turn<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
) -> Result<(TurnEnd, Verdict), Halt> {
    turn.thread.memories = memories(run, turn.scope, turn.agent, turn.request_text()).await?;
    loop {
        turn.catch_up(run).await?;
        let verdict = judge(turn.reply(), &turn.evidence(&run.sources));
        match decide(&verdict.problems, &turn.situation(run, &verdict), &turn.left) {
            Step::End(end) => return Ok((end, finish::finish(run, turn, verdict, end).await?)),
            step => steps::perform(run, turn, step, verdict).await?,
        }
    }
}
