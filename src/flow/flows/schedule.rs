//! When each branch of a fork runs.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::Poll;

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::outage::OutageWatch;
use crate::flow::run::Queue;
use crate::host::Stop;

/// Starts branches in order, `jobs` at a time, and gives their results in that order.
///
/// A branch that waits in `queue`, or is held by `watch`, gives up its place. Those in the queue go
/// on together once no other is left to run. After a branch has stopped, none starts or goes on,
/// and none is cancelled.
pub(super) async fn run_branches<T>(
    branches: impl Iterator<Item = impl Future<Output = T>>,
    jobs: usize,
    queue: &Queue,
    watch: &OutageWatch,
    stop_of: impl Fn(&T) -> Option<&Stop>,
) -> Vec<T> {
    let mut unstarted =
        branches.enumerate().map(|(position, branch)| async move { (position, branch.await) });
    let (mut started, mut ended) = (FuturesUnordered::new(), Vec::new());
    let (mut next_wave, mut stop) = (VecDeque::new(), None);
    let idle = || queue.waiting() + watch.held();
    poll_fn(|context| {
        loop {
            let running = started.len() - idle() - next_wave.len();
            if running < jobs {
                if stop.is_none()
                    && let Some(branch) = unstarted.next()
                {
                    started.push(branch);
                    continue;
                }
                if running == 0 && next_wave.is_empty() {
                    next_wave.extend(queue.take());
                }
                if let Some(release) = next_wave.pop_front() {
                    // The branch holds the other end until it is released.
                    let _ = release.send(stop.clone().map_or(Ok(()), Err));
                    continue;
                }
            }
            let were_idle = idle();
            match started.poll_next_unpin(context) {
                Poll::Ready(Some((position, result))) => {
                    if let Some(own) = stop_of(&result) {
                        watch.stop(own);
                        // A chat goes on after a cancelled reply, and has to replay. So every
                        // branch starts, whatever the timing, and is cancelled at its first call.
                        if *own != Stop::Cancelled {
                            stop.get_or_insert_with(|| own.clone());
                        }
                    }
                    ended.push((position, result));
                }
                Poll::Ready(None) => return Poll::Ready(()),
                Poll::Pending if idle() > were_idle => {}
                Poll::Pending => return Poll::Pending,
            }
        }
    })
    .await;
    ended.sort_by_key(|(position, _)| *position);
    ended.into_iter().map(|(_, result)| result).collect()
}
