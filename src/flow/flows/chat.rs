//! A chat: the flow once for each message, with all the earlier ones as its history.

use serde_json::Value;

use super::workflow;
use crate::flow::context::Thread;
use crate::flow::model::Servers;
use crate::flow::run::{Run, Scope};
use crate::host::{Event, Stop};
use crate::model::EarlierMessage;
use crate::workflow::Flow;

pub(in crate::flow) async fn run<'a>(run: &mut Run<'a>, scope: &Scope<'a>) -> Result<(), Stop> {
    let scope = workflow::with_own_pictures(run, scope).await?;
    let (mut history, mut thread) = (scope.history.to_vec(), Thread::after(&scope.history));
    // A lone agent has the history in its thread, and a long one is dear to give to templates.
    let reads_history =
        !matches!(scope.workflow.flow, Flow::Agent(_)) || scope.workflow.reads("history");
    while let Some(message) = run.effects.next_message().await? {
        let history_shown = if reads_history { &history[..] } else { &[] };
        let scope = &scope.with_task(&message).with_history(history_shown);
        run.sources.add_given(&message);
        run.findings.start_reply();
        let before = thread.clone();
        match reply(run, scope, &mut thread, &message).await {
            Ok(Some(answer)) => {
                history.extend(EarlierMessage::exchange(&message, &answer));
                run.effects.emit(Event::Answered { answer });
                if let Some(window) = largest_window(&mut run.servers, scope) {
                    thread.forget_beyond(window);
                }
            }
            Ok(None) => break,
            Err(Stop::Cancelled) => {
                thread = before;
                run.effects.path.clear();
                run.effects.emit(Event::ReplyCancelled);
            }
            Err(stop) => return Err(stop),
        }
    }
    Ok(())
}

/// `None` while the window of any model is unknown.
fn largest_window(servers: &mut Servers, scope: &Scope<'_>) -> Option<u64> {
    let mut windows = scope.workflow.models().into_iter().map(|model| servers.of(model).window);
    windows.try_fold(0, |largest, window| Some(window?.max(largest)))
}

/// `None` if a limit left no room for one.
async fn reply<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    thread: &mut Thread,
    message: &str,
) -> Result<Option<Value>, Stop> {
    let answer = workflow::answer_on(run, scope, thread, message).await;
    let Some(answer) = run.within_limits(answer)? else { return Ok(None) };
    Ok(Some(workflow::shape(&mut run.renderer(scope), answer).await?.value))
}
